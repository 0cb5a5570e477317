-- When exactly did each context switch happen?
--
-- Needs:   sched:sched_switch.
-- Columns: time_ns, cpu, prev_tid, prev_comm, prev_state, next_tid, next_comm, prev_prio, next_prio. A filter keeps a
--          switch if either task matches.

--: summary Each context switch, with its exact time
--: example -n gpio-loop --csv perf.data
--: order 60
--: takes name pid tid
--: needs switches
--: sort time id
--: sort cpu cpu

--: rows
--: head "                time   cpu  from                 tid  state  to                   tid\n"
--: row "{time_ns:20s9}  {cpu:4}  {prev_comm:-16} {prev_tid:7}  {prev_state:-5}  {next_comm:-16} {next_tid:7}\n"
WITH chosen AS (SELECT id FROM tasks WHERE task_matches(pid, tid))
SELECT time_ns, cpu, prev_tid, prev_comm, prev_state, next_tid, next_comm, prev_prio, next_prio
FROM switches
WHERE (coalesce(:pid, :tid) IS NULL OR prev_task IN chosen OR next_task IN chosen)
  AND (:name IS NULL OR name_matches(prev_comm, prev_tid, next_comm, next_tid))
ORDER BY /*sort*/ id /*end*/, id;

--: include parts/task-notes
