-- What did the counters count: in all, by task, CPU or symbol, by interval, or in each sample?
--
-- Needs:   Samples of hardware or software counters, from perf.
-- Columns: event, total, readings, running_percent, scaled, ratio, metric. With --by, percent and one of: cpu; tid,
--          pid and comm; symbol and module. With --interval, start_ns. With --samples: time_ns, cpu, tid, pid, comm,
--          ip, symbol, module, and a column for each counter.
--
-- In counter_totals, `source` is the event. By `tag`, total_ns is 0 the count, 1 its estimate had
-- the counter run all the time, 2 the time enabled, 3 the time running.

--: summary Totals of hardware and software counters, with IPC and miss rates
--: example --by task -e cycles,instructions perf.data
--: order 130
--: driver counters
--: option --by task|cpu|symbol "totals for each of these"
--: option --interval SECONDS seconds "totals for each interval of this length"
--: option --samples "one row for each sample, with a column for each counter"
--: option -T --top ROWS count "with --by, only this many tasks, CPUs or symbols"
--: takes event name pid tid
--: [interval] needs clock
--: [samples] sort time _place
--: [!samples] sort total _weight DESC
--: [!samples] sort name _name
--: [by_task] sort tid tid
--: [by_cpu] sort cpu cpu
--: [interval] sort time start_ns

--: error
SELECT 'the trace has no counter samples; `events` counts its tracepoints. Record some with: '
  || 'kwork-record -e ''{cycles,instructions}:S'''
WHERE NOT EXISTS (SELECT 1 FROM counter_types);

--: error
SELECT printf('no counter matches -e %s; the trace has %s', p.value,
  (SELECT group_concat(event, ', ') FROM counter_types))
FROM json_each(:event) AS p
WHERE NOT EXISTS (SELECT 1 FROM counter_types WHERE event GLOB p.value OR name GLOB p.value);

--: setup
CREATE TEMP TABLE chosen_counters AS
SELECT * FROM counter_types AS c
WHERE :event IS NULL OR EXISTS (SELECT 1 FROM json_each(:event) AS p WHERE c.event GLOB p.value OR c.name GLOB p.value);

CREATE TEMP TABLE chosen_tasks AS
SELECT id FROM tasks
WHERE name_matches(comm, tid) AND task_matches(pid, tid);

--: [!samples !interval !by_symbol] setup
CREATE TEMP TABLE sums AS
SELECT CASE :by WHEN 'task' THEN task WHEN 'cpu' THEN cpu END AS key, source AS counter,
  sum(count) FILTER (WHERE tag = 0) AS readings, sum(total_ns) FILTER (WHERE tag = 0) AS total,
  sum(total_ns) FILTER (WHERE tag = 1) AS estimate,
  sum(total_ns) FILTER (WHERE tag = 2) AS enabled_ns, sum(total_ns) FILTER (WHERE tag = 3) AS running_ns
FROM counter_totals
WHERE count AND ((:name IS NULL AND coalesce(:pid, :tid) IS NULL) OR task IN chosen_tasks)
GROUP BY 1, 2;

--: [interval] setup
CREATE TEMP TABLE sums AS
SELECT time_ns - (time_ns - origin_ns) % :interval AS key, event AS counter, count(*) AS readings,
  sum(f.value) AS total, sum(estimate) AS estimate, sum(enabled_ns) AS enabled_ns, sum(running_ns) AS running_ns
FROM (SELECT max(value, :from_ns) AS origin_ns FROM meta WHERE key = 'first_ns'), selection AS w, counter_facts AS f
WHERE time_ns BETWEEN w.from_ns AND w.to_ns AND (w.all_cpus OR cpu IN selected_cpus)
  AND ((:name IS NULL AND coalesce(:pid, :tid) IS NULL) OR task IN chosen_tasks)
GROUP BY 1, 2;

--: [by_symbol] setup
CREATE TEMP TABLE sums AS
SELECT dense_rank() OVER (ORDER BY module, symbol) AS key, * FROM (
  SELECT symbol, module, counter, count(*) AS readings, sum(value) AS total, sum(estimate) AS estimate,
    sum(enabled_ns) AS enabled_ns, sum(running_ns) AS running_ns
  FROM counters WHERE (:name IS NULL AND coalesce(:pid, :tid) IS NULL) OR task IN chosen_tasks
  GROUP BY 1, 2, 3);

--: [!samples] setup
CREATE INDEX temp.sums_by_key ON sums (key, counter);

-- A ratio's parts share a PMU and a scope. The divisor comes from the same group if it can.
CREATE TEMP TABLE ratios AS
WITH rules(dividend, divisor, metric, factor) AS (
  VALUES ('instructions', 'cycles', 'insn per cycle', 1), ('instructions', 'cpu-cycles', 'insn per cycle', 1),
    ('cache-misses', 'cache-references', '% of cache references', 100),
    ('branch-misses', 'branches', '% of branches', 100), ('branch-misses', 'branch-instructions', '% of branches', 100)
  UNION
  SELECT name, replace(name, '-misses', 's'), '% of ' || replace(name, '-misses', 's'), 100
  FROM counter_types WHERE name GLOB '*-load-misses' OR name GLOB '*-store-misses'
)
SELECT a.id AS counter, b.id AS divisor, metric, factor, min((a.leader IS NOT b.leader) * 1000000 + b.id)
FROM rules JOIN counter_types AS a ON a.name = dividend
JOIN counter_types AS b ON b.name = rules.divisor AND b.pmu IS a.pmu AND b.scope = a.scope
GROUP BY a.id;

