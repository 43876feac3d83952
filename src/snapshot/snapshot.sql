-- The temporary tables of a snapshot. `wanted_run` already holds the run's id, `members` that and the ids of its other
-- shards, and `scores` their rows of `case_scores`.

CREATE TEMP TABLE own_run AS
SELECT *, substr(git_commit, 1, 10) || iif(git_dirty, ' with uncommitted changes', '') AS build
FROM runs JOIN wanted_run USING (run_id);

CREATE TEMP TABLE covered AS SELECT * FROM runs WHERE run_id IN members;

CREATE INDEX temp.scores_by_entry ON scores (entry, contender);

-- A case is known by its name, with whichever keys tell it from others of that name; or else by its key.
-- Where room is short, `brief` has a GEMM's sizes as MxNxK, and a convolution without its padding.
CREATE TEMP TABLE labels (entry INTEGER PRIMARY KEY, tag TEXT, label TEXT, brief TEXT);
WITH listed AS (
    SELECT entry, name, tag, case_key, m, n, k, params, count(*) OVER (PARTITION BY name) AS namesakes
    FROM entries JOIN cases USING (case_id) WHERE run_id IN (SELECT run_id FROM covered)
), words AS (
    SELECT entry, word.key AS place, word.value AS word,
           count(*) OVER (PARTITION BY name, word.value) = namesakes AS shared
    FROM listed, json_each('["' || replace(case_key, ' ', '","') || '"]') word
    WHERE name IS NOT NULL AND namesakes > 1
), telling AS (
    SELECT entry, group_concat(word, ' ') AS words
    FROM (SELECT * FROM words WHERE NOT shared ORDER BY entry, place) GROUP BY entry
)
INSERT OR IGNORE INTO labels
SELECT entry, ifnull(tag, '(no tag)'), ifnull(name || ifnull(' ' || words, ''), case_key),
       ifnull(name || ifnull(' ' || words, ''),
              replace(replace(case_key, printf('gemm m=%d n=%d k=%d', m, n, k), printf('%dx%dx%d', m, n, k)),
                      printf(' pad_h=%d pad_w=%d', json_extract(params, '$.pad_h'), json_extract(params, '$.pad_w')), ''))
FROM listed LEFT JOIN telling USING (entry);

CREATE TEMP TABLE parameters (entry INTEGER PRIMARY KEY, params TEXT);
INSERT OR IGNORE INTO parameters SELECT entry, params FROM entries JOIN cases USING (case_id) WHERE run_id IN members;

-- The rows of `results`, without the long texts of the run and the case, which would be most of a large report's memory.
-- A case is `demanded` if it demands a split, which binds our kernels and not the vendor's.
CREATE TEMP TABLE shown AS
SELECT run_id, r.entry, position, case_key, name, r.tag, count, op, m, n, k, batch, type, acc, flops, least_bytes,
       kernel, variant, role, is_ours, is_baseline, emulated, config, pick, split_k, split_mode, notes, transform,
       status, reason, diagnosis, shrunk_case, reproduce, reproduce_tries, reproduce_failures, checked_launches,
       max_abs_err, mean_abs_err, rel_l2_err, err_score, baseline_max_diff, baseline_mean_diff, deterministic,
       acc_bits, partial_bits, operand_bits, bank_conflicts, workspace_bytes, packed_bytes, pack_us, host_offsets,
       candidates_timed, time_us, time_lo_us, time_hi_us, tflops, gbps, roof, roof_tflops, roof_fraction,
       baseline, speedup, speedup_lo, speedup_hi, tile_m, tile_n, tile_k, kernel_count, blocks, threads, registers,
       shared_bytes, local_bytes, blocks_per_sm, stopped_by, gated, contended, clock_mhz, throttle_reasons,
       l.label, l.brief, l.tag AS tag_name, instr(case_key, ' split_') > 0 AS demanded,
       status IN ('wrong', 'crashed', 'timeout') AS failed,
       config || iif(split_k > 1 OR split_mode IS NOT NULL,
                     '/' || ifnull(split_mode, 'split') || iif(split_k > 1, split_k, ''), '') AS candidate
FROM results r CROSS JOIN labels l ON l.entry = r.entry
WHERE run_id IN (SELECT run_id FROM covered);
CREATE INDEX temp.shown_by_entry ON shown (entry, kernel);

-- Each candidate once, though it may be both default and tuned.
CREATE TEMP TABLE candidate_rows AS SELECT max(rowid) FROM shown GROUP BY entry, position;
CREATE TEMP VIEW candidates AS SELECT * FROM shown WHERE rowid IN candidate_rows;

-- The row that speaks for a kernel on a case: a failure if it has one, else its tuned candidate.
-- `series` is the kernel, or 'best of ours' or 'fastest baseline' for a copy of the fastest such row.
CREATE TEMP TABLE points AS
SELECT kernel AS series, * FROM shown WHERE rowid IN (
    SELECT id FROM (
        SELECT rowid AS id, row_number() OVER (
            PARTITION BY entry, kernel
            ORDER BY failed AND NOT is_baseline DESC, status = 'ok' DESC, failed DESC, pick = 'tuned' DESC,
                     pick = 'default' DESC, position) AS place
        FROM shown WHERE variant = 'current')
    WHERE place = 1);

CREATE TEMP TABLE pooled AS
SELECT * FROM points WHERE rowid IN (
    SELECT id FROM (
        SELECT rowid AS id, min(time_us) FROM points
        WHERE time_us IS NOT NULL AND (is_baseline OR is_ours) GROUP BY entry, is_baseline));
UPDATE pooled SET series = iif(is_baseline, 'fastest baseline', 'best of ours');
INSERT INTO points SELECT * FROM pooled;
CREATE INDEX temp.points_by_entry ON points (entry, series);

-- The cases that a kernel under test ran. Baselines are under test only where nothing else was loaded.
CREATE TEMP TABLE taken AS
SELECT DISTINCT entry FROM points
WHERE iif(is_baseline, status = 'ok' AND (SELECT min(is_baseline) FROM plugins JOIN covered USING (run_id)),
          status <> 'skipped');

-- The kernels that the user asked for by name, and that ran nothing.
CREATE TEMP TABLE idle_kernels AS
SELECT kernel, min(plugin) AS plugin FROM plugins JOIN covered USING (run_id)
WHERE named AND variant = 'current' AND EXISTS (SELECT 1 FROM labels)
  AND kernel NOT IN (SELECT kernel FROM points WHERE status <> 'skipped')
GROUP BY kernel;

-- Filled by a comparison. `ratio` is the new time over the old, and `low` to `high` its interval; `pick` is NULL where
-- the whole kernel is meant. The last three are for judging tags: see compare/times.c.
CREATE TEMP TABLE changes (
    entry INTEGER, label TEXT, kernel TEXT, pick TEXT, verdict TEXT, regressed INTEGER, detail TEXT,
    old_us REAL, new_us REAL, ratio REAL, low REAL, high REAL, sampling REAL, variation REAL, allowance REAL
);
CREATE TEMP TABLE tag_changes (
    tag TEXT, kernel TEXT, cases INTEGER, verdict TEXT, regressed INTEGER, detail TEXT,
    ratio REAL, low REAL, high REAL
);
CREATE TEMP TABLE comparison_notes (note TEXT);
