-- White's third move after 1.e4 c5 2.Nf3 d6, by rating band.
SELECT white_elo / 400 * 400 AS band, san, count(*) AS games,
       round(100.0 * count(*) / sum(count(*)) OVER (PARTITION BY white_elo / 400 * 400), 1) AS percent
FROM search_plies('Prev(position("rnbqkbnr/pp2pppp/3p4/2p5/4P3/5N2/PPPP1PPP/RNBQKB1R w"))')
WHERE white_elo IS NOT NULL
GROUP BY white_elo / 400 * 400, san
QUALIFY percent >= 5
ORDER BY band, games DESC, san;
