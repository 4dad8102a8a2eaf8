-- Games won by a side that had been five points down for ten plies.
SELECT game_id, white, black, result, ply_count
FROM search('FlipColor(result(W) and Streak(material_balance(<=, -5), 10))')
ORDER BY game_id
LIMIT 10;
