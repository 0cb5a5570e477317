-- Does a task wait long, or for much of its time, for a disk?
--
-- Flash answers in well under a millisecond, so only longer waits count. A real-time task that uses a disk must expect
-- a few of those, so its limit is a tick's length.

--: setup
INSERT INTO checks (kind, subject, needs, urgent_ns)
VALUES ('disk', 'times blocked on a disk', 'sched,block', (SELECT tick_ns FROM limits));

INSERT INTO phrases VALUES
  ('disk', '{who} was blocked for {amount} on the disk {device}.{others}'),
  ('slow requests', 'The disk {device} took {amount} over slow requests of {who}.{others}'),
  ('slow requests', 'The disk {device} took {amount} over slow requests.{others}');

INSERT INTO symptoms (root, cause, task, start_ns, end_ns)
SELECT 'disk ' || device, device, task, start_ns, end_ns FROM long_sleeps WHERE is_blocked AND device NOT NULL;

--: include diagnose/weigh

--: setup
INSERT INTO suspects
SELECT kind, root, cause, task, cpu, start_ns, end_ns, cost_ns,
  phrase('disk', 'who', who, 'amount', amount, 'device', cause, 'others', others),
  printf('states -t %d%s', tid, window_option)
FROM verdicts, scope;

-- Asynchronous I/O blocks nobody, and a trace may lack the scheduler's events. So slow requests count by themselves.
-- Time in which several of one task are in flight counts once.
INSERT INTO checks (kind, subject, needs) VALUES ('disk', 'requests slower than a tick', 'block');

INSERT INTO symptoms (root, cause, task, start_ns, end_ns, cost_ns, worst_ns)
SELECT 'disk ' || device, device, task, start_ns, end_ns,
  max(0, end_ns - max(start_ns, coalesce(max(end_ns) OVER earlier, 0))), end_ns - start_ns
FROM (
  SELECT substr(label, instr(label, ':') + 1) AS device, (SELECT id FROM tasks WHERE id = task AND tid > 0) AS task,
    max(time_ns, from_ns) AS start_ns, min(time_ns + duration_ns, to_ns) AS end_ns
  FROM scope, limits CROSS JOIN _span_facts CROSS JOIN sources AS s ON s.id = source
  WHERE duration_ns >= tick_ns AND class = 'block' AND (all_cpus OR cpu IN selected_cpus))
WHERE end_ns > start_ns
WINDOW earlier AS (
  PARTITION BY device, task ORDER BY start_ns, end_ns ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING);

--: include diagnose/weigh

--: setup
INSERT INTO suspects
SELECT kind, root, cause, task, cpu, start_ns, end_ns, cost_ns,
  phrase('slow requests', 'who', who, 'amount', amount, 'device', cause, 'others', others),
  printf('timehist -k block%s --min %dns%s', coalesce(' -t ' || tid, ''), tick_ns, window_option)
FROM verdicts, scope, limits;
