// For each square of a king's box at ply 40: the sum of weight x synergy of the enemy pieces that
// control it. In the first twelve games.
MATCH (enemy:Piece)-[c:CONTROLS]->(s:Square)-[zone:KING_ZONE_OF]->(k:Piece)
WHERE zone.game_id < 12 AND zone.at_ply = 40 AND c.at_ply = 40 AND c.game_id = zone.game_id
  AND enemy.color <> k.color
RETURN k.key AS king, s.id AS square, sum(c.weight * c.synergy_bonus) AS pressure
ORDER BY king, square;
