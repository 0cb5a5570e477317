-- What changed from trace A to trace B, matched by name.
-- It runs on B. :profile_a is what parts/profile made of A. The size of a change is that of the
-- time spent each second, which is the rate times the mean.

--: sort load abs(load_change_ns) DESC
--: sort rate abs(coalesce(b_rate, 0) - coalesce(a_rate, 0)) DESC
--: sort mean abs(coalesce(b_mean_ns, 0) - coalesce(a_mean_ns, 0)) DESC
--: sort p99 abs(coalesce(b_p99_ns, 0) - coalesce(a_p99_ns, 0)) DESC
--: sort max abs(coalesce(b_max_ns, 0) - coalesce(a_max_ns, 0)) DESC
--: sort name name

--: include parts/profile

--: setup
CREATE TEMP TABLE sides AS
SELECT side, json, json_extract(json, '$.span_ns') AS span_ns
FROM (SELECT 'A' AS side, :profile_a AS json UNION ALL SELECT 'B', json FROM profile);

CREATE TEMP TABLE recordings AS
SELECT r.value AS what, min(side) AS side, count(*) = 2 AS in_both FROM sides, json_each(sides.json, '$.recorded') AS r GROUP BY 1;

CREATE TEMP TABLE nameless AS SELECT side, n.value AS class FROM sides, json_each(sides.json, '$.nameless') AS n;

CREATE TEMP TABLE figures AS
SELECT side, span_ns, json_extract(value, '$[0]') AS class, json_extract(value, '$[1]') AS name, json_extract(value, '$[2]') AS metric,
  json_extract(value, '$[3]') AS count, json_extract(value, '$[4]') AS total_ns, json_extract(value, '$[5]') AS p99_ns,
  json_extract(value, '$[6]') AS max_ns, json_extract(value, '$[7]') AS max_start_ns
FROM sides, json_each(sides.json, '$.rows');

CREATE TEMP TABLE changes AS
WITH matched AS (
  SELECT class, name, metric,
    CASE WHEN count(*) = 2 THEN 'both' WHEN min(side) = 'A' THEN 'vanished' ELSE 'appeared' END AS status,
    total(count) FILTER (WHERE side = 'A') AS a_count, total(count) FILTER (WHERE side = 'B') AS b_count,
    total(1e9 * count / span_ns) FILTER (WHERE side = 'A') AS a_rate, total(1e9 * count / span_ns) FILTER (WHERE side = 'B') AS b_rate,
    max(total_ns / count) FILTER (WHERE side = 'A') AS a_mean_ns, max(total_ns / count) FILTER (WHERE side = 'B') AS b_mean_ns,
    max(p99_ns) FILTER (WHERE side = 'A') AS a_p99_ns, max(p99_ns) FILTER (WHERE side = 'B') AS b_p99_ns,
    max(max_ns) FILTER (WHERE side = 'A') AS a_max_ns, max(max_ns) FILTER (WHERE side = 'B') AS b_max_ns,
    max(max_start_ns) FILTER (WHERE side = 'A') AS a_max_start_ns, max(max_start_ns) FILTER (WHERE side = 'B') AS b_max_start_ns,
    CAST(round(total(1e9 * total_ns / span_ns) FILTER (WHERE side = 'A')) AS INTEGER) AS a_load_ns,
    CAST(round(total(1e9 * total_ns / span_ns) FILTER (WHERE side = 'B')) AS INTEGER) AS b_load_ns
  FROM figures WHERE class || ' ' || metric IN (SELECT what FROM recordings WHERE in_both)
  GROUP BY class, name, metric
  -- Where one side lacks symbols, what it seems to lack may be among its addresses.
  HAVING NOT (class IN (SELECT class FROM nameless) AND (count(*) = 1 OR (name IS NULL AND EXISTS (
    SELECT 1 FROM figures AS other WHERE other.class = figures.class AND other.name NOT NULL))))
), sized AS (
  SELECT *, b_load_ns - a_load_ns AS load_change_ns FROM matched
)
SELECT *, row_number() OVER (ORDER BY /*sort*/ abs(load_change_ns) DESC /*end*/, class, name, metric) AS rank FROM sized;

CREATE TEMP TABLE shown AS
SELECT *, printf('%s %s', class, coalesce(name, '(no symbols)')) AS label
FROM (SELECT *, row_number() OVER (PARTITION BY status ORDER BY rank) AS place FROM changes)
WHERE place <= coalesce(:top, iif(:text, 10, place));

--: error
SELECT 'the two traces have no class of events in common'
WHERE :profile_a NOT NULL AND NOT EXISTS (SELECT 1 FROM recordings WHERE in_both);

