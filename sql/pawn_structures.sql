-- The commonest pawn structures after ten moves.
SELECT pawn_fen(board) AS pawns, count(*) AS games, min(eco) AS first_eco
FROM plies
WHERE ply = 20
GROUP BY pawns
ORDER BY games DESC, pawns
LIMIT 10;
