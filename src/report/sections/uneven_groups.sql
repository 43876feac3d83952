-- Every kernel has a side, since each pays differently; our families count as one.
CREATE TEMP TABLE group_sides AS
SELECT series, style, place, entry, label, brief, tag_name, time_us, least_bytes,
       json_remove(params, '$.spread', '$.sizes') AS problem,
       json_extract(params, '$.spread') = 'even' AND json_extract(params, '$.sizes') = 'none' AS is_even
FROM plotted JOIN parameters USING (entry)
WHERE op = 'grouped' AND time_us > 0 AND NOT contended AND iif(is_baseline, series = kernel, headline);
CREATE INDEX temp.group_sides_by_problem ON group_sides (problem, series);

CREATE TEMP TABLE unevenness AS
SELECT u.*, min(e.entry) AS even_entry, e.time_us AS even_us, u.time_us / e.time_us AS cost,
       u.least_bytes / e.least_bytes AS share_of_bytes
FROM group_sides u JOIN group_sides e USING (problem, series) WHERE e.is_even AND NOT u.is_even GROUP BY u.entry, series;

CREATE TEMP VIEW unevenness_totals AS
SELECT series AS Kernel, count(*) AS Cases, times(exp(avg(ln(cost)))) AS "Uneven over even time",
       times(min(cost)) AS "From", times(max(cost)) AS "To"
FROM unevenness GROUP BY series ORDER BY place;

CREATE TEMP VIEW unevenness_rows AS
SELECT entry AS "#", label AS "Case", series AS Kernel, figure(time_us) AS "Time, us", even_entry AS "Even #",
       figure(even_us) AS "Its us", times(cost) AS "Uneven over even",
       iif(share_of_bytes < 0.995, percent(share_of_bytes), NULL) AS "Bytes needed, of even"
FROM unevenness ORDER BY entry, place;
