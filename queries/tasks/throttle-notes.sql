-- Says what a trace lacks to show throttling, if some wait looks like it.
--
-- Needs:  judged_waits (task, start_ns, end_ns, idle_ns), the waits that the report tells of

--: note
SELECT 'a CPU passed over a runnable task, which throttling would explain, but the timers that would show it have no '
  || 'names. Give --kallsyms with the traced boot''s /proc/kallsyms, or --vmlinux'
WHERE EXISTS (
  -- The signs are sifted first, since each that is left is compared with every wait of its task.
  SELECT 1 FROM _throttle_signs AS f CROSS JOIN judged_waits AS w ON w.task = f.task
  WHERE f.source IN (SELECT id FROM sources WHERE name GLOB '0x*')
    AND f.time_ns + f.duration_ns > (SELECT min(start_ns) FROM judged_waits)
    AND f.time_ns < (SELECT max(end_ns) FROM judged_waits)
    AND f.time_ns < w.end_ns AND f.time_ns + f.duration_ns > w.start_ns)
UNION ALL
SELECT 'a CPU idled for long beside a runnable task, which throttling would explain, but the trace lacks the timers '
  || 'that would show it. Record them with: kwork-record -k all,hrtimer'
WHERE NOT EXISTS (SELECT 1 FROM classes WHERE name = 'hrtimer' AND has_runs)
  AND EXISTS (SELECT 1 FROM judged_waits WHERE idle_ns > 10000000);
