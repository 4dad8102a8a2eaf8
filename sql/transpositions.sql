-- The positions after four moves that the most games share, however they got there.
SELECT min(fen(board)) AS fen, count(*) AS games
FROM plies
WHERE ply = 8
GROUP BY position_hash(board)
ORDER BY games DESC, fen
LIMIT 10;
