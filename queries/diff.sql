-- What changed from trace A to trace B, matched by name?
--
-- Needs:   The events of at least one class, in both traces.
-- Columns: class, name, metric, status (appeared, both or vanished), a_count, b_count, a_rate, b_rate, a_mean_ns,
--          b_mean_ns, a_p99_ns, b_p99_ns, a_max_ns, b_max_ns, a_max_start_ns, b_max_start_ns, a_load_ns, b_load_ns,
--          load_change_ns, a_p99_low_ns, b_p99_low_ns, bounds.
--
-- It runs on B. :outline_a and the table figures_of_a are what spreads/profile made of A. The size of a change is that
-- of the time spent each second, which is the rate times the mean. From a summary, a p99 that `bounds` lists is an
-- upper bound, and lies between its _low_ns and itself.

--: summary What changed from one trace to another: rates, means, p99 and maxima
--: example -k softirq,wakeup -s p99 before.dat after.dat
--: order 110
--: driver diff
--: option -k --kwork CLASSES subjects "classes as for report, or hcall, task or wakeup; by default all but "
--: help "those of spans, such as block"
--: option --metric runtime|delay|sleep|blocked|interruption "only this one. With -k task, all five are compared"
--: takes name
--: option -T --top N count "how many of each of appeared, in both and vanished; in text, 10"
--: takes raise pair pair-by
--: sort load abs(load_change_ns) DESC
--: sort rate abs(b_rate - a_rate) DESC
--: sort mean abs(coalesce(b_mean_ns, 0) - coalesce(a_mean_ns, 0)) DESC
--: sort p99 abs(coalesce(b_p99_ns, 0) - coalesce(a_p99_ns, 0)) DESC
--: sort max abs(coalesce(b_max_ns, 0) - coalesce(a_max_ns, 0)) DESC
--: sort name name

--: include spreads/profile

--: setup
-- The driver has made this table, unless the report is only being tried.
CREATE TEMP TABLE IF NOT EXISTS figures_of_a AS SELECT * FROM own_figures WHERE 0;

-- First the two profiles are put into the same tables.
CREATE TEMP TABLE sides AS
SELECT side, name, json, json_extract(json, '$.span_ns') AS span_ns
FROM (SELECT 'A' AS side, :name_a AS name, :outline_a AS json UNION ALL SELECT 'B', :name_b, json FROM outline);

CREATE TEMP TABLE recordings AS
SELECT r.value AS what, min(side) AS side, count(*) = 2 AS in_both
FROM sides, json_each(sides.json, '$.recorded') AS r GROUP BY 1;

CREATE TEMP TABLE nameless AS SELECT side, n.value AS class FROM sides, json_each(sides.json, '$.nameless') AS n;

-- Rates are rounded, so that equal ones compare equal however they were summed.
CREATE TEMP TABLE figures AS
SELECT side, class, name, metric, count, total_ns / count AS mean_ns, p99_high_ns AS p99_ns, p99_low_ns,
  iif(count, max_ns, NULL) AS max_ns, max_start_ns, round(rate, 9) AS rate, load_ns
FROM (SELECT 'A' AS side, * FROM figures_of_a UNION ALL SELECT 'B', * FROM own_figures);
CREATE INDEX temp.figures_by_name ON figures (class, name, metric, side);

