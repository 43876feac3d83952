-- Every kernel is drawn where there are very few cases.
CREATE TEMP TABLE roofline_marks AS
SELECT entry, series, place, style, subject, brief, tag_name, demanded, intensity, tflops, speedup, roof, roof_tflops,
       roof_fraction, memory_tflops, floor_tflops, launch_floor_us, is_baseline,
       who || ', ' || figure(time_us) || ' us, ' || figure(tflops) || ' TFLOP/s'
           || iif(is_baseline, '', ifnull(', ' || times(speedup) || ' of ' || baseline, '')) AS tip
FROM bounded WHERE tflops > 0 AND iif((SELECT count(*) FROM labels) <= 3, series = kernel, headline);
CREATE INDEX temp.roofline_marks_by_entry ON roofline_marks (entry);

-- The largest decided change of each case, as the speeds before and after.
CREATE TEMP TABLE roofline_changes AS
SELECT entry, verdict, c.kernel, change(ratio) AS change, max(abs(ln(ratio))) AS size,
       flops / new_us / 1e6 * ratio AS old_y, flops / new_us / 1e6 AS new_y
FROM changes c JOIN points p USING (entry)
WHERE p.series = c.kernel AND verdict IN ('slower', 'faster') AND flops > 0 GROUP BY entry;

-- `y` is the speed of the first series that has the case, which its label points to. roofline.c moves `x` aside.
CREATE TEMP TABLE roofline_cases (
    entry INTEGER PRIMARY KEY, tag TEXT, intensity REAL, x REAL, y REAL, low REAL, high REAL, ceiling REAL,
    floor_y REAL, merit REAL, series TEXT, name TEXT, score TEXT, drawn INTEGER
);
INSERT INTO roofline_cases
SELECT entry, tag_name, intensity, intensity, tflops, low, high,
       min(ifnull(roof_tflops, 1e9), ifnull(memory_tflops, 1e9), ifnull(floor_tflops, 1e9), 100 * high),
       iif(floor_tflops < min(ifnull(roof_tflops, 0), ifnull(memory_tflops, 0)), floor_tflops, NULL),
       iif(subject, iif((SELECT count(speedup) FROM roofline_marks WHERE subject), speedup, roof_fraction), NULL),
       series, brief,
       iif(is_baseline, NULL, ifnull(times(speedup), percent(roof_fraction) || ' of roof')), 1
FROM (SELECT *, min(place) FROM roofline_marks GROUP BY entry)
JOIN (SELECT entry, min(tflops) AS low, max(tflops) AS high FROM roofline_marks GROUP BY entry) USING (entry);
UPDATE roofline_cases SET low = min(low, old_y, new_y), high = max(high, old_y, new_y)
FROM roofline_changes c WHERE c.entry = roofline_cases.entry;

CREATE TEMP VIEW cases_by_tag AS
SELECT entry, tag, intensity FROM roofline_cases ORDER BY min(entry) OVER (PARTITION BY tag), intensity, entry;

-- The rest is of the cases in the panel that is being drawn.
CREATE TEMP VIEW panel_cases AS SELECT * FROM roofline_cases WHERE drawn;

CREATE TEMP VIEW panel_extent AS
SELECT count(*) AS count, min(intensity) AS least_x, max(intensity) AS most_x, min(low) AS least_y,
       max(max(high), max(iif(ceiling < 100 * high, ceiling, 0))) AS most_y,
       total(intensity > 0.97 * (SELECT max(intensity) FROM panel_cases)) AS at_right_end
FROM panel_cases;

CREATE TEMP VIEW panel_points AS
SELECT m.series, style, x, tflops AS y, entry, tip FROM panel_cases JOIN roofline_marks m USING (entry)
ORDER BY place DESC;

CREATE TEMP VIEW panel_joins AS
SELECT '' AS series, 13 AS style, x, min(tflops) AS y, x AS x2, max(tflops) AS y2
FROM panel_cases JOIN roofline_marks USING (entry) GROUP BY entry HAVING count(*) > 1;

