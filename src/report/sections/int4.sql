CREATE TEMP TABLE int4_points AS
SELECT plotted.* FROM plotted JOIN parameters USING (entry)
WHERE json_extract(params, '$.b_type') = 'i4' AND time_us > 0 AND NOT contended;

-- A baseline that packs B into 16 bits a weight launches the plain 16-bit GEMM of the same shape.
CREATE TEMP TABLE plain_gemms AS
SELECT entry, run_id, position, kernel, min(time_us) AS time_us FROM int4_points
WHERE series = kernel AND is_baseline AND packed_bytes >= 2.0 * n * k GROUP BY entry;

-- int4.c improves on `gain` from the paired samples.
CREATE TEMP TABLE int4_gains AS
SELECT p.run_id, entry, label, series, style, place, m, p.position, g.position AS plain_position, p.time_us,
       g.time_us AS plain_us, g.kernel AS plain_kernel, g.time_us / p.time_us AS gain, p.kind = 'yardstick' AS is_yardstick
FROM int4_points p JOIN plain_gemms g USING (entry)
WHERE iif(is_baseline, series = p.kernel AND ifnull(packed_bytes, 0) < 2.0 * n * k, headline OR kind = 'yardstick');

CREATE TEMP VIEW int4_rows AS
SELECT entry AS "#", label AS "Case", series AS Kernel, figure(time_us) AS "Time, us", plain_kernel AS "16-bit GEMM",
       figure(plain_us) AS "Its us", times(gain) AS "Speed-up"
FROM int4_gains ORDER BY entry, place;

CREATE TEMP VIEW int4_marks AS
SELECT series, style, m AS x, gain AS y, entry,
       '#' || entry || ' ' || label || ': ' || series || ', ' || times(gain) || ' of the 16-bit GEMM' AS tip
FROM int4_gains ORDER BY place DESC;
