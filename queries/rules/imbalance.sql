-- Do tasks take turns on one CPU while another is idle? If none is, there are too few CPUs, which is starvation.
--
-- Needs:  shared_waits, from rules/starvation
--
-- Idle time counts from 500 us on, which is what the scheduler takes a migration to cost. A trace does not tell on
-- which CPUs a task may run, so the sentence says whether it was ever seen on the idle one.

--: setup
INSERT INTO phrases VALUES
  ('imbalance', '{who} waited {amount} behind {hog} on CPU {cpu} while CPU {idle} was idle. {hint}{others}'),
  ('ran there', 'It has run there too, so look at the load balancer, or for a change of affinity.'),
  ('never ran there', 'It never ran there, so look at its affinity and cpuset.'),
  ('crowd', '{who} waited {amount} for its turn while no CPU was seen idle, at worst behind {hog} on CPU {cpu}.' ||
    '{others}'),
  ('crowd', '{who} waited {amount} for its turn while no CPU was seen idle, at worst on CPU {cpu}.{others}'),
  ('passed over', '{who} was runnable for {amount} while its own CPU {cpu} was idle. ' ||
    'Throttling would explain that, or in a guest the host.{others}'),
  ('moved unseen', '{who} was runnable for {amount} while CPU {cpu}, where it then ran, was idle. ' ||
    'It was throttled or queued on another CPU; the event sched_migrate_task would tell which.{others}');

-- To take turns is what a busy machine does. It is a fault once it takes a quarter of the window, or a whole second.
CREATE TEMP VIEW many_turns AS SELECT min(span_ns / 4, 1000000000) AS ns FROM scope;

CREATE TEMP TABLE idle_times AS
SELECT cpu, time_ns AS start_ns, time_ns + duration_ns AS end_ns
FROM (SELECT 1 FROM shared_waits LIMIT 1), scope CROSS JOIN timeline_facts
WHERE duration_ns >= 500000 AND source = (SELECT id FROM sources WHERE class = 'idle')
  AND time_ns < to_ns AND time_ns + duration_ns > from_ns;

-- By end_ns, some CPU has been idle for idle_ns in all. The last of that time is unbroken since the row's start.
CREATE TEMP TABLE idle_sums (start_ns INTEGER PRIMARY KEY, end_ns INTEGER, idle_ns INTEGER);
INSERT INTO idle_sums
SELECT start_ns, end_ns, sum(end_ns - start_ns) OVER (ORDER BY start_ns)
FROM (
  SELECT max(start_ns, coalesce(max(end_ns) OVER earlier, 0)) AS start_ns, end_ns FROM idle_times
  WINDOW earlier AS (ORDER BY start_ns, end_ns ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING))
WHERE end_ns > start_ns;

CREATE TEMP TABLE turns AS
SELECT task, cpu, start_ns, end_ns, tasks_ns, hog, hog_comm,
  coalesce((SELECT idle_ns - max(i.end_ns - w.end_ns, 0) FROM idle_sums AS i
    WHERE i.start_ns <= w.end_ns ORDER BY i.start_ns DESC), 0)
  - coalesce((SELECT idle_ns - max(i.end_ns - w.start_ns, 0) FROM idle_sums AS i
    WHERE i.start_ns <= w.start_ns ORDER BY i.start_ns DESC), 0) - w.idle_ns > ns / 2 AS is_beside_idle
FROM shared_waits AS w;

INSERT INTO checks (kind, subject, needs, total_ns)
VALUES ('imbalance', 'waits for a turn beside an idle CPU', 'sched', (SELECT ns FROM many_turns));

INSERT INTO symptoms (root, cause, culprit, task, cpu, start_ns, end_ns, cost_ns)
SELECT 'turns', hog_comm, hog, task, cpu, start_ns, end_ns, tasks_ns FROM turns WHERE is_beside_idle;

--: include diagnose/weigh

--: setup
INSERT INTO suspects
WITH idlest AS (
  SELECT i.cpu AS idle_cpu FROM verdicts AS v CROSS JOIN idle_times AS i
  WHERE i.cpu <> v.cpu AND i.start_ns < v.end_ns AND i.end_ns > v.start_ns
  GROUP BY i.cpu ORDER BY sum(min(i.end_ns, v.end_ns) - max(i.start_ns, v.start_ns)) DESC, i.cpu LIMIT 1
)
SELECT kind, root, cause, task, cpu, start_ns, end_ns, cost_ns,
  phrase('imbalance', 'who', who, 'amount', amount, 'cpu', cpu, 'idle', idle_cpu, 'others', others,
    'hog', coalesce((SELECT words FROM task_words WHERE id = culprit), 'others'),
    'hint', phrase(iif(EXISTS (SELECT 1 FROM timeline_facts AS f WHERE f.task = v.task AND f.cpu = idle_cpu),
      'ran there', 'never ran there'))),
  'top --per-cpu ' || time_option
FROM verdicts AS v, idlest;

INSERT INTO checks (kind, subject, needs, total_ns)
VALUES ('starvation', 'waits for a turn with no CPU free', 'sched', (SELECT ns FROM many_turns));

INSERT INTO symptoms (root, cause, culprit, task, cpu, start_ns, end_ns, cost_ns)
SELECT 'turns', hog_comm, hog, task, cpu, start_ns, end_ns, tasks_ns FROM turns WHERE NOT is_beside_idle;

--: include diagnose/weigh

--: setup
INSERT INTO suspects
SELECT kind, root, cause, task, cpu, start_ns, end_ns, cost_ns,
  phrase('crowd', 'who', who, 'amount', amount, 'cpu', cpu, 'others', others,
    'hog', (SELECT words FROM task_words WHERE id = culprit)),
  printf('states -t %d%s', tid, window_option)
FROM verdicts, scope;

-- No CPU takes a tick's length to wake up, unless the machine stalls. If migrations were not recorded, a wait is laid
-- on the CPU where it ended.
INSERT INTO checks (kind, subject, needs, urgent_ns)
VALUES ('imbalance', 'waits on an idle CPU', 'sched',
  (SELECT max(tick_ns, coalesce((SELECT ns FROM machine_stalls), 0)) FROM limits));

INSERT INTO symptoms (root, cause, task, cpu, start_ns, end_ns, cost_ns)
SELECT 'passed over', 'idle', task, cpu, start_ns, end_ns, idle_ns FROM limits, long_waits
WHERE NOT is_timer AND held_by = 'idle' AND idle_ns >= tick_ns;

--: include diagnose/weigh

--: setup
INSERT INTO suspects
SELECT kind, root, cause, task, cpu, start_ns, end_ns, cost_ns,
  phrase(iif(EXISTS (SELECT 1 FROM event_types WHERE name = 'sched_migrate_task'), 'passed over', 'moved unseen'),
    'who', who, 'amount', amount, 'cpu', cpu, 'others', others),
  printf('explain -t %d --at %d.%09d', tid, start_ns / 1000000000, start_ns % 1000000000)
FROM verdicts;
