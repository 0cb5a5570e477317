-- Does one interrupt handler or softirq run for so long that it holds a task up, or loses ticks?

--: setup
INSERT INTO phrases VALUES
  ('long handler', 'Long runs of {handler} interrupted {who} on CPU {cpu} for {amount}.{others}'),
  ('long handler', 'Long runs of {handler} held CPU {cpu} for {amount}.'),
  ('one long handler', 'One run of {handler} interrupted {who} on CPU {cpu} for {amount}.{others}'),
  ('one long handler', 'One run of {handler} held CPU {cpu} for {amount}.'),
  ('behind handler', '{who} waited {amount} behind {handler} on CPU {cpu}.{others}'),
  ('stalls', '{who} lost {amount} to slow interrupts, at worst to {handler} on CPU {cpu}. {why}{others}'),
  ('stalls', 'Slow interrupts held CPU {cpu} for {amount}, at worst {handler}. {why}'),
  ('why stalls', 'Several handlers have such runs, so suspect the machine: its host, or its firmware.');

-- A hog or housekeeping that is interrupted loses nothing of note, but the CPU does.
CREATE TEMP TABLE handler_delays AS
SELECT 1 AS is_run, self_ns <= stall_ns AS is_stall, root, name, source,
  (SELECT task FROM sufferers AS s WHERE s.task = r.task AND NOT is_housekeeping AND s.task NOT IN hogs) AS task,
  cpu, max(time_ns, from_ns) AS start_ns, min(time_ns + duration_ns, to_ns) AS end_ns,
  self_ns - max(from_ns - time_ns, 0) - max(time_ns + duration_ns - to_ns, 0) AS cost_ns
FROM scope, limits CROSS JOIN long_runs AS r CROSS JOIN handlers ON id = source
WHERE cost_ns >= urgent_ns AND (all_cpus OR cpu IN selected_cpus)
UNION ALL
SELECT 0, handler_ns <= stall_ns, root, name, handler, task, cpu, start_ns, end_ns, handler_ns
FROM long_waits JOIN handlers ON id = handler
WHERE held_by = 'interrupts' AND handler_ns >= (SELECT iif(task IN hogs, noticeable_ns, urgent_ns) FROM limits);

INSERT INTO checks (kind, subject, needs, urgent_ns)
VALUES ('interrupts', 'waits behind a handler', 'sched,irq,softirq', (SELECT urgent_ns FROM limits));

INSERT INTO symptoms (root, cause, culprit, task, cpu, start_ns, end_ns, cost_ns)
SELECT root, name, source, task, cpu, start_ns, end_ns, cost_ns FROM handler_delays WHERE NOT is_run AND NOT is_stall;

--: include diagnose/weigh

--: setup
INSERT INTO suspects
SELECT kind, root, cause, task, cpu, start_ns, end_ns, cost_ns,
  phrase('behind handler', 'handler', (SELECT words FROM source_words WHERE id = culprit), 'who', who, 'cpu', cpu,
    'amount', amount, 'others', others),
  printf('explain -t %d --at %d.%09d', tid, start_ns / 1000000000, start_ns % 1000000000)
FROM verdicts;

INSERT INTO checks (kind, subject, needs, once_ns, urgent_ns, adds_up, holds_cpu)
VALUES ('interrupts', 'single runs of a handler', 'irq,softirq',
  (SELECT tick_ns FROM limits), (SELECT urgent_ns FROM limits), 0, 1);

INSERT INTO symptoms (root, cause, culprit, task, cpu, start_ns, end_ns, cost_ns)
SELECT root, name, source, task, cpu, start_ns, end_ns, cost_ns FROM handler_delays WHERE is_run AND NOT is_stall;

--: include diagnose/weigh

--: setup
INSERT INTO suspects
SELECT kind, root, cause, task, cpu, start_ns, end_ns, cost_ns,
  phrase(iif(count = 1, 'one long handler', 'long handler'), 'who', who, 'cpu', cpu, 'amount', amount,
    'handler', (SELECT words FROM source_words WHERE id = culprit), 'others', others),
  printf('timehist -k all --with-task -C %d %s', cpu, time_option)
FROM verdicts;

-- No one handler is at fault in a stall, so it matters only as much as any other delay of that length.
INSERT INTO checks (kind, subject, urgent_ns, adds_up, holds_cpu)
SELECT 'interrupts', 'stalls that hit handlers of any kind', urgent_ns, 0, 1 FROM limits, machine_stalls;

INSERT INTO symptoms (root, cause, culprit, task, cpu, start_ns, end_ns, cost_ns)
SELECT 'stalls', name, source, task, cpu, start_ns, end_ns, cost_ns FROM handler_delays WHERE is_stall;

--: include diagnose/weigh

--: setup
INSERT INTO suspects
SELECT kind, root, cause, task, cpu, start_ns, end_ns, cost_ns,
  phrase('stalls', 'who', who, 'cpu', cpu, 'amount', amount, 'why', phrase('why stalls'), 'others', others,
    'handler', (SELECT words FROM source_words WHERE id = culprit)),
  printf('timehist -k all --with-task -C %d --time %s,%s', cpu,
    format_time(max(start_ns - 1000000, 0)), format_time(end_ns + 1000000))
FROM verdicts;
