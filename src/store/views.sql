-- The views of the results database. Their names and columns are promised to users: only ever add.

DROP VIEW IF EXISTS results;
CREATE VIEW results AS
-- One row per run, suite entry, kernel, variant, configuration and pick.
SELECT m.run_id, r.started_at, r.suite, r.git_commit, r.git_dirty, r.device, r.device_uuid, r.mode,
       m.entry, c.case_key, e.name, e.tag, e.count, c.op, c.m, c.n, c.k, c.batch, c.type, c.acc, c.params,
       p.kernel, p.variant, g.config, picks.pick, m.split_k, m.split_mode, p.is_baseline, p.emulated,
       m.status, m.reason, m.time_us, m.time_lo_us, m.time_hi_us,
       c.flops / m.time_us / 1e6 AS tflops, c.least_bytes / m.time_us / 1e3 AS gbps, m.roof_fraction,
       m.baseline, m.speedup, m.speedup_lo, m.speedup_hi,
       m.max_abs_err, m.mean_abs_err, m.rel_l2_err, m.err_score, m.deterministic, m.workspace_bytes,
       m.baseline_max_diff, m.baseline_mean_diff, m.acc_bits, m.partial_bits, f.diagnosis,
       m.operand_bits, f.wrong_count, f.reproduce, f.shrunk_case, f.shrunk_config, m.bank_conflicts,
       c.flops, c.least_bytes, m.roof, m.roof_tflops, g.notes, g.transform, g.tile_m, g.tile_n, g.tile_k,
       g.function, g.kernel_count, m.blocks, g.threads, g.registers, g.shared_bytes, g.local_bytes,
       g.blocks_per_sm, e.round_set, e.stopped_by, e.gated, e.contended, e.clock_mhz, e.power_w,
       e.temperature_c, e.throttle_reasons, m.position, r.uuid AS run_uuid,
       p.role = 'family' AS is_ours, p.role, p.named, r.repository, m.checked_launches,
       f.reproduce_tries, f.reproduce_failures, r.effort, m.packed_bytes, m.pack_us, m.host_offsets,
       m.candidates_timed
FROM runs r
JOIN entries e ON e.run_id = r.run_id
JOIN cases c ON c.case_id = e.case_id
JOIN measurements m ON m.run_id = e.run_id AND m.entry = e.entry
JOIN plugins p ON p.run_id = m.run_id AND p.plugin = m.plugin
JOIN configurations g ON g.configuration_id = m.configuration_id
CROSS JOIN (SELECT 'default' AS pick, 1 AS bit UNION SELECT 'tuned', 2 UNION SELECT 'other', 0) picks
    ON m.picks & picks.bit OR m.picks = picks.bit
LEFT JOIN findings f ON f.run_id = m.run_id AND f.entry = m.entry AND f.position = m.position;

DROP VIEW IF EXISTS samples;
CREATE VIEW samples AS
-- Every timed launch. Join to `results` on run_id, entry and position. Samples of one run with the same
-- round_set and round are paired.
SELECT s.run_id, s.entry, s.position, e.round_set, s.first_round + launch.key AS round,
       (s.base_ns + launch.value) / 1000.0 AS time_us,
       ifnull(substr(s.throttled, launch.key + 1, 1) = '1', 0) AS throttled
FROM sample_series s
JOIN entries e ON e.run_id = s.run_id AND e.entry = s.entry
JOIN json_each(s.offsets_ns) launch
WHERE launch.value IS NOT NULL;

DROP VIEW IF EXISTS coverage;
CREATE VIEW coverage AS
-- The runs that a report on run_id covers: itself and, if it is a shard, the latest run of each other shard.
SELECT r.run_id, r.shard, r.run_id AS member_id FROM runs r
UNION ALL
SELECT r.run_id, other.shard, other.run_id
FROM runs r
JOIN runs other ON r.shard_count > 1 AND other.shard <> r.shard AND other.run_id = (
    SELECT x.run_id FROM runs x
    WHERE x.shard = other.shard AND x.shard_count = r.shard_count
      AND x.plan_hash IS r.plan_hash AND x.git_commit IS r.git_commit AND x.build_hash IS r.build_hash
    ORDER BY x.started_at DESC, x.run_id DESC LIMIT 1);

