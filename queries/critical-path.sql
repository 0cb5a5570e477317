-- What held a task up, if each of its sleeps is followed to the task that ended it, and so on to any depth?
--
-- Needs:   sched:sched_switch and wakeups. Events of timers, interrupts, disks and syscalls name more of the causes.
-- Columns: tid, comm, state, cause_class, cause, cause_tid, total_ns, rank, for_tid, from_ns, to_ns. With --steps:
--          start_ns, end_ns, duration_ns, depth, tid, comm, state, cause_class, cause, cause_tid, cpu, syscall, site,
--          call_chain, waker_call_chain, rank.
--
-- The parts fill the temporary tables paths, path_shares and path_story, which share `rank`.

--: summary What held a task up: its sleeps, followed to the tasks that it waited for
--: example --span request trace.dat
--: order 92
--: takes name "the task with this name"
--: takes pid tid
--: option --span NAME text "the slowest instances of this marker or syscall"
--: option --at TIME moment "the task's sleep that starts or is under way then"
--: option -T --top N count "how many tasks or spans; 5"
--: option --steps "list the path in time order"
--: option --max-stack N count "how many frames of a call chain; 8"
--: one-of tid pid name span "say whose path is wanted: a task with -t, -p or -n, or a marker or syscall with --span"
--: needs clock switches
--: sort rank rank
--: sort time from_ns

--: include parts/need-states
--: include path/windows
--: include path/shares
--: [text] include path/story

--: [text] rows
--: row "{line}\n"
SELECT line FROM path_story JOIN paths USING (rank) ORDER BY /*sort*/ rank /*end*/, rank, section, place, detail;

--: [!text !steps] rows
SELECT tid, comm, state, cause_class, cause, cause_tid, total_ns, rank, for_tid, from_ns, to_ns
FROM path_shares JOIN (SELECT rank, tid AS for_tid, from_ns, to_ns FROM paths) USING (rank)
ORDER BY /*sort*/ rank /*end*/, rank, place;

--: [!text steps] rows
SELECT start_ns, end_ns, end_ns - start_ns AS duration_ns, depth, t.tid, t.comm, state, cause_class, cause, cause_tid,
  cpu, syscall, site, (SELECT frames FROM call_chains WHERE stack = p.stack) AS call_chain,
  (SELECT frames FROM call_chains WHERE stack = waker_stack) AS waker_call_chain, rank
FROM worded_parts AS p JOIN tasks AS t ON t.id = p.task JOIN (SELECT rank, from_ns FROM paths) USING (rank)
WHERE awaited IS NULL ORDER BY /*sort*/ rank /*end*/, rank, start_ns;

--: include path/notes
--: include tasks/state-notes
--: include parts/frame-notes
