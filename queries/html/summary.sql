-- The top of the page. In this folder, a section's `head` names the dataset that its rows become.

--: include parts/always
--: include html/window

-- The origin is text, since it may have more digits than a number of JavaScript.
--: rows
--: head "window"
SELECT CAST(from_ns AS TEXT) AS origin, max(to_ns - from_ns, 1) AS span_ns,
  :from_ns > 0 OR :to_ns < 9223372036854775807 AS is_cut,
  iif(all_cpus, NULL, (SELECT group_concat(cpu) FROM selected_cpus)) AS chosen_cpus
FROM shown;

-- The page's commands end in input_words. The rest are JSON, and the page says when they narrow it.
--: rows
--: head "options"
SELECT substr(command_line('html'), length('kwork-analyze html ') + 1) AS input_words,
  :tid AS tid, :pid AS pid, :names AS names, :kwork AS kwork;

-- This stands in for the warning of parts/always, which is about the whole trace.
--: rows
--: head "losses"
SELECT printf('%s lost in %d gap%s%s; nothing is paired across a gap',
  iif(sum(lost) IS NULL, 'an unknown number of events were',
    printf('%s%d events were', iif(count(lost) < count(*), 'at least ', ''), sum(lost))),
  count(*), iif(count(*) = 1, '', 's'), iif(:time IS NULL AND all_cpus, '', ' in or across this part of the trace'))
  AS text
FROM selection, gaps
WHERE cause NOT IN ('throttled', 'offline', 'suspended') AND end_ns > from_ns AND start_ns < to_ns
  AND (cpu IS NULL OR cpu IN selected_cpus)
GROUP BY 'all';

--: rows
--: head "cpus"
WITH lost AS (
  SELECT c.cpu, max(start_ns, from_ns) AS first, min(end_ns, to_ns) AS last
  FROM shown, selected_cpus AS c JOIN gaps AS g ON coalesce(g.cpu, c.cpu) = c.cpu
  WHERE cause <> 'throttled' AND end_ns > :from_ns AND start_ns < :to_ns
), parts AS ( -- Gaps may overlap, and their time counts once.
  SELECT cpu, max(0, last - max(first, coalesce(max(last) OVER (
    PARTITION BY cpu ORDER BY first, last ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING), first))) AS ns
  FROM lost
)
SELECT cpu, count(ns) AS gaps, coalesce(sum(ns), 0) AS lost_ns
FROM selected_cpus LEFT JOIN parts USING (cpu) GROUP BY cpu;

--: setup
CREATE TEMP TABLE held AS
SELECT class, CASE WHEN class IN ('task', 'idle', 'unknown') THEN class WHEN tag = 2 THEN 'irq'
  WHEN tag = 1 THEN 'softirq' ELSE 'work' END AS kind, total(total_ns) AS ns
FROM timeline_totals JOIN sources AS s ON s.id = source WHERE cpu IS NOT NULL GROUP BY 1, 2;

-- With skewed clocks, or only some tasks, the shares would say nothing of the machine.
--: rows
--: head "shares"
SELECT kind, total(ns) AS ns FROM held
WHERE NOT EXISTS (SELECT 1 FROM meta WHERE (key = 'skewed' AND value) OR (key = 'recorded_tasks' AND value = 'some'))
GROUP BY kind;

-- A class has the colour of the kind of holder that it mostly is.
--: rows
--: head "class_kinds"
SELECT class, kind, max(ns) AS ns FROM held GROUP BY class;