-- No kernel is quicker than an empty launch, which caps the speed of a small case below both roofs.
CREATE TEMP VIEW panel_floors AS
SELECT 'launch floor, ' || figure(launch_floor_us) || ' us' AS series, 14 AS style, x AS middle, floor_y AS y, floor_y AS y2
FROM panel_cases, own_run WHERE floor_y IS NOT NULL;

CREATE TEMP VIEW panel_floor_links AS
SELECT '' AS series, 13 AS style, x, high AS y, x AS x2, floor_y AS y2 FROM panel_cases WHERE floor_y > high;

CREATE TEMP VIEW panel_arrows AS
SELECT 'became ' || verdict AS series, iif(verdict = 'slower', 15, 16) AS style, x, old_y AS y, x AS x2, new_y AS y2
FROM panel_cases JOIN roofline_changes USING (entry) ORDER BY style;

-- The cases that have a `standing` matter most: the largest changes, and the notable cases of the first subject.
-- `worst` is that of this panel.
CREATE TEMP VIEW panel_labels AS
SELECT c.entry, x, y, iif(change_rank <= 5, 0, priority) AS standing, merit_rank = 1 AND c.merit IS NOT NULL AS worst,
       '#' || c.entry || ifnull(' ' || change, '') AS short,
       '#' || c.entry || ' ' || name || ifnull(': ' || ifnull(changed || ' ' || change, score), '')
           || ifnull(', ' || ifnull(verdict, why), '') AS full,
       'worst: #' || c.entry || ' ' || name || ', ' || score AS remark,
       iif(verdict IS 'slower' OR priority IS 1, 'alarm', 'name') AS kind
FROM (SELECT *, row_number() OVER (ORDER BY merit NULLS LAST) AS merit_rank FROM panel_cases) c
LEFT JOIN notable n ON n.entry = c.entry AND n.series = c.series
    AND n.series = (SELECT series FROM series ORDER BY place LIMIT 1)
LEFT JOIN (SELECT entry, verdict, kernel AS changed, change,
                  row_number() OVER (ORDER BY verdict <> 'slower', size DESC) AS change_rank
           FROM roofline_changes) d ON d.entry = c.entry
ORDER BY standing NULLS LAST, change_rank, merit_rank;

-- The roofs that kernels were held against, and the card's best for the same precisions. An instruction's roofs that
-- lie within a tenth of each other are drawn as one.
CREATE TEMP VIEW panel_roofs AS
WITH own AS (
    SELECT * FROM roofs WHERE run_id = (SELECT run_id FROM own_run) AND name <> 'dram' AND rate > 0
), used AS (
    SELECT * FROM own WHERE (name, rate) IN (SELECT roof, roof_tflops FROM roofline_marks JOIN panel_cases USING (entry))
), drawn AS (
    SELECT name, mul, acc, rate FROM used
    UNION SELECT name, mul, acc, max(rate) FROM own WHERE (mul, acc) IN (SELECT mul, acc FROM used) GROUP BY mul, acc
), merged AS (
    SELECT name || CASE WHEN mul IN ('e4m3', 'i8') THEN ' 8-bit' WHEN mul = 'tf32' AND name <> 'mma.tf32' THEN ' tf32'
                        ELSE '' END AS title, mul, acc, rate
    FROM drawn a
    WHERE NOT EXISTS (SELECT 1 FROM drawn b WHERE b.name = a.name AND b.rate > a.rate AND a.rate > 0.9 * b.rate)
    GROUP BY name, rate
)
SELECT rate, title || iif(count(*) OVER (PARTITION BY title) > 1, ' ' || iif(mul IN ('e4m3', 'i8'), mul, acc), '')
             || printf(' %.0f', rate) AS label
FROM merged ORDER BY rate DESC;
