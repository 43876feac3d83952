-- Each row's `text` is a warning.

CREATE TEMP VIEW missing_shards AS
WITH RECURSIVE wanted(shard, shard_count) AS (
    SELECT 1, shard_count FROM own_run
    UNION ALL SELECT shard + 1, shard_count FROM wanted WHERE shard < shard_count
)
SELECT 'INCOMPLETE: missing shard' || iif(count(*) = 1, ' ', 's ') || substr(group_concat(shard, ', '), 1, 600)
       || ' of ' || shard_count || '. Shards of the same suite, options and build join this report through '
       || '''ridgeline merge''.' AS text
FROM wanted WHERE shard NOT IN (SELECT shard FROM covered) GROUP BY NULL;

CREATE TEMP VIEW warnings AS
SELECT * FROM (
    SELECT 'INCOMPLETE: ' || iif(shard_count > 1, 'shard ' || shard, 'the run') || ' has only ' || stored
           || ' of its ' || planned_entries || ' cases. Add --resume to its command for the rest.' AS text
    FROM (SELECT *, (SELECT count(*) FROM entries e WHERE e.run_id = c.run_id) AS stored FROM covered c)
    WHERE stored < planned_entries ORDER BY shard LIMIT 8)

UNION ALL
SELECT 'Some plug-ins would not load, so a faster baseline or kernel may be absent: ' || group_concat(reason, '. ')
FROM (SELECT DISTINCT reason FROM missing_plugins JOIN covered USING (run_id)) GROUP BY NULL

-- Whatever the cause: not built, left out, declined, out of memory or wrong.
UNION ALL
SELECT 'On ' || count(DISTINCT entry) || ' of the cases ' || strongest || ' has no time, so the speed-up there is over '
       || group_concat(DISTINCT baseline) || ' alone, and may flatter.'
FROM (SELECT *, iif(op = 'conv', 'cudnn', 'cublaslt') AS strongest FROM points) p
WHERE speedup IS NOT NULL AND NOT is_baseline AND (SELECT device FROM own_run) <> 'host'
  AND NOT EXISTS (SELECT 1 FROM points b WHERE b.entry = p.entry AND b.series = p.strongest AND b.time_us IS NOT NULL)
GROUP BY strongest

UNION ALL
SELECT 'Another process used the card during ' || count(DISTINCT entry)
       || ' of the cases. Their times are kept out of means and verdicts.'
FROM points WHERE contended GROUP BY NULL

UNION ALL
SELECT iif(interrupted,
           'Another process used the card during ' || count(*)
               || ' of the cases. Their times count all the same, because of --contention ignore.',
           'Another process had the card open during ' || count(*)
               || ' of the cases, but was not seen to use it. Their times count; --contention strict leaves them out.')
FROM entries JOIN covered USING (run_id) WHERE NOT contended AND (interrupted OR other_processes > 0)
GROUP BY interrupted

UNION ALL
SELECT 'On ' || count(DISTINCT entry) || ' of the cases a kernel lies above its roof ('
       || group_concat(DISTINCT kernel) || '), at up to ' || percent(max(roof_fraction)) || ' of it. '
       || CASE cause
              WHEN 'transform' THEN 'Winograd and FFT do fewer multiplications than are counted.'
              WHEN 'memory' THEN 'That roof is the measured rate of DRAM, and data that stays in the L2 can beat it.'
              ELSE 'That roof is a measurement: the kernel may use a faster instruction, or the card was slower then '
                   || '(--retune measures it again).' END
FROM (SELECT *, iif(tflops <= roof_tflops, 'memory', iif(transform, 'transform', 'compute')) AS cause
      FROM points WHERE roof_fraction > 1.005)
GROUP BY cause

UNION ALL
SELECT 'Not in the times: packing B, which is done once for weights (' || group_concat(kernel || ' on ' || cases, ', ')
       || ' of the cases).'
FROM (SELECT kernel, count(*) AS cases FROM points WHERE series = kernel AND time_us > 0 AND packed_bytes GROUP BY kernel)
GROUP BY NULL

UNION ALL
SELECT 'Not in the times: waiting for the groups'' offsets, which these read on the host ('
       || group_concat(kernel || ' on ' || cases, ', ') || ' of the cases).'
FROM (SELECT kernel, count(*) AS cases FROM points WHERE series = kernel AND time_us > 0 AND host_offsets GROUP BY kernel)
GROUP BY NULL

UNION ALL
SELECT 'The shards ran on different cards (' || group_concat(DISTINCT device) || '), so their times do not compare. '
       || 'Each speed-up is from one card; the roofs drawn are those of one shard.'
FROM covered GROUP BY NULL HAVING count(DISTINCT device) > 1

UNION ALL
SELECT 'Baseline candidates that failed validation, and are not used as the baseline: ' || count(*)
       || ' (' || group_concat(DISTINCT kernel) || ').'
FROM candidates WHERE failed AND is_baseline GROUP BY NULL;

-- For a card whose fastest instruction has no roof.
CREATE TEMP VIEW partial_roofs AS
SELECT 'This card has faster instructions than those whose roofs Ridgeline can measure. '
       || iif(EXISTS (SELECT 1 FROM roofs WHERE roofs.run_id = own_run.run_id AND name = 'vendor GEMM'),
              'Its top roof is the fastest thing measured, a large GEMM of the vendor''s included, and not its peak.',
              'No GEMM of the vendor''s stood in for them, so shares of the top roof flatter.') AS text
FROM own_run WHERE EXISTS (SELECT 1 FROM points WHERE roof IS NOT NULL);
