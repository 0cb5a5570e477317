#!/bin/sh
# A task keeps its identity through a rename and an exec, and a reused tid is a new task.
# shellcheck source=tests/lib.sh
. "${top_srcdir:?}/tests/lib.sh"

make_trace lives.dat <<'END'
comm 5 "shell"
1000 cpu=0 tid=5 task_newtask pid=7 comm=shell clone_flags=0
1001 cpu=0 tid=5 sched_process_fork parent_pid=5 child_pid=7 child_comm=shell
2000 cpu=1 tid=7 task_rename pid=7 newcomm=server
3000 cpu=1 tid=7 task_newtask pid=8 comm=server clone_flags=0x10000
3100 cpu=1 tid=7 task_newtask pid=9 comm=server clone_flags=0x10000
4000 cpu=1 tid=7 sched_process_exit pid=7 comm=server
5000 cpu=0 tid=7 sched_process_exec pid=7 old_pid=8
5100 cpu=0 tid=7 task_rename pid=7 newcomm=tool
6000 cpu=1 tid=9 sched_process_exit pid=9 comm=server
7000 cpu=1 tid=5 task_newtask pid=9 comm=shell clone_flags=0
END
expect_on lives.dat sql --csv 'SELECT tid, pid, comm, fork_ns, exit_ns FROM tasks WHERE fork_ns ORDER BY fork_ns' <<'END'
tid,pid,comm,fork_ns,exit_ns
7,7,server,1000,4000
7,7,tool,3000,
9,7,server,3100,6000
9,9,shell,7000,
END

# Without switches, an event that has no tid belongs to no known task.
cat >exiting.txt <<'END'
  a  7 [000] 1.000100: irq:softirq_entry: vec=3 [action=NET_RX]
  a  7 [000] 1.000200: irq:softirq_exit: vec=3 [action=NET_RX]
:-1 -1 [000] 1.000800: irq:softirq_entry: vec=3 [action=NET_RX]
:-1 -1 [000] 1.000900: irq:softirq_exit: vec=3 [action=NET_RX]
END
expect_on exiting.txt sql --csv 'SELECT tid, runtime_ns FROM kwork' <<'END'
tid,runtime_ns
7,100000
,100000
END
