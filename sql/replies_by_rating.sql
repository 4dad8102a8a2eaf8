-- White's third move after 1.e4 c5 2.Nf3 d6, by rating band. A game that repeats the position counts once.
WITH replies AS (
    SELECT white_elo / 400 * 400 AS band, first_value(san ORDER BY ply) AS san
    FROM search_plies('Prev(position("rnbqkbnr/pp2pppp/3p4/2p5/4P3/5N2/PPPP1PPP/RNBQKB1R w"))')
    WHERE white_elo IS NOT NULL
    GROUP BY game_id, white_elo
)
SELECT band, san, count(*) AS games,
       round(100.0 * count(*) / sum(count(*)) OVER (PARTITION BY band), 1) AS percent
FROM replies
GROUP BY band, san
QUALIFY percent >= 5
ORDER BY band, games DESC, san;
