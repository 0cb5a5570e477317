-- Does a task wait long, or for much of its time, for a kernel lock or a file lock?
--
-- The class lock shows it. Without that, a sleep counts if its call chain or its syscall is one that takes a lock. A
-- futex does not, since a wait for input looks the same. If the holder's own trouble was reported, that is the root.

--: setup
INSERT INTO checks (kind, subject, needs, urgent_ns)
VALUES ('lock', 'waits for a lock', 'lock', (SELECT urgent_ns FROM limits));

INSERT INTO phrases VALUES
  ('lock', '{who} waited {amount} for the lock {lock}, which {holder} held.{others}'),
  ('lock at', '{who} waited {amount} in {lock}, for a lock that {holder} held.{others}'),
  ('lock at', '{who} waited {amount} in {lock}, for a lock.{others}'),
  ('lock', '{who} waited {amount} for the lock {lock}.{others}');

-- A lock with no symbol goes by its caller. Its readers and writers in one process are taken to want the same one.
INSERT INTO symptoms (root, cause, task, awaited, start_ns, end_ns, cost_ns, count, worst_ns)
SELECT 'lock ' || replace(replace(
    CASE WHEN name GLOB '* in *' THEN substr(name, 1, instr(name, ' ')) || coalesce(pid, '') ELSE name END,
    ':R', ''), ':W', ''),
  name, task, coalesce(holder, (
    SELECT cause_task FROM long_sleeps AS a
    WHERE a.task = f.task AND a.end_ns > f.start_ns AND a.end_ns <= f.end_ns ORDER BY a.end_ns DESC)),
  start_ns, end_ns, cost_ns, count, worst_ns
FROM stalls AS f CROSS JOIN sources AS s ON s.id = source CROSS JOIN tasks AS t ON t.id = task WHERE class = 'lock';

INSERT INTO symptoms (root, cause, culprit, task, awaited, start_ns, end_ns)
SELECT 'lock ' || name, name, 'lock at', task, cause_task, start_ns, end_ns
FROM (
  SELECT s.*, CASE WHEN w.syscall IN ('flock', 'fcntl', 'fcntl64') THEN w.syscall
    WHEN NOT (SELECT has_runs FROM classes WHERE name = 'lock')
      AND site REGEXP 'mutex_lock|rwsem_down|rt_mutex|rtlock|percpu_rwsem|^_*down' THEN site END AS name
  FROM long_sleeps AS s CROSS JOIN _absence_words AS w USING (id) WHERE cause_task NOT NULL)
WHERE name NOT NULL;

--: include diagnose/weigh

--: setup
INSERT INTO suspects
SELECT kind, root, cause, task, cpu, start_ns, end_ns, cost_ns,
  phrase(coalesce(culprit, 'lock'), 'who', who, 'amount', amount, 'lock', cause, 'others', others,
    'holder', (SELECT words FROM task_words WHERE id = awaited)),
  iif(EXISTS (SELECT 1 FROM long_sleeps AS s WHERE s.task = v.task AND s.end_ns > v.start_ns AND s.end_ns <= v.end_ns),
    printf('critical-path -t %d %s', tid, time_option), printf('report -k lock -t %d%s', tid, window_option))
FROM verdicts AS v, scope;
