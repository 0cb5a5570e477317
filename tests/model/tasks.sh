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
