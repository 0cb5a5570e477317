-- Does an hrtimer wake its task long after it was due?
--
-- If a handler other than the timers' own held the CPU for most of that time, it is for rules/long-handler.
-- On a machine that stalls, late timers are one more sign of that.

--: setup
INSERT INTO checks (kind, subject, needs, once_ns, urgent_ns, adds_up, holds_cpu)
VALUES ('late-timer', 'timers that woke a task late', 'sched,hrtimer',
  (SELECT noticeable_ns FROM limits), (SELECT urgent_ns FROM limits), 1, 1);

INSERT INTO phrases VALUES
  ('late-timer', 'The timer of {who} was late by {amount}, {when} {holder} held CPU {cpu}.{why}{others}'),
  ('late from idle', 'The timer of {who} was late by {amount}, {when} CPU {cpu} was idle: a deep sleep state, ' ||
    'firmware or the host held it up.{others}'),
  ('late-timer', 'The timer of {who} was late by {amount} on CPU {cpu}.{why}{others}'),
  ('late in stalls', ' Several handlers have long runs too, so suspect the machine: its host, or its firmware.'),
  ('timerlat', 'timerlat''s timer on CPU {cpu} was late by {amount}.');

INSERT INTO symptoms (root, cause, culprit, task, cpu, start_ns, end_ns)
SELECT iif(EXISTS (SELECT 1 FROM machine_stalls), 'stalls', 'late timers'),
  CASE most_ns WHEN idle_ns THEN 'idle' WHEN hog_ns THEN comm WHEN handler_ns THEN h.name END,
  CASE most_ns WHEN idle_ns THEN NULL WHEN hog_ns THEN -hog WHEN handler_ns THEN handler END,
  task, cpu, start_ns, end_ns
FROM (SELECT *, max(idle_ns, hog_ns, handler_ns, 1) AS most_ns FROM long_waits WHERE is_timer)
LEFT JOIN handlers AS h ON h.id = handler LEFT JOIN tasks AS t ON t.id = hog
WHERE held_by <> 'interrupts' OR runs_timers OR handler_ns <= stall_ns;

--: include diagnose/weigh

--: setup
INSERT INTO suspects
SELECT kind, root, cause, task, cpu, start_ns, end_ns, cost_ns,
  phrase(iif(cause = 'idle' AND culprit IS NULL, 'late from idle', 'late-timer'), 'who', who, 'amount', amount,
    'when', iif(count > 1, 'at worst while', 'while'), 'why', iif(root = 'stalls', phrase('late in stalls'), ''),
    'cpu', cpu, 'others', others, 'holder', coalesce((SELECT words FROM source_words WHERE id = culprit),
      (SELECT words FROM task_words WHERE id = -culprit AND id <> task))),
  printf('explain -t %d --at %d.%09d', tid, start_ns / 1000000000, start_ns % 1000000000)
FROM verdicts;

-- The tracer timerlat stands in for a real-time task. Its last stage has the others in it.
INSERT INTO checks (kind, subject, once_ns, adds_up)
SELECT 'late-timer', 'samples of timerlat', urgent_ns, 0 FROM limits, classes WHERE name = 'timerlat' AND has_runs;

INSERT INTO symptoms (root, cause, cpu, start_ns, end_ns)
SELECT 'late timers', 'timerlat', cpu, max(time_ns, from_ns), min(time_ns + duration_ns, to_ns)
FROM scope, limits CROSS JOIN _span_facts
WHERE duration_ns >= urgent_ns AND (all_cpus OR cpu IN selected_cpus) AND source = (
  SELECT id FROM sources WHERE class = 'timerlat' ORDER BY name = 'user' DESC, name = 'thread' DESC);

--: include diagnose/weigh

--: setup
INSERT INTO suspects
SELECT kind, root, cause, task, cpu, start_ns, end_ns, cost_ns,
  phrase('timerlat', 'cpu', cpu, 'amount', amount),
  printf('timehist -k timerlat -C %d --min %dns%s', cpu, urgent_ns, window_option)
FROM verdicts, scope, limits;
