-- How often the side ahead at ply 40 is the one that wins, among decisive games. A tie counts half.
WITH leads AS (
    SELECT CASE result WHEN '1-0' THEN 1 ELSE -1 END AS winner,
           signum(pop(board, 'white') - pop(board, 'black')) AS pop,
           signum(pop_basic(board, 'white') - pop_basic(board, 'black')) AS basic,
           signum(material_diff(board)) AS material,
           CASE material_diff(board) WHEN 0 THEN 'equal' ELSE 'unequal' END AS balance
    FROM plies
    WHERE ply = 40 AND result IN ('1-0', '0-1')
)
SELECT coalesce(balance, 'any') AS material_is,
       count(*) AS games,
       round(50 + 50 * avg(winner * pop), 1) AS by_pop,
       round(50 + 50 * avg(winner * basic), 1) AS by_pop_basic,
       round(50 + 50 * avg(winner * material), 1) AS by_material
FROM leads
GROUP BY ROLLUP (balance)
ORDER BY material_is;
