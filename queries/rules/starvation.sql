-- Does one task keep another off the CPU?
--
-- A hog has half of a wait, and is more urgent or takes no turns. Tasks that take turns are left in the table
-- shared_waits for rules/imbalance. A real-time task waits for more urgent ones by design, so it has the ordinary
-- limit there. It should never wait for a less urgent one.

--: setup
INSERT INTO checks (kind, subject, needs) VALUES ('starvation', 'waits behind one task', 'sched');

INSERT INTO phrases VALUES
  ('starvation', '{who} was kept off CPU {cpu} for {amount} by {hog}, of the cgroup {cgroup}.{hint}{others}'),
  ('starvation', '{who} was kept off CPU {cpu} for {amount} by {hog}.{hint}{others}'),
  ('no fair turn', ' No fair turn is that long, so look at the weights and quotas of their cgroups.'),
  ('not preempted', '{who} waited {amount} for less urgent tasks to give up a CPU, at worst for {hog} on CPU {cpu}. ' ||
    'Preemption or interrupts were off.{others}');

CREATE TEMP TABLE task_waits AS
SELECT w.*, comm AS hog_comm,
  CASE WHEN prio < 100 AND hog_prio > prio AND hog_ns < noticeable_ns
      AND NOT EXISTS (SELECT 1 FROM priorities AS p WHERE p.task = hog AND p.prio <= w.prio) THEN 'not preempted'
    WHEN hog_ns >= tasks_ns / 2 AND (hog_prio < prio OR hog_ns >= noticeable_ns) THEN 'hog' ELSE 'shared' END AS sort
FROM limits, long_waits AS w LEFT JOIN tasks AS t ON t.id = hog WHERE NOT is_timer AND tasks_ns > ns / 2;

CREATE TEMP VIEW shared_waits AS SELECT * FROM task_waits WHERE sort = 'shared';

-- The threads of a pool have one name, and are one hog.
INSERT INTO symptoms (root, cause, culprit, task, cpu, start_ns, end_ns, cost_ns)
SELECT coalesce(hog_comm, hog), hog_comm, rowid, task, cpu, start_ns, end_ns, hog_ns
FROM task_waits WHERE sort = 'hog';

--: include diagnose/weigh

--: setup
-- The thread of an irq does the work of its handler.
INSERT INTO suspects
SELECT iif(cause GLOB 'irq/[0-9]*' OR cause GLOB 'ksoftirqd/*', 'interrupts', kind), 'task ' || hog, cause,
  v.task, v.cpu, v.start_ns, v.end_ns, cost_ns,
  phrase('starvation', 'who', who, 'cpu', v.cpu, 'amount', amount, 'others', others,
    'hog', phrase('task', 'comm', coalesce(cause, 'a task'), 'tid', (SELECT tid FROM tasks WHERE id = hog),
      'prio', format_priority(nullif(hog_prio, 120))),
    'hint', iif(hog_prio >= max(prio, 100), phrase('no fair turn'), ''),
    'cgroup', (
      SELECT cgroup FROM named_cgroups AS m WHERE m.task = hog AND m.start_ns < v.end_ns AND m.end_ns >= v.end_ns)),
  printf('explain -t %d --at %d.%09d', tid, v.start_ns / 1000000000, v.start_ns % 1000000000)
FROM verdicts AS v CROSS JOIN task_waits AS w ON w.rowid = culprit;

-- Whatever runs for long meets some slow interrupts, and a hog has no deadline to miss by them.
DELETE FROM suspects AS s
WHERE kind = 'interrupts' AND EXISTS (
  SELECT 1 FROM suspects AS other, limits
  WHERE other.root = 'task ' || s.task AND other.cost_ns >= max(s.cost_ns, noticeable_ns));

INSERT INTO checks (kind, subject, needs, urgent_ns)
VALUES ('starvation', 'real-time waits behind a less urgent task', 'sched', (SELECT urgent_ns FROM limits));

INSERT INTO symptoms (root, cause, culprit, task, cpu, start_ns, end_ns, cost_ns)
SELECT iif(hog_ns <= (SELECT ns FROM machine_stalls), 'stalls', sort), hog_comm, hog, task, cpu, start_ns, end_ns,
  hog_ns
FROM task_waits WHERE sort = 'not preempted';

--: include diagnose/weigh

--: setup
INSERT INTO suspects
SELECT kind, root, cause, task, cpu, start_ns, end_ns, cost_ns,
  phrase('not preempted', 'who', who, 'cpu', cpu, 'amount', amount, 'others', others,
    'hog', (SELECT words FROM task_words WHERE id = culprit)),
  printf('explain -t %d --at %d.%09d', tid, start_ns / 1000000000, start_ns % 1000000000)
FROM verdicts;
