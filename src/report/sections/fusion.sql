-- The intermediate is m by n0, and an unfused pair writes it and reads it back. fusion.c improves on `gain` from
-- the paired samples, and adds its interval.
CREATE TEMP TABLE fusion AS
SELECT f.run_id, entry, f.label, f.kernel || ' ' || f.candidate AS fused, f.position, u.position AS unfused_position,
       min(f.time_us) AS fused_us, u.time_us AS unfused_us, f.speedup, f.baseline,
       json_extract(params, '$.n0') AS n0, f.tag_name,
       2.0 * f.m * json_extract(params, '$.n0') * f.batch * CASE f.type WHEN 'f32' THEN 4 WHEN 'f16' THEN 2 WHEN 'bf16' THEN 2 END AS saved,
       u.time_us / f.time_us AS gain, NULL AS low, NULL AS high
FROM points u JOIN candidates f USING (entry) JOIN parameters USING (entry)
WHERE u.op = 'b2b' AND u.series = 'unfused' AND u.time_us > 0 AND f.is_ours AND f.time_us > 0 AND NOT f.contended
  AND f.variant = 'current' AND f.config <> 'two_gemms'
GROUP BY entry;

CREATE TEMP VIEW fusion_rows AS
SELECT entry AS "#", label AS "Case", CASE WHEN low > 1 THEN 'pays' WHEN high < 1 THEN 'COSTS' ELSE 'unclear' END AS Fusing,
       times(gain) AS "Over unfused", figure(fused_us) AS "Fused, us", figure(unfused_us) AS "Unfused, us",
       bytes(saved) AS "Bytes saved", times(speedup) AS "Over baseline", fused AS Kernel
FROM fusion ORDER BY entry;

CREATE TEMP VIEW fusion_intervals AS
SELECT 'interval' AS series, 10 AS style, n0 AS x, low AS y, n0 AS x2, high AS y2 FROM fusion;

CREATE TEMP VIEW fusion_points AS
SELECT tag_name AS series, (dense_rank() OVER (ORDER BY tag_name) - 1) % 8 + 1 AS style, entry, n0 AS x, gain AS y,
       '#' || entry || ' ' || label || ': ' || fused || ', ' || times(gain) AS tip
FROM fusion ORDER BY tag_name;
