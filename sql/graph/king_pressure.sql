-- For each square of a king's box at ply 40: the sum of weight x synergy of the enemy pieces that
-- control it. In the first twelve games.
SELECT zone.target AS king, zone.source AS square, sum(c.weight * c.synergy_bonus) AS pressure
FROM graph_king_zone_of() zone
JOIN graph_controls() c ON c.game_id = zone.game_id AND c.at_ply = zone.at_ply AND c.target = zone.source
JOIN graph_piece() k ON k.game_id = zone.game_id AND k.key = zone.target
JOIN graph_piece() enemy ON enemy.game_id = zone.game_id AND enemy.key = c.source
WHERE zone.game_id < 12 AND zone.at_ply = 40 AND enemy.color <> k.color
GROUP BY zone.target, zone.source
ORDER BY king, square;
