-- Does one task keep another off the CPU?
--
-- A hog has half of a wait, and is more urgent or takes no turns. Tasks that take turns are left in the table
-- shared_waits for rules/imbalance. A real-time task waits for more urgent ones by design, so it has the ordinary
-- limit there. It should never wait for a less urgent one. Fair tasks take turns unless their nice values are five
-- apart, which gives one three times the other's share.

--: setup
INSERT INTO checks (kind, subject, needs) VALUES ('starvation', 'waits behind one task', 'sched');

INSERT INTO phrases VALUES
  ('starvation', '{who} was kept off CPU {cpu} for {amount} by {hog}, of the cgroup {cgroup}.{hint}{others}'),
  ('starvation', '{who} was kept off CPU {cpu} for {amount} by {hog}.{hint}{others}'),
  ('unseen hog', '{who} waited {amount} for a CPU. The trace does not show who had it.{others}'),
  ('fair hog', ' No fair turn is that long: suspect their cgroups'' weights and quotas, kernel code that ' ||
    'cannot be preempted, or a machine that stalls.'),
  ('lesser hog', ' A less urgent task can do that only through RT throttling or the fair server, or with ' ||
    'preemption off.'),
  ('not preempted', '{who} waited {amount} for less urgent tasks to give up a CPU, at worst for {hog} on CPU {cpu}. ' ||
    'Preemption or interrupts were off.{others}');

CREATE TEMP TABLE task_waits AS
SELECT w.*, comm AS hog_comm,
  CASE WHEN prio < 100 AND hog_prio > prio AND best_prio > prio AND hog_ns < noticeable_ns THEN 'not preempted'
    WHEN hog_ns < tasks_ns / 2 OR hog IS NULL THEN 'shared'
    WHEN hog_prio < prio AND (hog_prio < 100 OR hog_prio <= prio - 5) THEN 'urgent hog'
    WHEN hog_ns < noticeable_ns THEN 'shared'
    WHEN best_prio < max(prio, 100) THEN 'urgent hog'
    WHEN prio < 100 THEN iif(hog_prio > prio, 'lesser hog', 'urgent hog')
    ELSE 'fair hog' END AS sort
FROM limits, long_waits AS w LEFT JOIN tasks AS t ON t.id = hog LEFT JOIN best_priorities AS b ON b.task = hog
WHERE NOT is_timer AND held_by = 'tasks';

CREATE TEMP VIEW shared_waits AS SELECT * FROM task_waits WHERE sort = 'shared';

-- The threads of a pool have one name, and are one hog. Turns that are too long are one fault, whoever takes them.
INSERT INTO symptoms (root, cause, culprit, task, cpu, start_ns, end_ns, cost_ns)
SELECT iif(sort = 'fair hog', 'turns', 'pool ' || coalesce(hog_comm, hog)), hog_comm, rowid, task, cpu, start_ns,
  end_ns, hog_ns
FROM task_waits WHERE sort GLOB '* hog';

--: include diagnose/weigh

--: setup
-- The thread of an irq does the work of its handler.
INSERT INTO suspects
SELECT iif(cause GLOB 'irq/[0-9]*' OR cause GLOB 'ksoftirqd/*', 'interrupts', kind),
  root, cause, v.task, v.cpu, v.start_ns, v.end_ns, cost_ns,
  phrase('starvation', 'who', who, 'cpu', v.cpu, 'amount', amount, 'others', others,
    'hog', phrase('task', 'comm', coalesce(cause, 'a task'), 'tid', (SELECT tid FROM tasks WHERE id = hog),
      'prio', format_priority(nullif(hog_prio, 120))),
    'hint', iif(sort = 'urgent hog', '', phrase(sort)),
    'cgroup', (
      SELECT cgroup FROM named_cgroups AS m WHERE m.task = hog AND m.start_ns < v.end_ns AND m.end_ns >= v.end_ns)),
  printf('explain -t %d --at %d.%09d', tid, v.start_ns / 1000000000, v.start_ns % 1000000000)
FROM verdicts AS v CROSS JOIN task_waits AS w ON w.rowid = culprit;

INSERT INTO checks (kind, subject, needs, urgent_ns)
VALUES ('starvation', 'real-time waits behind a less urgent task', 'sched', (SELECT urgent_ns FROM limits));

INSERT INTO symptoms (root, cause, culprit, task, cpu, start_ns, end_ns, cost_ns)
SELECT iif(hog_ns <= (SELECT ns FROM machine_stalls), 'stalls', sort), hog_comm, hog, task, cpu, start_ns, end_ns,
  hog_ns
FROM task_waits WHERE sort = 'not preempted' AND task NOT IN hogs;

--: include diagnose/weigh

--: setup
INSERT INTO suspects
SELECT kind, root, cause, task, cpu, start_ns, end_ns, cost_ns,
  phrase('not preempted', 'who', who, 'cpu', cpu, 'amount', amount, 'others', others,
    'hog', (SELECT words FROM task_words WHERE id = culprit)),
  printf('explain -t %d --at %d.%09d', tid, start_ns / 1000000000, start_ns % 1000000000)
FROM verdicts;

-- A recording of some tasks shows their waits, but not who had the CPU.
INSERT INTO checks (kind, subject, needs)
SELECT 'starvation', 'waits behind what was not recorded', 'sched' FROM meta
WHERE key = 'recorded_tasks' AND value = 'some';

INSERT INTO symptoms (root, task, cpu, start_ns, end_ns)
SELECT 'unseen hog', task, cpu, start_ns, end_ns FROM meta, long_waits
WHERE key = 'recorded_tasks' AND value = 'some' AND NOT is_timer AND held_by = 'unknown';

--: include diagnose/weigh

--: setup
INSERT INTO suspects
SELECT kind, root, cause, task, cpu, start_ns, end_ns, cost_ns,
  phrase('unseen hog', 'who', who, 'amount', amount, 'others', others), printf('states -t %d%s', tid, window_option)
FROM verdicts, scope;
