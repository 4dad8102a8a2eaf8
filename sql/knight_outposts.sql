-- Where White's knights stand, beyond the fourth rank, while one of them has an outpost there.
SELECT square, count(DISTINCT game_id) AS games
FROM (SELECT game_id, unnest(squares(white_knights)) AS square FROM plies WHERE knight_on_outpost(board, 'white', 5))
WHERE right(square, 1) >= '5'
GROUP BY square
ORDER BY games DESC, square
LIMIT 10;
