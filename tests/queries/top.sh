#!/bin/sh
# top: the timeline's sums.
# shellcheck source=tests/lib.sh
. "${top_srcdir:?}/tests/lib.sh"

make_both s <"$top_srcdir/tests/queries/two_cpus.script"
run_ok import s.data -o s.db
all='s.data s.dat s.db'

# Worker's first slice and CPU 0's last reach the trace's bounds. The irq inside the softirq is
# taken off hog once.
expect_on "$all" top --csv <<'END'
tid,pid,comm,runtime_ns,cpu_percent
0,0,swapper/0,10000000,50
0,0,swapper/1,9999999,49.99
10,10,loop,9000000,45
11,10,worker,5000001,25
20,20,hog,3000000,15
END

expect_on "$all" top --per-cpu --csv <<'END'
cpu,covered_ns,task_ns,idle_ns,irq_ns,softirq_ns,unknown_ns
0,20000000,7000000,10000000,1500000,1500000,0
1,20000000,10000001,9999999,0,0,0
END

# -n picks rows, and leaves the bars alone.
for trace in $all; do
	run_ok top -n hog "$trace"
	sed -i 's/ *$//' stdout
	expect_stdout <<'END'

Total  :     40.000 ms, 2 cpus
%Cpu(s):  50.00% id,   3.75% hi,   3.75% si
%Cpu0   [||||||||||hhsss                 35.00%]   7.50% hi,   7.50% si,  50.00% id; most in (s)NET_RX:3 7.50%, eth0:24 7.50%
%Cpu1   [|||||||||||||||                 50.00%]   0.00% hi,   0.00% si,  50.00% id

      PID    %CPU           RUNTIME  COMMAND
  ----------------------------------------------------
       20   15.00          3.000 ms  hog

END
done

# The window cuts through the nested irq and through slices.
expect_on "$all" top --per-cpu --csv --time 1.00475,1.01475 <<'END'
cpu,covered_ns,task_ns,idle_ns,irq_ns,softirq_ns,unknown_ns
0,10000000,4000000,4750000,250000,1000000,0
1,10000000,2750000,7250000,0,0,0
END

expect_on "$all" top --csv -C 0 -s tid <<'END'
tid,pid,comm,runtime_ns,cpu_percent
0,0,swapper/0,10000000,50
10,10,loop,4000000,20
20,20,hog,3000000,15
END

# A task that never leaves its CPU still holds it.
make_both spin <<'END'
comm 9 "spin" tgid=9
1000 cpu=0 sched_switch prev_pid=0 next_pid=7 next_comm=a
1400 cpu=1 tid=9 flags=8 irq_handler_entry irq=1 name=x
1500 cpu=1 tid=9 flags=8 irq_handler_exit irq=1 ret=1
2000 cpu=0 sched_switch prev_pid=7 prev_comm=a next_pid=0
END
expect_on 'spin.data spin.dat' top --csv -t 9 <<'END'
tid,pid,comm,runtime_ns,cpu_percent
9,9,spin,900,90
END

# Interrupts keep naming a task that the switches put elsewhere.
awk 'BEGIN {
	for (t = 1000; t < 21000; t += 1000) {
		print t, "cpu=0 sched_switch prev_pid=0 next_pid=7 next_comm=a"
		print t + 100, "cpu=0 tid=8 irq_handler_entry irq=1 name=x"
		print t + 200, "cpu=0 tid=8 irq_handler_exit irq=1 ret=1"
		print t + 500, "cpu=0 sched_switch prev_pid=7 prev_comm=a prev_state=1 next_pid=0"
	}
}' | make_trace skewed.dat
expect_on skewed.dat top --per-cpu --csv <<'END'
cpu,covered_ns,task_ns,idle_ns,irq_ns,softirq_ns,unknown_ns
0,,,,,,
END
expect_in stderr 'clocks are skewed'

# On real traces the parts add up to the whole, and the tasks' rows to their part.
for trace in x86-kwork.perf.data x86-rt-cyclictest.trace.dat arm32-kwork.trace.dat; do
	run_ok top --per-cpu --csv "$samples/$trace"
	held=$(awk -F, 'NR > 1 { if (!$2 || $2 != $3 + $4 + $5 + $6) exit 1; sum += $3 + $4 }
		END { printf "%.0f", sum }' stdout) || fail "$trace: a CPU's times do not add up"
	run_ok top --csv "$samples/$trace"
	[ "$(awk -F, 'NR > 1 { sum += $(NF - 1) } END { printf "%.0f", sum }' stdout)" = "$held" ] ||
		fail "$trace: the tasks' times do not add up to $held"
done