-- Then the figures of each name are put side by side. What one side lacks happened there 0 times, though
-- kernel work has no rate where only some tasks were recorded.
CREATE TEMP TABLE changes AS
WITH compared AS (
  SELECT class, name, metric FROM figures WHERE class || ' ' || metric IN (SELECT what FROM recordings WHERE in_both)
  GROUP BY class, name, metric
  -- Where one side lacks symbols, what it seems to lack may be among its addresses.
  HAVING NOT (class IN (SELECT class FROM nameless)
    AND (count(*) = 1 OR (name IS NULL AND class IN (SELECT class FROM figures WHERE name NOT NULL))))
), unrated AS (
  SELECT side FROM sides WHERE json_extract(json, '$.of_some_tasks')
), matched AS (
  SELECT c.*, CASE WHEN a.side IS NULL THEN 'appeared' WHEN b.side IS NULL THEN 'vanished' ELSE 'both' END AS status,
    coalesce(a.count, 0) AS a_count, coalesce(b.count, 0) AS b_count,
    iif(a.side IS NULL AND (c.class IN ('task', 'wakeup') OR 'A' NOT IN unrated), 0.0, a.rate) AS a_rate,
    iif(b.side IS NULL AND (c.class IN ('task', 'wakeup') OR 'B' NOT IN unrated), 0.0, b.rate) AS b_rate,
    a.mean_ns AS a_mean_ns, b.mean_ns AS b_mean_ns, a.p99_ns AS a_p99_ns, b.p99_ns AS b_p99_ns,
    a.max_ns AS a_max_ns, b.max_ns AS b_max_ns, a.max_start_ns AS a_max_start_ns, b.max_start_ns AS b_max_start_ns,
    iif(a.side IS NULL AND (c.class IN ('task', 'wakeup') OR 'A' NOT IN unrated), 0, a.load_ns) AS a_load_ns,
    iif(b.side IS NULL AND (c.class IN ('task', 'wakeup') OR 'B' NOT IN unrated), 0, b.load_ns) AS b_load_ns,
    a.p99_low_ns AS a_p99_low_ns, b.p99_low_ns AS b_p99_low_ns
  FROM compared AS c
  LEFT JOIN figures AS a ON a.class = c.class AND a.name IS c.name AND a.metric = c.metric AND a.side = 'A'
  LEFT JOIN figures AS b ON b.class = c.class AND b.name IS c.name AND b.metric = c.metric AND b.side = 'B'
)
SELECT *, row_number() OVER (ORDER BY /*sort*/ abs(load_change_ns) DESC /*end*/, class, name, metric) AS rank
FROM (SELECT *, b_load_ns - a_load_ns AS load_change_ns FROM matched);

CREATE TEMP TABLE shown AS
SELECT *, printf('%s %s', class, coalesce(name, '(no symbols)')) AS label
FROM (SELECT *, row_number() OVER (PARTITION BY status ORDER BY rank) AS place FROM changes)
WHERE place <= coalesce(:top, iif(:text, 10, place));

--: error
SELECT 'the two traces have no class of events in common'
WHERE :outline_a NOT NULL AND NOT EXISTS (SELECT 1 FROM recordings WHERE in_both);

--: [!text] rows
SELECT class, name, metric, status, a_count, b_count, round(a_rate, 3) AS a_rate, round(b_rate, 3) AS b_rate,
  a_mean_ns, b_mean_ns, a_p99_ns, b_p99_ns, a_max_ns, b_max_ns, a_max_start_ns, b_max_start_ns,
  a_load_ns, b_load_ns, load_change_ns, a_p99_low_ns, b_p99_low_ns,
  nullif(rtrim(iif(a_p99_low_ns < a_p99_ns, 'a_p99_ns ', '') || iif(b_p99_low_ns < b_p99_ns, 'b_p99_ns', '')), '')
    AS bounds
FROM shown ORDER BY rank;

