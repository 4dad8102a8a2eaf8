// Which pieces defend more than two of their own at ply 20? In the first twelve games.
MATCH (defender:Piece)-[d:DEFENDS]->(:Piece)
WHERE d.game_id < 12 AND d.at_ply = 20
WITH defender.key AS piece, count(*) AS defended
WHERE defended > 2
RETURN piece, defended
ORDER BY piece;
