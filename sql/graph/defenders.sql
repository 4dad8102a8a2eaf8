-- Which pieces defend more than two of their own at ply 20? In the first twelve games.
SELECT source AS piece, count(*) AS defended
FROM graph_defends()
WHERE game_id < 12 AND at_ply = 20
GROUP BY source
HAVING count(*) > 2
ORDER BY piece;
