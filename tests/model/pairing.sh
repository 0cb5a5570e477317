#!/bin/sh
# Cases in which a plain pairing would invent or lose time.
# shellcheck source=tests/lib.sh
. "${top_srcdir:?}/tests/lib.sh"

# gives NAME SQL ROWS: in both formats.
gives() {
	for input in "$1.data" "$1.dat"; do
		run_ok sql --csv "$2" "$input"
		[ "$(sed 1d stdout | tr '\n' ' ')" = "$3 " ] || fail "$command_line: $(cat stdout)"
	done
}

# The item may have ended in the gap, and begun again.
make_both moved <<'END'
1000 cpu=0 tid=50 workqueue_execute_start work=0x100 function=0x200
5000 cpu=0 lost count=500
5000 cpu=0 tid=0 softirq_raise vec=1
900000 cpu=1 tid=50 workqueue_execute_end work=0x100 function=0x200
END
gives moved 'SELECT start_ns, end_ns, runtime_ns FROM kwork ORDER BY 1' ',900000, 1000,,'

# An exit has no name, and 88 is 24 to a small hash table. All of 24 is still one source.
make_both lone <<'END'
1000 cpu=0 irq_handler_exit irq=24
2000 cpu=0 irq_handler_entry irq=24 name=eth0
2100 cpu=0 irq_handler_exit irq=24
3000 cpu=0 irq_handler_entry irq=88 name=disk
3100 cpu=0 irq_handler_exit irq=88
4000 cpu=0 irq_handler_exit irq=24
5000 cpu=0 irq_handler_entry irq=24 name=eth0
5100 cpu=0 irq_handler_exit irq=24
END
gives lone 'SELECT name, count(*), count(runtime_ns) FROM kwork GROUP BY source ORDER BY 1' 'disk,1,1 eth0,4,2'

# Thread 11 calls exec, and goes on as 10.
make_both exec <<'END'
1000 cpu=0 sched_switch prev_pid=0 next_pid=11 next_comm=old
1000 cpu=1 sched_switch prev_pid=0 next_pid=10 next_comm=old
2000 cpu=1 sched_switch prev_pid=10 prev_comm=old prev_state=32 next_pid=0
3000 cpu=0 tid=10 sched_process_exec pid=10 old_pid=11 filename=/bin/new
9000 cpu=0 sched_switch prev_pid=10 prev_comm=new prev_state=1 next_pid=0
END
gives exec 'SELECT comm, run_ns FROM slices WHERE tid > 0' 'old,1000 new,8000'
expect_not_in stderr missing

# One time stamp for a move from CPU 1 to CPU 0, so a trace.dat gives the arrival first.
make_both instant <<'END'
1000 cpu=1 sched_switch prev_pid=0 next_pid=7 next_comm=a
4000 cpu=1 sched_switch prev_pid=7 prev_comm=a next_pid=0
4000 cpu=0 sched_switch prev_pid=0 next_pid=7 next_comm=a
6000 cpu=0 sched_switch prev_pid=7 prev_comm=a prev_state=1 next_pid=0
END
gives instant 'SELECT cpu, run_ns FROM slices WHERE tid = 7' '1,3000 0,2000'
gives instant 'SELECT sum(duration_ns) FROM timeline WHERE tid = 7' 5000

# A stay that spans the whole window is clipped to it.
for input in exec.data exec.dat; do
	run_ok sched-timehist --csv -C 0 --time 0.000004,0.000005 $input
	expect_in stdout '5000,0,10,new,,,1000,,'
done
