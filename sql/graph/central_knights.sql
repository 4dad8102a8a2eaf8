-- In which of the first twelve games does one knight stay on d4, e4, d5 or e5, on a file half-open
-- for its side, for five plies in a row with no enemy pawn attacking it?
WITH stands AS (
    SELECT o.game_id, o.at_ply, o.source AS piece, o.target AS square, o.type, p.color
    FROM graph_occupies() o JOIN graph_piece() p ON p.game_id = o.game_id AND p.key = o.source
    WHERE o.game_id < 12
), pawn_attacks AS (
    SELECT c.game_id, c.at_ply, c.target AS square, p.color
    FROM graph_controls() c JOIN graph_piece() p ON p.game_id = c.game_id AND p.key = c.source
    WHERE c.game_id < 12 AND c.type = 'pawn'
), posted AS (
    SELECT n.game_id, n.at_ply, n.piece, n.square, n.color
    FROM stands n
    JOIN stands pawn ON pawn.game_id = n.game_id AND pawn.at_ply = n.at_ply AND left(pawn.square, 1) = left(n.square, 1)
    WHERE n.type = 'knight' AND n.square IN ('d4', 'e4', 'd5', 'e5') AND pawn.type = 'pawn'
    GROUP BY n.game_id, n.at_ply, n.piece, n.square, n.color
    HAVING bool_and(pawn.color <> n.color)
), safe AS (
    SELECT game_id, at_ply - lag(at_ply, 4) OVER (PARTITION BY piece, square ORDER BY at_ply) AS span
    FROM posted n
    WHERE NOT EXISTS (SELECT 1 FROM pawn_attacks a
                      WHERE a.game_id = n.game_id AND a.at_ply = n.at_ply AND a.square = n.square AND a.color <> n.color)
)
SELECT DISTINCT game_id FROM safe WHERE span = 4 ORDER BY game_id;
