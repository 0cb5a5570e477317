-- Declares chosen_totals, the sums of the runs and spans that pass -k, -n, -t and -p.
--
-- It has the columns of run_totals, where `tag` is 1 for a handled irq and a negative errno for a span that failed.
-- With :splits_tasks, run_totals has the task in its key. It never has a cgroup or a lock's holder, so for those
-- :sums_facts asks for new sums. They have `cgroup` too, and with --by holder their `task` is the holder.

--: [splits_tasks] error
SELECT 'a summary does not tell the tasks of kernel work. Record without -b, or leave out --by, -t and -p'
FROM meta WHERE key = 'format' AND value = 'summary';

--: [!sums_facts] setup
CREATE TEMP VIEW IF NOT EXISTS chosen_totals AS
SELECT r.*, NULL AS cgroup FROM run_totals AS r
WHERE source IN (SELECT id FROM sources WHERE class_matches(class) AND name_matches(name, num))
--: [filters_tasks] begin
  AND task IN (SELECT id FROM tasks WHERE task_matches(pid, tid))
--: end
;

--: [sums_facts] setup
CREATE TEMP TABLE IF NOT EXISTS chosen_totals AS
WITH facts(time_ns, duration_ns, cpu, source, task, self_ns, tag, holder, repeated_ns) AS NOT MATERIALIZED (
--: [shows_runs] begin
  -- Spans, which -k may have laid over this table, have no level.
  SELECT time_ns, duration_ns, cpu, source, task, self_ns, handled, NULL, NULL FROM run_facts WHERE level NOT NULL
--: [shows_both] begin
  UNION ALL
--: [shows_spans] begin
  SELECT time_ns, duration_ns, cpu, source, task, self_ns, iif(result BETWEEN -4095 AND -1, result, NULL), holder,
    repeated_ns
  FROM _span_facts
--: end
), chosen AS NOT MATERIALIZED (
  -- With --interval, one counts in the interval where it ends.
  SELECT f.*,
    iif(time_ns >= coalesce(:first_interval_ns, from_ns) AND time_ns + duration_ns <= to_ns, duration_ns, NULL)
      AS whole_ns
  FROM selection, facts AS f
  WHERE time_ns <= to_ns AND time_ns + coalesce(duration_ns, 0) >= from_ns AND (all_cpus OR cpu IN selected_cpus)
    AND source IN (SELECT id FROM sources WHERE class_matches(class) AND name_matches(name, num))
--: [filters_tasks] begin
    AND task IN (SELECT id FROM tasks WHERE task_matches(pid, tid))
--: end
)
-- With one max(), SQLite takes time_ns from the first row that has the maximum.
SELECT source, iif(:by IS 'holder', holder, c.task) AS task, cpu, tag,
--: [by=cgroup] begin
  m.cgroup,
--: [!by=cgroup] begin
  NULL AS cgroup,
--: end
  count(whole_ns) AS count, coalesce(wide_sum(whole_ns - coalesce(repeated_ns, 0)), 0) AS total_ns,
  iif(count(self_ns + whole_ns) = count(whole_ns),
    coalesce(wide_sum(self_ns) FILTER (WHERE whole_ns NOT NULL), 0), NULL) AS self_ns,
  max(whole_ns) AS max_ns, time_ns AS max_start_ns,
--: [with_summary] begin
  (SELECT min(time_ns) FROM chosen WHERE whole_ns NOT NULL) AS first_ns,
  (SELECT max(time_ns + whole_ns) FROM chosen) AS last_ns,
--: end
  count(*) - count(duration_ns) AS incomplete, count(duration_ns) - count(whole_ns) AS crossed
FROM chosen AS c
--: [by=cgroup] begin
LEFT JOIN _memberships AS m ON m.task = c.task AND time_ns >= m.start_ns AND time_ns < m.end_ns
--: end
GROUP BY 1, 2, 3, 4, 5;
