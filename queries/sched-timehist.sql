-- How long did a task wait for each of its stays on a CPU, and how long did it stay?
--
-- Needs:   sched:sched_switch, and sched:sched_waking or sched:sched_wakeup for delays after a sleep.
-- Columns: time_ns (the end of the stay), cpu, tid, comm, wait_ns, delay_ns, run_ns, state, pid, waker_class, waker,
--          and prio with --show-prio.
--          With -S: tid, pid, comm, switches, voluntary, involuntary, migrations, run_ns, max_run_ns, delay_ns,
--          max_delay_ns, wait_ns, max_wait_ns.
--
-- As in perf, --time clips a stay at both edges.

--: summary Each stay of a task on a CPU: its wait, scheduling delay and run time
--: example -t 751 --state trace.dat
--: order 70
--: takes name pid tid
--: option -S --with-summary "one row of totals for each task instead"
--: option --state "show the state that the task leaves in"
--: option --next "show the task that follows"
--: option -w --wakeups "show what woke the task"
--: option --min DURATION duration "only rows whose delay is at least this, such as 500us"
--: option --show-prio "show the task's kernel priority"
--: option --prio PRIOS ranges "only stays at these kernel priorities, such as 0,120-129"
--: instead -n "type --next. Here -n takes a name"
--: instead -s --summary "type -S. Here -s takes sort keys"
--: instead -k "type --vmlinux FILE"
--: instead -I --idle-hist "type -t 0, which lists the stays of the idle tasks"
--: instead -M --migrations "list the moves with: kwork-analyze script -e sched_migrate_task"
--: instead -P --pre-migrations "see where a task waited before it moved with: kwork-analyze explain"
--: instead -V --cpu-visual "draw the CPUs with: kwork-analyze html -o page.html"
--: instead -g --call-graph "print each switch's call chain with: kwork-analyze script -e sched_switch"
--: instead --max-stack "print call chains with: kwork-analyze script -e sched_switch --max-stack 5"
--: instead --no-call-graph "type nothing, since this report shows no call chains"
--: needs clock switches
--: sort time _place
--: sort run run_ns DESC
--: sort wait wait_ns DESC
--: sort delay delay_ns DESC
--: [with_summary] sort switches switches DESC
--: [with_summary] sort migrations migrations DESC

--: [selects_everything !time] setup
-- These are the rows of slices. With no window and no CPUs to test for, they are read sooner.
-- An index that the user has added would undo the order that `presorted` promises.
CREATE TEMP VIEW stays AS
SELECT id, time_ns AS end_ns, cpu, prev_tid AS tid, _lookup('aliases.pid', prev_alias) AS pid,
  _lookup('aliases.comm', prev_alias) AS comm, _lookup('aliases.label', prev_alias) AS label, wait_ns, delay_ns,
  migrated, waker_source, waker_task, prev_task AS task, prev_prio AS prio, run_ns, prev_state AS state, voluntary,
  next_tid, _lookup('aliases.comm', next_alias) AS next_comm, 1 AS switched
FROM switch_facts NOT INDEXED;

--: [!selects_everything !time] setup
CREATE TEMP VIEW stays AS SELECT *, 1 AS switched FROM slices;

--: [time] setup
CREATE TEMP VIEW stays AS
SELECT id, min(end_ns, to_ns) AS end_ns, cpu, tid, pid, comm, label, wait_ns, delay_ns, migrated, waker_source,
  waker_task, task, prio,
  min(end_ns, to_ns) - max(start_ns, from_ns) AS run_ns,
  -- These tell of the switch, which may lie beyond the window.
  iif(end_ns <= to_ns, state, NULL) AS state, iif(end_ns <= to_ns, voluntary, NULL) AS voluntary,
  iif(end_ns <= to_ns, next_tid, NULL) AS next_tid, next_comm, end_ns <= to_ns AS switched
FROM slices, selection;

