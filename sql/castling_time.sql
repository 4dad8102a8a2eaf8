-- On which move does White castle, by rating band?
SELECT white_elo / 200 * 200 AS band, count(*) AS games,
       round(avg((first_ply(score, 'castled(white)') + 1) / 2), 1) AS mean_move,
       round(100 * avg(ever(score, 'castled(white, queenside)')::INT), 1) AS queenside
FROM games
WHERE white_elo IS NOT NULL
GROUP BY band
ORDER BY band;
