-- How drawish are opposite-coloured bishops, beside bishops of one colour?
SELECT 'opposite' AS bishops, count(*) AS games, round(100 * avg((result = '1/2-1/2')::INT), 1) AS drawn
FROM search('Streak(opposite_bishops and material_count("QRNqrn=0"), 4)')
UNION ALL
SELECT 'same', count(*), round(100 * avg((result = '1/2-1/2')::INT), 1)
FROM search('Streak(same_color_bishops and material_count("QRNqrn=0"), 4)')
ORDER BY bishops;