--: [!with_summary] rows
--: [selects_everything] presorted
--: head "           time    cpu  task name                     "
--: [show_prio] head "  prio"
--: head "  wait time  sch delay   run time"
--: [state] head "  state"
--: head "\n                        [tid/pid]                     "
--: [show_prio] head "      "
--: head "     (msec)     (msec)     (msec)\n--------------- ------  ------------------------------"
--: [show_prio] head "  ----"
--: head "  ---------  ---------  ---------"
--: [state] head "  -----"
--: head "\n"
--: row "{time_ns:15s} [{cpu:04}]  {_label:-30}"
--: [show_prio] row "  {prio:4}"
--: row "  {wait_ns:9ms_down}  {delay_ns:9ms_down}  {run_ns:9ms_down} "
--: [state] row " {state:5} "
--: [next] row " next: {_next:-26}"
--: [wakeups] row " {_waker}"
--: row "\n"
SELECT end_ns AS time_ns, cpu, tid, comm, wait_ns, delay_ns, run_ns, state, pid,
-- Unless a waker is asked for, kernel work need not be paired.
--: [!text] begin
  coalesce((SELECT class FROM sources WHERE id = waker_source), iif(waker_task IS NULL, NULL, 'task')) AS waker_class,
  iif(waker_source IS NULL, (SELECT comm FROM tasks WHERE id = waker_task),
    (SELECT name FROM sources WHERE id = waker_source)) AS waker,
--: [show_prio] begin
  prio,
--: end
  label AS _label,
  CASE WHEN next_tid NOT NULL THEN printf('%s[%d]', next_comm, next_tid) END AS _next,
--: [wakeups] begin
  'woken by ' || coalesce((SELECT label FROM sources WHERE id = waker_source),
    (SELECT printf('%s[%d]', comm, tid) FROM tasks WHERE id = waker_task)) AS _waker,
--: end
  id AS _place
FROM stays
-- A filter that was not given is left out, since even a test for that takes time in each row.
WHERE true
--: [name?] begin
  AND name_matches(comm, tid)
--: [filters_tasks] begin
  AND task_matches(pid, tid)
--: [min?] begin
  AND delay_ns >= :min
--: [prio?] begin
  AND prio IN (SELECT value FROM json_each(:prio))
--: end
ORDER BY /*sort*/ _place /*end*/, _place;

--: [with_summary] rows
--: head "task name                        switches  voluntary  preempted  migrations     run time    max run  max"
--: head " delay  max off CPU\n"
--: head "[tid/pid]                                                                         (msec)     (msec)"
--: head "     (msec)       (msec)\n\R123\n"
--: row "{_label:-30} {switches:10} {voluntary:10} {involuntary:10} {migrations:11} {run_ns:12ms_down}"
--: row " {max_run_ns:10ms_down} {max_delay_ns:10ms_down} {max_wait_ns:12ms_down}\n"
SELECT t.tid, t.pid, t.comm, switches, voluntary, involuntary, migrations, run_ns, max_run_ns,
  delay_ns, max_delay_ns, wait_ns, max_wait_ns,
  t.label AS _label, _place
FROM (
  SELECT task, sum(switched) AS switches, sum(voluntary) AS voluntary, sum(NOT voluntary) AS involuntary,
    sum(migrated) AS migrations, sum(run_ns) * is_whole AS run_ns,
    max(run_ns) AS max_run_ns, sum(delay_ns) * is_whole AS delay_ns,
    max(delay_ns) AS max_delay_ns, sum(wait_ns) * is_whole AS wait_ns, max(wait_ns) AS max_wait_ns, min(id) AS _place
  -- is_whole is NULL if the trace lacks most starts of stays, so that a sum would be far too low.
  FROM (SELECT iif(max(value), NULL, 1) AS is_whole FROM meta WHERE key = 'lacks_switch_ins') CROSS JOIN stays
  WHERE tid > 0 AND (:min IS NULL OR delay_ns >= :min)
    AND (:prio IS NULL OR prio IN (SELECT value FROM json_each(:prio)))
  GROUP BY task
) JOIN tasks AS t ON t.id = task
WHERE name_matches(t.comm, t.tid) AND task_matches(t.pid, t.tid)
ORDER BY /*sort*/ run_ns DESC /*end*/, t.tid, _place;

--: include parts/switch-in-note
--: include parts/wakeup-note
--: include parts/task-notes
