-- The results of one case, fastest first and failed ones last. The run's other shards count too.
-- This is a format, which takes the run's id and the case's key.
SELECT r.run_id, r.kernel, r.config, r.notes, r.device, r.split_k, r.split_mode, r.time_us, r.status, r.reason,
       r.role, r.gated, p.versions,
       r.role = 'family' OR r.role = 'baseline' AND r.kernel IN ('cublas', 'cublaslt', 'cudnn') AS is_callable
FROM results r JOIN measurements m USING (run_id, entry, position)
JOIN plugins p ON p.run_id = m.run_id AND p.plugin = m.plugin
WHERE r.run_id IN (SELECT member_id FROM coverage WHERE run_id = %lld) AND r.case_key = %Q AND r.variant = 'current'
ORDER BY r.status <> 'ok', r.time_us IS NULL, r.time_us, r.position
