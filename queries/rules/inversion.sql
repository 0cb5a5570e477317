-- Does an urgent task wait for a lock whose holder is kept off the CPU by a task of middling priority?
--
-- The critical path of each sleep tells. A less urgent task on it must be runnable, behind tasks that are less urgent
-- than the sleeper too, for half of the sleep: one that waits for its input spends most of its sleep otherwise.
-- A sleep in a call such as read() is for input. If the call is not known, the three priorities must all differ.

--: setup
INSERT INTO checks (kind, subject, needs, once_ns, urgent_ns)
VALUES ('inversion', 'urgent sleeps behind a preempted task', 'sched',
  (SELECT tick_ns FROM limits), (SELECT urgent_ns FROM limits));

INSERT INTO phrases VALUES
  ('inversion', '{who} waited {amount} for {holder}, which the less urgent {hog} kept off CPU {cpu}.{others}');

-- A path costs as much as the time that it covers. So the likeliest sleeps come first, which are those whose waker
-- itself waited for a CPU, and the walks stop after 2,000 sleeps or four times the window.
CREATE TEMP TABLE urgent_sleeps AS
WITH sleeps AS MATERIALIZED (
  SELECT s.*, is_blocked OR c.name NOT NULL AS is_for_lock,
    (SELECT prio FROM priorities AS p WHERE p.task = s.task AND until_ns > end_ns ORDER BY until_ns) AS prio
  FROM long_sleeps AS s CROSS JOIN sufferers USING (task)
  LEFT JOIN sources AS c ON c.id = syscall AND c.name NOT GLOB 'syscall_[0-9]*'
  WHERE cause_task NOT NULL AND device IS NULL AND (is_blocked OR NOT is_housekeeping)
    AND (is_blocked OR c.name IS NULL OR c.name REGEXP '^(futex|flock|fcntl|sem(timed)?op)')
    AND task IN (SELECT task FROM best_priorities WHERE best_prio < 120)
), judged AS (
  SELECT *, (
    SELECT total(min(w.end_ns, s.end_ns) - max(w.start_ns, s.start_ns)) FROM all_long_waits AS w
    WHERE w.task = cause_task AND w.end_ns > s.start_ns AND w.end_ns <= s.end_ns AND NOT is_timer
  ) >= (end_ns - start_ns) / 2 AS is_likely
  FROM sleeps AS s WHERE prio < 120
)
SELECT task, prio, is_for_lock, is_likely, start_ns, end_ns,
  row_number() OVER queue <= 2000 AND total(end_ns - start_ns) OVER queue <= 4.0 * span_ns AS is_walked
FROM scope, judged WINDOW queue AS (ORDER BY is_likely DESC, end_ns - start_ns DESC, id);

-- The root is that of rules/starvation, where the threads of a pool are one hog.
INSERT INTO symptoms (root, cause, culprit, task, awaited, cpu, start_ns, end_ns)
WITH blocks AS (
  SELECT s.rowid AS sleep, s.task, s.start_ns, s.end_ns, c.task AS holder, c.holder AS hog, c.cpu, sum(c.ns) AS ns
  FROM urgent_sleeps AS s CROSS JOIN critical_path(s.task, s.start_ns, s.end_ns, 2) AS c
  WHERE is_walked AND c.depth > 0 AND c.state = 2 AND c.kind = 0 AND c.prio > s.prio
    AND c.prio + (NOT is_for_lock) <= (
      SELECT prio FROM priorities AS p WHERE p.task = c.task AND until_ns > c.end_ns ORDER BY until_ns)
  GROUP BY sleep, c.task, c.holder, c.cpu
)
SELECT 'pool ' || coalesce(comm, hog), comm, hog, task, holder, cpu, start_ns, end_ns
FROM (SELECT *, max(ns) FROM blocks GROUP BY sleep HAVING sum(ns) >= (end_ns - start_ns) / 2)
CROSS JOIN tasks AS t ON t.id = hog;

--: include diagnose/weigh

--: setup
INSERT INTO suspects
SELECT kind, root, cause, task, cpu, start_ns, end_ns, cost_ns,
  phrase('inversion', 'who', who, 'cpu', cpu, 'others', others,
    'amount',
      iif(task IN (SELECT task FROM urgent_sleeps WHERE is_likely AND NOT is_walked), 'at least ', '') || amount,
    'holder', (SELECT words FROM spell_words WHERE task = awaited AND until_ns > end_ns ORDER BY until_ns),
    'hog', (SELECT words FROM spell_words WHERE task = culprit AND until_ns > start_ns ORDER BY until_ns)),
  printf('critical-path -t %d %s', tid, time_option)
FROM verdicts;
