-- The moves that threw away an ending which the tablebases call won. Run it with --syzygy FOLDER.
-- wdl is for the side to move, so a move keeps the win only if it turns 2 into -2.
WITH steps AS (
  SELECT game_id, ply, mover_name, san, result, wdl(board) AS wdl,
         lag(wdl(board)) OVER game AS wdl_before, lag(board) OVER game AS board_before, lag(ply) OVER game AS ply_before
  FROM plies
  WHERE wdl(board) IS NOT NULL
  WINDOW game AS (PARTITION BY game_id ORDER BY ply)
)
SELECT game_id, ply, mover_name, san, CASE WHEN wdl = 2 THEN 'lost' ELSE 'drawn' END AS became, result,
       fen(board_before) AS fen_before
FROM steps
WHERE ply_before = ply - 1 AND wdl_before = 2 AND wdl > -2
ORDER BY game_id, ply;
