-- How often a move is a blunder, by the time left after it.
SELECT CASE WHEN clock < 10 THEN 0 WHEN clock < 30 THEN 10 WHEN clock < 60 THEN 30
            WHEN clock < 180 THEN 60 ELSE 180 END AS from_seconds,
       count(*) AS moves,
       round(100.0 * count(*) FILTER (WHERE judgement = 'blunder') / count(*), 2) AS blunder_percent
FROM plies
WHERE clock IS NOT NULL AND cp_loss IS NOT NULL
GROUP BY from_seconds
ORDER BY from_seconds;