--: [text] rows
--: row "{line}\n"
WITH width(of_label) AS (
  SELECT max(coalesce(max(length(label)), 0), 24) FROM shown
), headings(status, part, heading) AS (
  VALUES ('appeared', 1, 'Appeared in B'), ('both', 2, 'In both'), ('vanished', 3, 'Vanished from B')
), pairs AS (
  SELECT rank, 1 AS field, a_rate AS a, b_rate AS b FROM shown
  UNION ALL SELECT rank, 2, a_mean_ns, b_mean_ns FROM shown
  UNION ALL SELECT rank, 3, a_p99_ns, b_p99_ns FROM shown
  UNION ALL SELECT rank, 4, a_max_ns, b_max_ns FROM shown
  UNION ALL SELECT rank, 5, a_load_ns, b_load_ns FROM shown
), ratios AS (
  SELECT rank, group_concat(printf('%12s', CASE WHEN a = b THEN '=' WHEN a = 0 THEN 'from 0'
    WHEN b >= 2 * a THEN printf('x%.1f', 1.0 * b / a) ELSE printf('%+.1f%%', 100.0 * (b - a) / a) END), '') AS cells
  FROM (SELECT * FROM pairs ORDER BY rank, field) GROUP BY rank
), lines(part, rank, place, line) AS (
  SELECT 0, 0, side, printf('%s: %s, %s', side, iif(side = 'A', :name_a, :name_b), format_duration(span_ns)) FROM sides
  UNION ALL
  SELECT part, 0, 0, '' FROM headings WHERE status IN (SELECT status FROM shown)
  UNION ALL
  SELECT part, 0, 1, printf('%-*s %10s%12s%12s%12s%12s%12s', of_label + 14, heading, 'Count', 'Rate/s', 'Mean', 'p99', 'Max', 'Time/s')
  FROM headings, width WHERE status IN (SELECT status FROM shown)
  UNION ALL
  SELECT part, rank, 0, printf('  %!-*s  %-7s  A %10d%12.1f%12s%12s%12s%12s', of_label, label, metric, a_count, a_rate,
    format_duration(a_mean_ns), format_duration(a_p99_ns), format_duration(a_max_ns), format_duration(a_load_ns))
  FROM shown JOIN headings USING (status), width WHERE a_count
  UNION ALL
  SELECT part, rank, 1, printf('  %!-*s  %-7s  B %10d%12.1f%12s%12s%12s%12s', of_label, iif(a_count, '', label), iif(a_count, '', metric),
    b_count, b_rate, format_duration(b_mean_ns), format_duration(b_p99_ns), format_duration(b_max_ns), format_duration(b_load_ns))
  FROM shown JOIN headings USING (status), width WHERE b_count
  UNION ALL
  SELECT 2, rank, 2, printf('%*s%s', of_label + 25, '', cells) FROM shown JOIN ratios USING (rank), width WHERE status = 'both'
)
SELECT line FROM lines ORDER BY part, rank, place;

--: [!text] rows
SELECT class, name, metric, status, CAST(a_count AS INTEGER) AS a_count, CAST(b_count AS INTEGER) AS b_count,
  round(a_rate, 3) AS a_rate, round(b_rate, 3) AS b_rate, a_mean_ns, b_mean_ns, a_p99_ns, b_p99_ns, a_max_ns, b_max_ns,
  a_max_start_ns, b_max_start_ns, a_load_ns, b_load_ns, load_change_ns
FROM shown ORDER BY rank;

--: note
SELECT printf('%d smaller change%s not shown; --top N shows N of each kind', n, iif(n = 1, ' is', 's are'))
FROM (SELECT (SELECT count(*) FROM changes) - (SELECT count(*) FROM shown) AS n) WHERE n AND :top IS NULL
UNION ALL
SELECT printf('not compared, since only %s has their events: %s', side, group_concat(what, ', '))
FROM recordings WHERE NOT in_both GROUP BY side
UNION ALL
SELECT printf('%s lacks the symbols of %s functions, and addresses differ from boot to boot, so those are compared as one or not at all. Give %s',
  side, group_concat(class, ' and '), iif(side = 'A', '--kallsyms', '--kallsyms-b'))
FROM nameless GROUP BY side
UNION ALL
SELECT printf('only %s has hrtimer events, so only its wakeup delays include how late a timer fired', min(side))
FROM sides WHERE json_extract(json, '$.has_timers') AND 'wakeup' IN (SELECT class FROM changes) GROUP BY 'all' HAVING count(*) = 1
UNION ALL
SELECT 'nothing whole matches' || iif(:name IS NULL, '', '; -n takes a bare name, such as eth0 or NET_RX')
WHERE NOT EXISTS (SELECT 1 FROM figures);