DROP VIEW IF EXISTS latest;
CREATE VIEW latest AS
-- The results of the run that was added last, with its other shards.
SELECT * FROM results
WHERE run_id IN (SELECT member_id FROM coverage WHERE run_id = (SELECT max(run_id) FROM runs));

DROP VIEW IF EXISTS failures;
CREATE VIEW failures AS
-- Each candidate that was wrong, crashed or timed out, once.
SELECT run_id, entry, position, case_key, name, kernel, variant, config, split_k, split_mode, is_baseline,
       status, reason, diagnosis, reproduce, shrunk_case
FROM results
WHERE status IN ('wrong', 'crashed', 'timeout')
GROUP BY run_id, entry, position;

DROP VIEW IF EXISTS best;
CREATE VIEW best AS
-- The fastest correct kernel of each entry, baselines included.
SELECT run_id, entry, case_key, name, tag, kernel, config, split_k, split_mode, is_baseline,
       min(time_us) AS time_us, tflops, roof_fraction, baseline, speedup, contended
FROM results
WHERE time_us IS NOT NULL AND variant = 'current' AND pick <> 'other'
GROUP BY run_id, entry;

DROP VIEW IF EXISTS history;
CREATE VIEW history AS
-- Each kernel's tuned time on each case, run by run.
SELECT run_id, started_at, git_commit, git_dirty, device, mode, entry, case_key, name, tag, kernel, is_baseline,
       config, time_us, time_lo_us, time_hi_us, tflops, baseline, speedup
FROM results
WHERE time_us IS NOT NULL AND variant = 'current' AND pick = 'tuned' AND NOT contended;

DROP VIEW IF EXISTS case_scores;
CREATE VIEW case_scores AS
-- How each contender did on each entry. A contender is a kernel that is no baseline, or 'best of ours':
-- the fastest tuned one of Ridgeline's families. One failed candidate fails the entry.
SELECT run_id, entry, case_key, name, tag, count,
       iif(pooled, 'best of ours', kernel) AS contender,
       CASE WHEN max(status IN ('wrong', 'crashed', 'timeout')) THEN 'failed'
            WHEN NOT max(status = 'ok') THEN 'declined'
            WHEN count(iif(pick = 'tuned', time_us, NULL)) = 0 THEN 'untimed'
            WHEN contended THEN 'contended'
            WHEN count(iif(pick = 'tuned', speedup, NULL)) = 0 THEN 'no baseline'
            ELSE 'scored' END AS outcome,
       min(iif(pick = 'tuned', time_us, NULL)) AS time_us,
       min(iif(pick = 'default', time_us, NULL)) AS default_time_us,
       max(iif(pick = 'tuned', speedup, NULL)) AS speedup,
       max(iif(pick = 'default', speedup, NULL)) AS default_speedup
FROM results
CROSS JOIN (SELECT 0 AS pooled UNION SELECT 1) ON is_ours OR NOT pooled
WHERE variant = 'current' AND NOT is_baseline
GROUP BY run_id, entry, pooled, contender;

DROP VIEW IF EXISTS tag_means;
CREATE VIEW tag_means AS
-- Geometric means of the speed-up over the fastest correct baseline. `speedup` is NULL if the contender failed,
-- declined or never saw any case of the tag, or if the run was cut short; `partial_speedup` is the mean of the
-- scored cases regardless.
SELECT run_id, tag, contender, cases, scored, failed, cases - taken AS declined, contended,
       iif(failed > 0 OR taken < cases OR run_id IN (
               SELECT run_id FROM runs r WHERE planned_entries > (SELECT count(*) FROM entries e WHERE e.run_id = r.run_id)),
           NULL, partial_speedup) AS speedup,
       partial_speedup, worst_speedup, default_over_tuned
FROM (SELECT run_id, tag, contender,
             (SELECT count(*) FROM entries e WHERE e.run_id = s.run_id AND e.tag IS s.tag) AS cases,
             sum(outcome <> 'declined') AS taken, sum(outcome = 'scored') AS scored,
             sum(outcome = 'failed') AS failed, sum(outcome = 'contended') AS contended,
             exp(avg(ln(counted))) AS partial_speedup, min(counted) AS worst_speedup,
             exp(avg(iif(outcome = 'scored', ln(default_time_us / time_us), NULL))) AS default_over_tuned
      FROM (SELECT *, iif(outcome = 'scored', speedup, NULL) AS counted FROM case_scores) s
      GROUP BY run_id, tag, contender);
