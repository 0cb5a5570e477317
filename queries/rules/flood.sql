-- Does a storm of interrupts, or a flood of softirqs, take a large part of a CPU for a while?
--
-- A burst is a time in which they hold 30% of a CPU, which is several times what a busy network card or a slow
-- guest's tick takes. Its cause is whatever holds most. One that is mostly a single run is for rules/long-handler.

--: setup
INSERT INTO checks (kind, subject, needs, holds_cpu)
VALUES ('interrupts', 'bursts that take 30% of a CPU', 'irq,softirq', 1);

INSERT INTO phrases VALUES
  ('flood', 'A flood of {handler} held CPU {cpu} for {amount}. In all, {who} lost at least {lost} to it.'),
  ('flood', 'A flood of {handler} held CPU {cpu} for {amount}.');

-- Ticks cut a long softirq into many holds, so the runs are asked too. The first may begin before the window.
CREATE INDEX temp.long_runs_by_start ON long_runs (source, cpu, time_ns);
CREATE TEMP TABLE bursts AS
SELECT b.* FROM limits CROSS JOIN _interrupt_bursts(30, tick_ns) AS b
WHERE source_ns >= tick_ns AND longest_ns < source_ns / 2 AND NOT EXISTS (
  SELECT 1 FROM long_runs AS r
  WHERE r.source = b.source AND r.cpu = b.cpu AND time_ns < b.end_ns
    AND time_ns >= coalesce((
      SELECT max(time_ns) FROM long_runs WHERE source = b.source AND cpu = b.cpu AND time_ns <= b.start_ns), b.start_ns)
    AND min(self_ns, min(time_ns + duration_ns, b.end_ns) - max(time_ns, b.start_ns)) >= source_ns / 2);

-- The victim is the task that loses most to that source on that CPU, whether it is interrupted or waits.
CREATE TEMP TABLE flood_victims AS
WITH takings(source, cpu, task, ns) AS (
  SELECT source, cpu, task, total_ns FROM timeline_totals WHERE tag > 0
  UNION ALL
  SELECT handler, cpu, task, handler_ns FROM long_waits
)
SELECT source, cpu, task, max(ns) AS lost_ns
FROM (
  SELECT source, cpu, task, sum(ns) AS ns FROM takings JOIN sufferers USING (task)
  WHERE NOT is_housekeeping AND (source, cpu) IN (SELECT source, cpu FROM bursts) GROUP BY source, cpu, task)
WHERE ns >= (SELECT tick_ns FROM limits) GROUP BY source, cpu;

INSERT INTO symptoms (root, cause, culprit, task, cpu, start_ns, end_ns, cost_ns)
SELECT root, name, source, task, cpu, start_ns, end_ns, source_ns
FROM bursts JOIN handlers ON id = source LEFT JOIN flood_victims USING (source, cpu);

--: include diagnose/weigh

--: setup
INSERT INTO suspects
SELECT kind, root, cause, task, cpu, start_ns, end_ns, cost_ns,
  phrase('flood', 'handler', (SELECT words FROM source_words WHERE id = culprit), 'cpu', cpu, 'amount', amount,
    'who', who,
    'lost', (SELECT format_duration(lost_ns) FROM flood_victims AS f WHERE f.source = culprit AND f.cpu = v.cpu)),
  printf('report -k all -C %d %s', cpu, time_option)
FROM verdicts AS v;