-- A counter that ran for 99% of the time or more does not count as multiplexed.
CREATE TEMP TABLE results AS
SELECT *, iif(ratio IS NULL, NULL, label) AS metric,
  rtrim(iif(ratio IS NULL, '', printf('  # %7.2f %s', ratio, label))
    || iif(scaled IS NULL, '', printf('  (multiplexed: ran %.2f%%, scaled %,d)', running_percent, scaled))) AS remark
FROM (
  SELECT s.*, c.event, printf('%,d', s.total) AS digits,
    round(100.0 * s.total / sum(s.total) OVER (PARTITION BY s.counter), 2) AS percent,
    round(100.0 * s.running_ns / s.enabled_ns, 2) AS running_percent,
    iif(s.running_ns < 0.99 * s.enabled_ns, s.estimate, NULL) AS scaled,
    round(1.0 * factor * s.estimate / d.estimate, 4) AS ratio, r.metric AS label,
    -- Keys are ranked by the first event, which on a hybrid machine has a twin on each PMU.
    total(s.total) FILTER (WHERE c.name = (SELECT name FROM chosen_counters ORDER BY id))
      OVER (PARTITION BY s.key) AS weight
  FROM sums AS s JOIN chosen_counters AS c ON c.id = s.counter
  LEFT JOIN ratios AS r ON r.counter = s.counter
  LEFT JOIN sums AS d ON d.key IS s.key AND d.counter = r.divisor);

--: [top !by_nothing] setup
DELETE FROM results WHERE coalesce(key, -1) NOT IN (
  SELECT coalesce(key, -1) FROM results GROUP BY key ORDER BY weight DESC, key LIMIT :top);

--: [by_nothing !interval !samples] rows
--: head "               total  event\n"
--: row "{_digits:20}  {_tail}\n"
SELECT event, total, readings, running_percent, scaled, ratio, metric,
  digits AS _digits, rtrim(printf('%-24s', event) || remark) AS _tail, total AS _weight, event AS _name
FROM results ORDER BY /*sort*/ counter /*end*/, counter;

--: [by_cpu] rows
--: head " cpu                total    share  event\n"
--: row "{cpu:4} {_digits:20} {percent:7f2}%  {_tail}\n"
SELECT key AS cpu, event, total, percent, readings, running_percent, scaled, ratio, metric,
  digits AS _digits, rtrim(printf('%-24s', event) || remark) AS _tail, weight AS _weight, event AS _name
FROM results ORDER BY /*sort*/ cpu /*end*/, key, counter;

--: [by_task] rows
--: head "task                 tid                total    share  event\n"
--: row "{_name:-16} {tid:7} {_digits:20} {percent:7f2}%  {_tail}\n"
SELECT tid, pid, comm, event, total, percent, readings, running_percent, scaled, ratio, metric,
  digits AS _digits, rtrim(printf('%-24s', event) || remark) AS _tail, weight AS _weight,
  coalesce(comm, '[unknown]') AS _name
FROM results LEFT JOIN tasks AS t ON t.id = key
ORDER BY /*sort*/ _weight DESC /*end*/, tid, key, counter;

--: [by_symbol] rows
--: head "               total    share  event                     symbol\n"
--: row "{_digits:20} {percent:7f2}%  {event:-24}  {_name} ({_module}){_remark}\n"
SELECT symbol, module, event, total, percent, readings, running_percent, scaled, ratio, metric,
  digits AS _digits, remark AS _remark, weight AS _weight,
  coalesce(symbol, '[unknown]') AS _name, coalesce(module, '[unknown]') AS _module
FROM results ORDER BY /*sort*/ _weight DESC /*end*/, key, counter;

--: [interval] rows
--: head "          start                total  event\n"
--: row "{start_ns:15s} {_digits:20}  {_tail}\n"
SELECT key AS start_ns, event, total, readings, running_percent, scaled, ratio, metric,
  digits AS _digits, rtrim(printf('%-24s', event) || remark) AS _tail, weight AS _weight, event AS _name
FROM results ORDER BY /*sort*/ start_ns /*end*/, key, counter;

--: [samples] rows
-- kwork-analyze puts a column for each chosen counter at the mark, from counter_facts.
SELECT time_ns, cpu, tid, pid, comm, iif(ip IS NULL, NULL, printf('0x%llx', ip)) AS ip, symbol, module /*counts*/,
  id AS _place
FROM samples
WHERE ((:name IS NULL AND coalesce(:pid, :tid) IS NULL) OR task IN chosen_tasks)
  AND (:event IS NULL OR EXISTS (SELECT 1 FROM counter_facts
    WHERE id BETWEEN first_count AND last_count AND event IN (SELECT id FROM chosen_counters)))
ORDER BY /*sort*/ _place /*end*/, _place;

--: warning
SELECT printf('%s was multiplexed: it ran for %.2f%% of the time, so its counts are too low%s', event,
  100.0 * running_ns / enabled_ns, iif(:samples, '', '; `scaled` is an estimate of the whole'))
FROM (
  SELECT source, total(total_ns) FILTER (WHERE tag = 2) AS enabled_ns,
    total(total_ns) FILTER (WHERE tag = 3) AS running_ns
  FROM counter_totals GROUP BY source
) JOIN chosen_counters ON id = source WHERE running_ns < 0.99 * enabled_ns ORDER BY id;

--: [by_symbol] include parts/frame-notes
--: [samples] include parts/frame-notes
--: include parts/task-notes
