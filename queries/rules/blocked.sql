-- Is a task stuck in an uninterruptible sleep that no other rule explains?
--
-- Before Linux 4.14 idle kernel threads seem to sleep that way too. So housekeeping is left out, and unless the kernel
-- is known to be well past that, so is any sleep outside a syscall.

--: setup
INSERT INTO checks (kind, subject, needs, once_ns, adds_up)
VALUES ('blocked', 'uninterruptible sleeps', 'sched', (SELECT stuck_ns FROM limits), 0);

INSERT INTO phrases VALUES
  ('blocked', '{who} was in an uninterruptible sleep for {amount}, at {site}.{others}'),
  ('blocked', '{who} was in an uninterruptible sleep for {amount}, in {syscall}.{others}'),
  ('blocked', '{who} was in an uninterruptible sleep for {amount}.{others}');

INSERT INTO symptoms (root, culprit, task, awaited, start_ns, end_ns)
SELECT 'blocked', id, task, cause_task, start_ns, end_ns FROM long_sleeps JOIN sufferers USING (task)
WHERE is_blocked AND NOT is_housekeeping
  AND (syscall NOT NULL OR (SELECT CAST(value AS INTEGER) >= 5 FROM meta WHERE key = 'kernel'));

--: include diagnose/weigh

--: setup
INSERT INTO suspects
SELECT kind, root, coalesce(site, syscall, w.cause), task, cpu, start_ns, end_ns, cost_ns,
  phrase('blocked', 'who', who, 'amount', amount, 'site', site, 'syscall', syscall, 'others', others),
  printf('critical-path -t %d %s', tid, time_option)
FROM verdicts CROSS JOIN _absence_words AS w ON w.id = culprit;
