-- Puzzles: positions in which a mate in one was on the board, and was not played.
SELECT game_id, ply, side_to_move, fen(board) AS fen
FROM search_plies('Next(not checkmate) and mate_in_one')
ORDER BY game_id, ply
LIMIT 10;
