-- Says what a trace lacks for the states of tasks.

--: note
SELECT 'the trace has no sched:sched_waking or sched:sched_wakeup events, so nothing tells where a sleep ends and the '
  || 'wait for a CPU begins, and both are unknown. Record them with: kwork-record -k sched'
WHERE NOT EXISTS (SELECT 1 FROM event_types WHERE name IN ('sched_waking', 'sched_wakeup'));

--: note
SELECT 'the trace has no events of irqs, so their time counts as running. '
  || 'Record them with: kwork-record -k sched,irq,vector'
WHERE NOT EXISTS (SELECT 1 FROM classes WHERE name IN ('irq', 'vector') AND has_runs);

--: note
SELECT printf('no task in the trace is called %s', (SELECT group_concat(value, ' or ') FROM json_each(:names)))
WHERE :name NOT NULL AND NOT EXISTS (SELECT 1 FROM tasks WHERE tid > 0 AND name_matches(comm, tid));

--: note
SELECT 'tid 0 stands for the idle task of every CPU, which has no states; top shows idle time'
FROM tasks WHERE coalesce(:tid, :pid) NOT NULL AND task_matches(pid, tid) GROUP BY 'all' HAVING max(tid) = 0;

--: include parts/switch-in-note
--: include parts/task-notes
