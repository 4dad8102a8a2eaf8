// In which of the first twelve games does one knight stay on d4, e4, d5 or e5, on a file half-open
// for its side, for five plies in a row with no enemy pawn attacking it?
MATCH (n:Piece)-[o:OCCUPIES]->(s:Square), (pawn:Piece)-[po:OCCUPIES]->(ps:Square)
WHERE o.game_id < 12 AND o.type = 'knight' AND s.id IN ['d4', 'e4', 'd5', 'e5']
  AND po.type = 'pawn' AND po.game_id = o.game_id AND po.at_ply = o.at_ply AND ps.file = s.file
WITH n, s, o.at_ply AS ply, sum(CASE WHEN pawn.color = n.color THEN 1 ELSE 0 END) AS own_pawns
WHERE own_pawns = 0 AND NOT EXISTS {
    MATCH (enemy:Piece)-[c:CONTROLS]->(s)
    WHERE c.game_id = n.game_id AND c.at_ply = ply AND c.type = 'pawn' AND enemy.color <> n.color
}
WITH n, s, collect(ply) AS plies
UNWIND plies AS first
WITH n, first, plies
WHERE (first + 1) IN plies AND (first + 2) IN plies AND (first + 3) IN plies AND (first + 4) IN plies
RETURN DISTINCT n.game_id AS game_id
ORDER BY game_id;
