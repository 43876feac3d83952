-- What several sections read, beside the tables of the snapshot.

-- The kernels, and the pools 'best of ours' and 'fastest baseline'. A report is about its `subject` series: the user's
-- kernels, or else our families as one, or else whatever ran. The `headline` series stand for the rest where there is
-- no room for all. `style` picks a mark in plot.c, and puts the subjects first.
CREATE TEMP TABLE series AS
WITH kernels AS (
    SELECT kernel AS series, role AS kind, max(status <> 'skipped') AS ran,
           (SELECT min(plugin) FROM plugins p JOIN covered USING (run_id) WHERE p.kernel = points.kernel) AS plugin
    FROM points WHERE series = kernel GROUP BY kernel
), counts AS (
    SELECT total(kind = 'family') AS families, total(kind = 'baseline') AS baselines,
           max(kind = 'family' AND ran) AS family_ran, max(kind = 'user' AND ran) AS user_ran
    FROM kernels
), listed AS (
    SELECT series, kind, plugin,
           CASE kind WHEN 'user' THEN ran
                     WHEN 'family' THEN families = 1 AND ran AND NOT user_ran
                     WHEN 'yardstick' THEN ran AND NOT user_ran AND NOT family_ran ELSE 0 END AS subject,
           kind = 'user' OR (kind = 'family' AND families = 1) OR (kind = 'baseline' AND baselines = 1) AS leading
    FROM kernels, counts
    UNION ALL SELECT 'best of ours', 'pool', 0, family_ran AND NOT user_ran, 1 FROM counts WHERE families > 1
    UNION ALL SELECT 'fastest baseline', 'baseline pool', 0, 0, 1 FROM counts WHERE baselines > 1
), ranked AS (
    SELECT *, row_number() OVER (
        PARTITION BY kind LIKE 'baseline%'
        ORDER BY subject DESC, leading DESC, kind = 'yardstick', iif(kind = 'user', plugin, -plugin)) AS place
    FROM listed
)
SELECT series, kind, subject, subject OR leading AS headline, iif(kind LIKE 'baseline%', 1000, 0) + place AS place,
       iif(kind LIKE 'baseline%', 9 + (place - 1) % 4, 1 + (place - 1) % 8) AS style
FROM ranked;

CREATE TEMP VIEW plotted AS
SELECT *, '#' || entry || ' ' || label || ': ' || kernel || ' ' || ifnull(candidate, '') AS who
FROM points JOIN series USING (series);

-- The roofs of a timed result, in TFLOP/s: the memory's for its case, and that of an empty launch.
-- `waves` counts how often its tiles fill the card; persistent blocks take several tiles each. Groups hide their count.
CREATE TEMP VIEW bounded AS
SELECT *, iif(split_mode IS 'stream' OR op = 'grouped', NULL,
              iif(blocks <= slots AND tiles > blocks, 1.0 * tiles / blocks, 1.0 * blocks / slots)) AS waves
FROM (SELECT p.*, sm_count, launch_floor_us, flops / least_bytes AS intensity, dram.rate AS dram_gbps,
             flops / least_bytes * dram.rate / 1000 AS memory_tflops, flops / launch_floor_us / 1e6 AS floor_tflops,
             sm_count * blocks_per_sm AS slots,
             ((m + tile_m - 1) / tile_m) * ((n + tile_n - 1) / tile_n) * batch * split_k AS tiles
      FROM plotted p JOIN covered USING (run_id)
      LEFT JOIN roofs dram ON dram.run_id = p.run_id AND dram.name = 'dram'
      WHERE time_us > 0);

-- Each contender on each case. One that never saw a case has declined it.
CREATE TEMP TABLE outcomes AS
SELECT l.entry, l.label, l.brief, c.series, ifnull(s.outcome, 'declined') AS outcome, demanded,
       iif(demanded, '(demanded splits)', l.tag) AS tag,
       iif(s.outcome = 'scored', p.speedup, NULL) AS speedup, p.speedup_lo, p.speedup_hi,
       iif(s.outcome = 'scored', s.default_speedup, NULL) AS default_speedup,
       iif(s.outcome IN ('scored', 'no baseline'), s.default_time_us / s.time_us, NULL) AS default_over_tuned
FROM (SELECT *, ifnull((SELECT demanded FROM shown WHERE shown.entry = labels.entry), 0) AS demanded FROM labels) l
CROSS JOIN series c
LEFT JOIN scores s ON s.entry = l.entry AND s.contender = c.series
LEFT JOIN (SELECT entry, series, speedup, speedup_lo, speedup_hi FROM points) p ON p.entry = l.entry AND p.series = c.series
WHERE c.kind NOT LIKE 'baseline%';

