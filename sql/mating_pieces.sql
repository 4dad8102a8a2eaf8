-- Which piece gives mate?
SELECT CASE WHEN san LIKE 'O%' THEN 'castling' WHEN san ~ '^[a-h]' THEN 'pawn' ELSE left(san, 1) END AS piece,
       count(*) AS mates
FROM search_plies('AtEnd(checkmate) and checkmate')
GROUP BY 1
ORDER BY mates DESC, piece;