--: [text] setup
-- These are the cells of the text. Labels have 24 columns and metrics 7; `indent` is what the longest add.
CREATE TEMP TABLE cells AS
WITH width(of_label, of_metric) AS (
  SELECT max(coalesce(max(length(label)), 0), 24), max(coalesce(max(length(metric)), 0), 7) FROM shown
), p99s AS (
  -- Between two ranges, the change that is sure is that between their nearer ends.
  SELECT *, CASE WHEN a_p99_low_ns = a_p99_ns AND b_p99_low_ns = b_p99_ns THEN ''
    WHEN b_p99_low_ns > a_p99_ns THEN '>' WHEN b_p99_ns < a_p99_low_ns THEN '<' ELSE '?' END AS sign
  FROM shown
), pairs(rank, figure, sign, a, b) AS (
  SELECT rank, 'rate', '', a_rate, b_rate FROM shown
  UNION ALL SELECT rank, 'mean', '', a_mean_ns, b_mean_ns FROM shown
  UNION ALL
  SELECT rank, 'p99', sign, iif(sign = '<', a_p99_low_ns, a_p99_ns), iif(sign = '>', b_p99_low_ns, b_p99_ns) FROM p99s
  UNION ALL SELECT rank, 'max', '', a_max_ns, b_max_ns FROM shown
  UNION ALL SELECT rank, 'load', '', a_load_ns, b_load_ns FROM shown
), ratios AS (
  SELECT rank, figure, CASE WHEN sign = '?' THEN sign WHEN a = b THEN '=' WHEN a = 0 THEN 'from 0'
    WHEN b >= 2 * a THEN printf('%sx%.1f', sign, 1.0 * b / a)
    ELSE printf('%s%+.1f%%', sign, 100.0 * (b - a) / a) END AS ratio
  FROM pairs WHERE a NOT NULL AND b NOT NULL
)
SELECT rank, status, 1 AS list, printf('%!-*s', of_label, label) AS label,
  printf('%*s', of_label - 24 + of_metric - 7, '') AS indent, printf('%-*s', of_metric, metric) AS metric,
  a_count, b_count, round(a_rate, 1) AS a_rate, round(b_rate, 1) AS b_rate,
  format_duration(a_mean_ns) AS a_mean, format_duration(b_mean_ns) AS b_mean,
  iif(a_p99_low_ns < a_p99_ns, '<' || format_duration(a_p99_ns + 1), format_duration(a_p99_ns)) AS a_p99,
  iif(b_p99_low_ns < b_p99_ns, '<' || format_duration(b_p99_ns + 1), format_duration(b_p99_ns)) AS b_p99,
  format_duration(a_max_ns) AS a_max, format_duration(b_max_ns) AS b_max,
  format_duration(a_load_ns) AS a_load, format_duration(b_load_ns) AS b_load,
  max(ratio) FILTER (WHERE figure = 'rate') AS rate, max(ratio) FILTER (WHERE figure = 'mean') AS mean,
  max(ratio) FILTER (WHERE figure = 'p99') AS p99, max(ratio) FILTER (WHERE figure = 'max') AS max,
  max(ratio) FILTER (WHERE figure = 'load') AS load
FROM width, shown LEFT JOIN ratios USING (rank) GROUP BY rank;

--: text
--: row "{side}: {name}, {span}\n"
SELECT side, name, format_duration(span_ns) AS span FROM sides ORDER BY side;

--: text
--: group list "\nAppeared in B                         {indent}"
--: group list "      Count      Rate/s        Mean         p99         Max      Time/s\n"
--: row "  {label}  {metric:-7}  B {b_count:10}{b_rate:12f1}{b_mean:12}{b_p99:12}{b_max:12}{b_load:12}\n"
SELECT * FROM cells WHERE status = 'appeared' ORDER BY rank;

--: text
--: group list "\nIn both                               {indent}"
--: group list "      Count      Rate/s        Mean         p99         Max      Time/s\n"
--: row "  {label}  {metric:-7}  A {a_count:10}{a_rate:12f1}{a_mean:12}{a_p99:12}{a_max:12}{a_load:12}\n"
--: row "{indent}                                     "
--: row "B {b_count:10}{b_rate:12f1}{b_mean:12}{b_p99:12}{b_max:12}{b_load:12}\n"
--: row "{indent}                                                 {rate:12}{mean:12}{p99:12}{max:12}{load:12}\n"
SELECT * FROM cells WHERE status = 'both' ORDER BY rank;

--: text
--: group list "\nVanished from B                       {indent}"
--: group list "      Count      Rate/s        Mean         p99         Max      Time/s\n"
--: row "  {label}  {metric:-7}  A {a_count:10}{a_rate:12f1}{a_mean:12}{a_p99:12}{a_max:12}{a_load:12}\n"
SELECT * FROM cells WHERE status = 'vanished' ORDER BY rank;

--: warning
SELECT printf('the two cover different CPUs (%s), so counts and rates differ for that alone; -C compares the same ones',
  group_concat(printf('%s has %s', side, json_extract(json, '$.cpus')), ' and '))