-- Speed-ups by tag, and `overall`. Cases that demand a split are a group of their own, and no part of the whole.
CREATE TEMP TABLE means AS
WITH grouped AS (
    SELECT *, tag AS name, 0 AS overall FROM outcomes
    UNION ALL SELECT *, 'all', 1 FROM outcomes WHERE NOT demanded
), ranked AS (
    SELECT *, row_number() OVER (in_group ORDER BY speedup NULLS LAST) AS rank, count(speedup) OVER in_group AS size
    FROM grouped WINDOW in_group AS (PARTITION BY series, overall, name)
)
SELECT series, name AS tag, overall, max(demanded) AS demanded, count(*) AS cases, min(entry) AS first_entry,
       count(speedup) AS scored, sum(outcome = 'failed') AS failed, sum(outcome = 'declined') AS declined,
       sum(outcome = 'contended') AS contended, sum(outcome = 'no baseline') AS unopposed,
       sum(outcome = 'untimed') AS untimed,
       exp(avg(ln(speedup))) AS mean,
       exp(avg(iif(rank IN ((size + 1) / 2, size / 2 + 1), ln(speedup), NULL))) AS median,
       min(speedup) AS worst, max(speedup) AS best,
       max(iif(rank = 1 AND size, '#' || entry || ' ' || brief, NULL)) AS worst_case,
       sum(speedup IS NOT NULL AND speedup_lo > 1) AS wins, sum(speedup IS NOT NULL AND speedup_hi < 1) AS losses,
       iif(count(default_speedup) = count(speedup), exp(avg(ln(default_speedup))), NULL) AS default_mean,
       exp(avg(ln(default_over_tuned))) AS default_over_tuned
FROM ranked GROUP BY series, overall, name;

-- The cases of each subject that matter most, and why. Without a baseline, the share of the roof decides.
CREATE TEMP TABLE notable AS
WITH timed AS (
    SELECT entry, series, demanded, speedup, count, time_us,
           iif(count(speedup) OVER (PARTITION BY series), speedup, roof_fraction) AS merit
    FROM plotted WHERE subject AND time_us > 0 AND NOT contended
), ranked AS (
    SELECT *, count(merit) OVER (PARTITION BY series) AS size, min(merit) OVER (PARTITION BY series) AS least,
           row_number() OVER (PARTITION BY series, demanded ORDER BY merit NULLS LAST) AS from_worst,
           row_number() OVER (PARTITION BY series, demanded ORDER BY merit DESC) AS from_best,
           row_number() OVER (PARTITION BY series ORDER BY count * time_us DESC) AS from_heaviest
    FROM timed
), reasons AS (
    SELECT entry, series, merit,
           CASE WHEN size > 1 AND from_worst = 1 AND NOT demanded AND merit IS NOT NULL THEN 1
                WHEN from_worst <= 4 AND NOT demanded AND speedup < 1 THEN 2
                WHEN size > 1 AND demanded AND merit = least THEN 3
                WHEN size > 1 AND from_best = 1 AND NOT demanded THEN 5
                WHEN from_heaviest <= 3 AND count(*) OVER (PARTITION BY series) > 12 THEN 4 END AS priority,
           CASE WHEN from_heaviest = 1 THEN 'heaviest' ELSE 'heavy' END AS weight
    FROM ranked
)
SELECT entry, series, priority, merit,
       CASE priority WHEN 1 THEN 'worst' WHEN 2 THEN 'a loss' WHEN 3 THEN 'worst demanded split' WHEN 4 THEN weight
                     WHEN 5 THEN 'best' END AS why
FROM reasons WHERE priority IS NOT NULL;

-- A subject's result on a case, beside the baseline's.
CREATE TEMP VIEW case_rows AS
SELECT p.entry AS "#", p.brief AS "Case", p.kernel AS Kernel, figure(p.time_us) AS "Time, us",
       figure(p.tflops) AS "TFLOP/s", p.baseline AS Baseline, figure(b.time_us) AS "Its us",
       figure(b.tflops) AS "Its TFLOP/s", times(p.speedup) AS "Speed-up", percent(p.roof_fraction) AS "Of roof",
       nullif(substr(ifnull(', ' || iif(p.contended, 'card shared', why), '') || iif(p.packed_bytes, ', packs B', '')
                     || iif(p.host_offsets, ', offsets on the host', ''), 3), '') AS Note,
       p.place AS _place, priority AS _priority, merit AS _merit
FROM plotted p LEFT JOIN points b ON b.entry = p.entry AND b.series = p.baseline
LEFT JOIN notable n ON n.entry = p.entry AND n.series = p.series
WHERE subject AND p.time_us > 0;
