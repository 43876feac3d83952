CREATE TEMP VIEW brief_cases AS
SELECT iif(entry = lag(entry) OVER listed, NULL, label) AS "Case", kernel AS Kernel, candidate AS Configuration,
       status AS Status, figure(time_us) AS "Time, us", figure(tflops) AS "TFLOP/s", times(speedup) AS "Speed-up",
       scientific(max_abs_err) AS "Max error", figure(pack_us) AS "Pack, us"
FROM plotted WHERE series = kernel AND status <> 'skipped'
WINDOW listed AS (ORDER BY entry, place) ORDER BY entry, place;

CREATE TEMP VIEW all_cases AS
SELECT entry AS "#", label AS "Case", tag AS Tag, kernel AS Kernel, candidate AS Configuration,
       nullif(iif(contended AND NOT failed, 'card shared', status), 'ok') AS Problem,
       figure(time_us) AS "Time, us", figure(tflops) AS "TFLOP/s", percent(roof_fraction) AS "Of roof",
       times(speedup) AS "Speed-up", scientific(rel_l2_err) AS "L2 error",
       iif(emulated, figure(err_score), NULL) AS "Error score", checked_launches AS "Launches checked",
       bank_conflicts AS "Bank conflicts", iif(candidates_timed > 1, candidates_timed, NULL) AS "Candidates timed",
       figure(pack_us) AS "Pack, us", iif(host_offsets, 'on the host', NULL) AS Offsets
FROM plotted WHERE series = kernel AND status <> 'skipped' ORDER BY entry, place;

CREATE TEMP VIEW provenance AS
WITH facts(Fact, Value) AS (
    SELECT iif(shard_count > 1, 'Shard ' || shard, 'Device'),
           device || ifnull(', ' || nullif(device_uuid, device), '') || ifnull(', ' || sm_count || ' SMs', '')
           || ifnull(', limit ' || figure(power_limit_w) || ' W', '') || ifnull(', driver ' || driver, '')
        FROM (SELECT * FROM covered ORDER BY shard)
    UNION ALL SELECT 'Run', uuid || ', started ' || started_at FROM own_run
    UNION ALL SELECT 'Repository', repository FROM own_run
    UNION ALL SELECT 'Commit', git_commit || iif(git_dirty, ', with uncommitted changes', '') FROM own_run
    UNION ALL SELECT 'Compilers', compiler FROM own_run
    UNION ALL SELECT 'Environment', environment FROM own_run
    UNION ALL SELECT 'Tuning effort', effort FROM own_run
    UNION ALL SELECT 'Seed', printf('%u', seed) FROM own_run
    UNION ALL SELECT 'Empty launch', figure(launch_floor_us) || ' us, not subtracted' FROM own_run
    UNION ALL SELECT 'SM clock', printf('%.0f to %.0f MHz', min(clock_mhz), max(clock_mhz))
        FROM points WHERE clock_mhz > 0 GROUP BY NULL
    UNION ALL SELECT 'Throttled cases', nullif(count(DISTINCT entry), 0) FROM points WHERE throttle_reasons IS NOT NULL
    UNION ALL SELECT 'Cases stopped by the time cap', nullif(count(DISTINCT entry), 0)
        FROM points WHERE stopped_by = 'time cap'
    UNION ALL SELECT 'Cases not launched as graphs', nullif(count(DISTINCT entry), 0) FROM points WHERE gated
    UNION ALL SELECT 'Roof ' || name || ifnull(' ' || mul || ' into ' || acc, ''),
                     figure(rate) || iif(name = 'dram', ' GB/s', ' TFLOP/s')
        FROM roofs JOIN own_run USING (run_id)
    UNION ALL SELECT 'Plug-in ' || kernel || iif(variant = 'current', '', ' of ' || variant),
                     ifnull(versions || ', ', '') || 'hash ' || hash
        FROM plugins JOIN own_run USING (run_id)
)
SELECT * FROM facts WHERE Value IS NOT NULL;
