-- A narrow `acc` also allows wide sums, but a candidate that was measured to use them says nothing here.
CREATE TEMP TABLE sides AS
SELECT series, style, entry, label, k, batch, acc, contended, rel_l2_err, min(time_us) AS time_us,
       op || json_remove(params, '$.acc') AS problem
FROM shown JOIN parameters USING (entry)
JOIN series ON series IN (kernel, CASE WHEN is_ours THEN 'best of ours' WHEN is_baseline THEN 'fastest baseline' END)
WHERE status = 'ok' AND variant = 'current' AND k > 0 AND
      CASE acc WHEN 'f16' THEN ifnull(acc_bits, 0) <= 11 WHEN 'fast' THEN ifnull(acc_bits, 0) <= 14 ELSE acc = 'f32' END
  AND iif(time_us IS NULL, series = kernel, headline AND pick <> 'other')
GROUP BY series, entry;
CREATE INDEX temp.sides_by_problem ON sides (problem, series);

-- Cases that differ only in `acc`, which shared their rounds.
CREATE TEMP TABLE accumulator_pairs AS
SELECT narrow.acc, wide.series, wide.style, wide.entry, wide.label, wide.k, wide.batch,
       wide.time_us AS wide_us, narrow.time_us AS narrow_us,
       wide.rel_l2_err AS wide_error, narrow.rel_l2_err AS narrow_error,
       iif(wide.contended OR narrow.contended, NULL, wide.time_us / narrow.time_us) AS gain
FROM sides wide JOIN sides narrow USING (problem, series)
WHERE wide.acc = 'f32' AND narrow.acc <> 'f32' GROUP BY wide.series, problem, narrow.acc;

-- The rest is of the accumulator that is being written about.
CREATE TEMP TABLE rivalry AS SELECT '' AS acc, '' AS narrow, '' AS wide;
CREATE TEMP VIEW accumulators AS SELECT * FROM accumulator_pairs JOIN rivalry USING (acc);

CREATE TEMP VIEW accumulator_totals AS
SELECT series, count(*) AS problems, times(exp(avg(ln(gain)))) AS gain, times(max(gain)) AS most_gain,
       times(min(narrow_error / wide_error)) AS least_loss, times(max(narrow_error / wide_error)) AS most_loss
FROM accumulators GROUP BY series ORDER BY style;

CREATE TEMP VIEW accumulator_rows AS
SELECT entry, label, k, series, figure(wide_us) AS wide_us, figure(narrow_us) AS narrow_us, times(gain) AS gain,
       scientific(wide_error) AS wide_error, scientific(narrow_error) AS narrow_error
FROM accumulators ORDER BY entry, style;

CREATE TEMP VIEW accumulator_gains AS
SELECT series || ', gain' || iif(batch > 1, ' if batched', '') AS series, style + 1 + 2 * (batch > 1) AS style, k AS x, gain AS y, entry,
       '#' || entry || ' ' || label || ': ' || series || ', ' || figure(wide_us) || ' us with ' || wide || ' sums, '
           || figure(narrow_us) || ' with ' || narrow AS tip
FROM accumulators ORDER BY 2, 1;

CREATE TEMP VIEW accumulator_errors AS
SELECT series || ', ' || side AS series, style + 2 * (side = narrow) AS style, k AS x, y, entry,
       '#' || entry || ' ' || label || ': ' || series || ' with ' || side || ' sums, ' || scientific(y) AS tip
FROM (SELECT *, wide AS side, wide_error AS y FROM accumulators
      UNION ALL SELECT *, narrow, narrow_error FROM accumulators)
WHERE y > 0 ORDER BY 2, 1;
