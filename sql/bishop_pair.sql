-- What is the bishop pair worth? White's score where one side keeps it for twenty plies at equal material.
SELECT CASE WHEN matches(score, 'Streak(bishop_pair(white) and equal_material, 20)') THEN 'white'
            WHEN matches(score, 'Streak(bishop_pair(black) and equal_material, 20)') THEN 'black'
            ELSE 'neither' END AS pair,
       count(*) AS games,
       round(100 * avg(CASE result WHEN '1-0' THEN 1 WHEN '1/2-1/2' THEN 0.5 ELSE 0 END), 1) AS white_score
FROM games
WHERE result <> '*'
GROUP BY pair
ORDER BY pair;
