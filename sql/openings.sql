-- The commonest openings, and White's score in each.
SELECT eco, count(*) AS games,
       round(100 * avg(CASE result WHEN '1-0' THEN 1 WHEN '1/2-1/2' THEN 0.5 WHEN '0-1' THEN 0 END), 1) AS white_score
FROM games
WHERE eco IS NOT NULL
GROUP BY eco
ORDER BY games DESC, eco
LIMIT 10;
