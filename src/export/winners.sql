-- For the callable library: on each card, each case's fastest family, from the last run that timed the case.
-- The caller puts `WITH chosen_runs AS (...),` in front.
timed AS (
    SELECT * FROM results
    WHERE time_us IS NOT NULL AND variant = 'current' AND pick = 'tuned' AND NOT contended
      AND (role = 'family' OR kernel = 'unfused') AND run_id IN (SELECT run_id FROM chosen_runs)
), ranked AS (
    SELECT *, row_number() OVER (PARTITION BY device, case_key ORDER BY run_id DESC, time_us) AS place FROM timed
)
SELECT device, case_key AS "case", kernel AS family,
       config || CASE WHEN split_k > 1 THEN '/' || ifnull(split_mode, 'split') || split_k
                      ELSE ifnull('/' || split_mode, '') END AS config,
       round(time_us, 2) AS time_us
FROM ranked WHERE place = 1 ORDER BY device, case_key
