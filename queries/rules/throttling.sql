-- Is a runnable task held back by its cgroup's quota, by RT throttling or by the fair server?
--
-- The view _throttles has the evidence. None of them happens by chance, so one tick's length is enough.

--: setup
INSERT INTO checks (kind, subject, needs, once_ns, urgent_ns)
VALUES ('throttling', 'throttled waits', 'sched,hrtimer', (SELECT tick_ns FROM limits), (SELECT urgent_ns FROM limits));

INSERT INTO phrases VALUES
  ('throttling', '{who} was throttled for {amount} by the CPU quota of its cgroup {cgroup}.{others}'),
  ('throttling', '{who} was throttled for {amount} {how}.{others}');

INSERT INTO symptoms (root, cause, culprit, task, cpu, start_ns, end_ns)
SELECT printf('%s %s', cause, cgroup), cause, cgroup, h.task, cpu, max(time_ns, from_ns),
  min(time_ns + duration_ns, to_ns)
FROM scope, _throttles AS h
LEFT JOIN named_cgroups AS m
  ON cause = 'cgroup quota' AND m.task = h.task AND time_ns >= m.start_ns AND time_ns < m.end_ns
WHERE all_cpus OR cpu IN selected_cpus;

--: include diagnose/weigh

--: setup
INSERT INTO suspects
SELECT kind, root, cause, task, cpu, start_ns, end_ns, cost_ns,
  phrase('throttling', 'who', who, 'amount', amount, 'cgroup', culprit, 'how', phrase(cause), 'others', others),
  printf('states -t %d%s', tid, window_option)
FROM verdicts, scope;

INSERT INTO unchecked
SELECT 'throttling', 'the timers that would show it have no names; give --kallsyms or --vmlinux', 'kwork-record -k all'
WHERE EXISTS (SELECT 1 FROM sources WHERE class = 'hrtimer' AND name GLOB '0x*')
  AND NOT EXISTS (SELECT 1 FROM sources WHERE class = 'hrtimer' AND name NOT GLOB '0x*');
