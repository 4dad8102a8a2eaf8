-- The endings with few pieces that games reach most often, and how many of them are drawn.
SELECT material, count(*) AS games, round(100 * avg((result = '1/2-1/2')::INT), 1) AS drawn
FROM (SELECT DISTINCT game_id, result, material_signature(board) AS material
      FROM search_plies('Held(popcount(occupied) <= 6 and not capture_made, 3)'))
GROUP BY material
ORDER BY games DESC, material
LIMIT 10;