FROM sides GROUP BY 'all'
HAVING max(json_extract(json, '$.of_some_cpus')) AND count(DISTINCT json_extract(json, '$.cpus')) > 1;

--: note
SELECT printf('%s is a partial recording and lacks some waits or stays of %d task name%s, which have no rates or loads',
  side, count(DISTINCT name), iif(count(DISTINCT name) = 1, '', 's'))
FROM figures WHERE rate IS NULL AND class IN ('task', 'wakeup') GROUP BY side;

SELECT printf('%s is a summary, so %s', side, iif(:text,
  'a p99 with < is an upper bound. Its change is the least that is sure, or ? if it may have gone either way',
  'a p99 that the column bounds lists is an upper bound'))
FROM figures WHERE p99_low_ns < p99_ns GROUP BY side;

SELECT printf('%d smaller change%s not shown; --top N shows N of each kind', n, iif(n = 1, ' is', 's are'))
FROM (SELECT (SELECT count(*) FROM changes) - (SELECT count(*) FROM shown) AS n) WHERE n AND :top IS NULL;

SELECT printf('not compared, since only %s has their events: %s', side, group_concat(what, ', '))
FROM recordings WHERE NOT in_both GROUP BY side;

SELECT printf('%s lacks the symbols of %s functions, and addresses differ from boot to boot, '
    || 'so those are compared as one or not at all. Give %s',
  side, group_concat(class, ' and '), iif(side = 'A', '--kallsyms', '--kallsyms-b'))
FROM nameless GROUP BY side;

SELECT printf('%s does not tell its architecture, so syscalls that have only a number there match no name. '
    || 'Give it, as in --arch x86-64', side)
FROM sides WHERE json_extract(json, '$.has_unnamed_syscalls');

SELECT printf('only %s has locks with a symbol or caller, so one lock may seem to vanish and appear. '
    || 'Record both with -g, and give %s if the other lacks symbols',
  min(side), iif(min(side) = 'A', '--kallsyms-b', '--kallsyms'))
FROM figures WHERE class = 'lock' AND name GLOB '* *'
  AND EXISTS (SELECT 1 FROM figures AS other WHERE other.class = 'lock' AND other.side <> figures.side)
GROUP BY class HAVING count(DISTINCT side) = 1;

SELECT printf('%s has no rates or loads of kernel work, since only some of its tasks were recorded', side)
FROM sides WHERE json_extract(json, '$.of_some_tasks')
  AND EXISTS (SELECT 1 FROM changes WHERE class NOT IN ('task', 'wakeup'))
ORDER BY side;

SELECT printf('%s has only some CPUs and lacks the ends of spans of %d name%s, which have no rates or loads',
  side, count(DISTINCT class || name), iif(count(DISTINCT class || name) = 1, '', 's'))
FROM figures WHERE rate IS NULL AND class_is_of_spans(class) AND side IN (
  SELECT side FROM sides WHERE json_extract(json, '$.of_some_cpus') AND NOT json_extract(json, '$.of_some_tasks'))
GROUP BY side;

SELECT printf('only %s has hrtimer events, so only its wakeup delays include how late a timer fired', min(side))
FROM sides WHERE json_extract(json, '$.has_timers') AND 'wakeup' IN (SELECT class FROM changes)
GROUP BY 'all' HAVING count(*) = 1;

SELECT printf('both traces also have spans of %s, which are compared only if named, as in -k all,%s',
  group_concat(class, ', '), group_concat(class))
FROM (
  SELECT s.value AS class FROM sides, json_each(sides.json, '$.unchosen_spans') AS s GROUP BY 1 HAVING count(*) = 2)
WHERE :all_classes GROUP BY 'all';

-- In CSV and JSON, the program itself says that no row matches -n.
SELECT 'nothing whole matches'
  || iif(:name IS NULL, '', '; check -k, and that -n is a name, such as NET_RX, or a pattern')
WHERE (:text OR :name IS NULL) AND NOT EXISTS (SELECT 1 FROM changes);
