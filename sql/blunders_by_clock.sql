-- How often a move throws away a fifth of the winning chances, by the time left after it.
WITH moves AS (
    SELECT clock,
           (lag(win_chance(eval_cp, eval_mate)) OVER (PARTITION BY game_id ORDER BY ply) - win_chance(eval_cp, eval_mate))
               * CASE side_to_move WHEN 'black' THEN 1 ELSE -1 END AS lost
    FROM search_plies('Ever(eval(>, -1000000))')
)
SELECT CASE WHEN clock < 10 THEN 0 WHEN clock < 30 THEN 10 WHEN clock < 60 THEN 30
            WHEN clock < 180 THEN 60 ELSE 180 END AS from_seconds,
       count(*) AS moves,
       round(100 * avg((lost >= 0.2)::INT), 2) AS blunder_percent
FROM moves
WHERE clock IS NOT NULL AND lost IS NOT NULL
GROUP BY from_seconds
ORDER BY from_seconds;
