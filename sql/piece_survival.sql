-- How often each piece lasts to the end of the game, by the square that it starts on. The kings always do.
SELECT captured_origin AS square,
       round(100 - 100.0 * count(*) / (SELECT count(*) FROM games), 1) AS survival_percent
FROM plies
WHERE captured_origin IS NOT NULL
GROUP BY square
ORDER BY survival_percent DESC, square;
