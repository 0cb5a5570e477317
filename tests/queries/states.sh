#!/bin/sh
# The reports on the states of tasks: states, interruptions, the metrics of tasks, and the flame graph of wall time.
# shellcheck source=tests/lib.sh
. "${top_srcdir:?}/tests/lib.sh"

tracer=0xffff1010,0xffff2010
make_both loop <<END
symbol 0xffff1000 trace_event_raw_event_sched_switch
symbol 0xffff2000 __schedule
symbol 0xffff3000 pipe_read
symbol 0xffff4000 end
1000 cpu=1 sched_switch prev_pid=6 prev_comm=idler prev_state=1 next_pid=9 next_comm=writer
1000 cpu=0 sched_switch prev_pid=0 next_pid=7 next_comm=loop
1100 cpu=0 flags=8 irq_handler_entry irq=24 name=eth0
1120 cpu=0 flags=8 irq_handler_exit irq=24
1500 cpu=0 flags=8 irq_handler_entry irq=24 name=eth0
1510 cpu=0 flags=8 irq_handler_exit irq=24
1510 cpu=0 sched_switch prev_pid=7 prev_comm=loop next_pid=8 next_comm=hog
1600 cpu=0 sched_switch prev_pid=8 prev_comm=hog prev_state=1 next_pid=7 next_comm=loop
1640 cpu=0 sys_exit id=1
1650 cpu=0 sys_enter id=999
1700 cpu=0 stack=$tracer,0xffff3010 sched_switch prev_pid=7 prev_comm=loop prev_state=2 next_pid=0
2000 cpu=1 sched_waking pid=7 comm=loop
2050 cpu=0 sched_switch prev_pid=0 next_pid=7 next_comm=loop
2060 cpu=0 sys_exit id=999
2100 cpu=0 sched_switch prev_pid=7 prev_comm=loop prev_state=1 next_pid=0
3000 cpu=1 sched_switch prev_pid=9 prev_comm=writer prev_state=1 next_pid=0
END
run_ok import loop.dat -o loop.db
all='loop.data loop.dat loop.db'

expect_on 'loop.dat loop.db' states -n loop --csv <<'END'
tid,comm,state,cause_class,cause,syscall,site,count,total_ns,max_ns,max_start_ns,cause_tid,pid,task,life_ns
7,loop,sleeping,unknown,not woken,,,1,900,900,2100,,,2,2000
7,loop,running,task,loop,,,4,630,380,1120,7,,2,2000
7,loop,blocked,task,writer,syscall_999,pipe_read,1,300,300,1700,9,,2,2000
7,loop,runnable,task,hog,,,1,90,90,1510,8,,2,2000
7,loop,runnable,idle,,,,1,50,50,2000,,,2,2000
7,loop,interrupted,irq,eth0,,,2,30,20,1100,,,2,2000
END
expect_on "$all" states -t 7 --time 0.00000155,0.0000018 <<'END'

loop (tid 7): 250 ns
  running 100 ns, runnable 50 ns, blocked 100 ns

         Total   Share     Count       Longest               From  State        Cause
        100 ns   40.0%         1        100 ns           0.000001  blocked      writer (tid 9), in syscall_999, at pipe_read
        100 ns   40.0%         1        100 ns           0.000001  running
         50 ns   20.0%         1         50 ns           0.000001  runnable     hog (tid 8)

END

# A thread that only sleeps comes last, unless sleep is asked for.
run_ok states --csv loop.db
[ "$(cut -d, -f2 stdout | uniq | xargs)" = 'comm writer loop hog idler' ] || fail 'wrong order'
run_ok states --csv -s sleeping -T 1 loop.db
[ "$(cut -d, -f2 stdout | uniq | xargs)" = 'comm idler' ] || fail 'wrong order by sleep'
run 1 states "$samples/arm32-context-switches.perf.data"
expect_in stderr 'do not show when a task gets a CPU'
run_ok export loop.db -o exported
[ "$(echo exported/*states*)" = exported/task_states.csv ] || fail 'export has the parts of task_states'
run_ok states -n nobody loop.db
expect_in stderr 'no task in the trace is called nobody'

expect_on 'loop.dat loop.db' interruptions -t 7 --csv <<'END'
start_ns,end_ns,cpu,tid,duration_ns,cause_class,cause,cause_tid,cause_ns,comm,pid,is_cut
1100,1120,0,7,20,irq,eth0,,20,loop,,0
1500,1600,0,7,100,task,hog,8,90,loop,,0
2000,2050,0,7,50,idle,,,50,loop,,0
END
expect_on "$all" interruptions -t 7 -S <<'END'

loop (tid 7) lost its CPU 3 times, for 170 ns in all and 100 ns at worst
  Its longest clean stretch is 380 ns, from 0.000001.

         Total     Count       Longest               From  Lost to
        100 ns         1        100 ns           0.000001  hog (tid 8)
         50 ns         1         50 ns           0.000002  idle
         20 ns         1         20 ns           0.000001  irq eth0

END
expect_on 'loop.dat loop.db' interruptions -t 7 --csv --over 30ns --time 0.00000155, <<'END'
start_ns,end_ns,cpu,tid,duration_ns,cause_class,cause,cause_tid,cause_ns,comm,pid,is_cut
1550,1600,0,7,50,task,hog,8,50,loop,,1
2000,2050,0,7,50,idle,,,50,loop,,0
END

# A wait that the trace's end cuts short is marked, and fails a limit on the maximum.
make_trace starved.dat <<'END'
1000 cpu=0 sched_switch prev_pid=7 prev_comm=.loop next_pid=8 next_comm=hog
1900 cpu=0 sched_waking pid=9
END
expect_on starved.dat interruptions -t 7 --csv <<'END'
start_ns,end_ns,cpu,tid,duration_ns,cause_class,cause,cause_tid,cause_ns,comm,pid,is_cut
1000,1900,0,7,900,task,hog,8,900,.loop,,1
END
echo 'task .loop interruption max < 500ns' >budget
run 3 check budget starved.dat
expect_in stdout 'at least 900 ns'

# A throttled task is held back by its quota, in the view as in the reports.
make_trace quota.dat <<'END'
symbol 0xffff1000 sched_cfs_period_timer
symbol 0xffff2000 end
1000000 cpu=0 sched_switch prev_pid=0 next_pid=7 next_prio=120
10000000 cpu=0 sched_switch prev_pid=7 prev_prio=120 next_pid=0
90000000 cpu=0 flags=8 hrtimer_expire_entry hrtimer=1 function=0xffff1000
90001000 cpu=0 flags=8 hrtimer_expire_exit hrtimer=1
90003000 cpu=0 sched_switch prev_pid=0 next_pid=7 next_prio=120
END
expect_on quota.dat sql --csv "SELECT duration_ns, state, cause_class, cause FROM task_states ORDER BY start_ns" <<'END'
duration_ns,state,cause_class,cause
9000000,running,task,
80000000,runnable,throttled,cgroup quota
3000,runnable,,
END
run_ok states --csv quota.dat
expect_in stdout '7,,runnable,throttled,cgroup quota,,,1,80000000,'
run_ok interruptions --csv quota.dat
expect_in stdout '10000000,90003000,0,7,80003000,throttled,cgroup quota,,80000000,'

cat >budget <<'END'
task loop blocked max <= 300ns
task loop interruption total < 170ns
task loop sleep max < 800ns
task writer blocked count = 0
task:loop.interruption>100ns
END
for file in $all; do
	run 3 check budget "$file"
	expect_stdout <<'END'
ok     task loop blocked max <= 300ns        300 ns; worst of 1: 300 ns at 0.000001 on CPU 0
FAIL   task loop interruption total < 170ns  170 ns; worst of 3: 100 ns at 0.000001 on CPU 0
FAIL   task loop sleep max < 800ns           at least 900 ns, from 0.000002
ok     task writer blocked count = 0         none
ok     task loop interruption max <= 100ns   100 ns; worst of 3: 100 ns at 0.000001 on CPU 0

Of 5 limits, 2 failed.
END
done
echo 'softirq * sleep max < 1ms' >budget
run 1 check budget loop.db
expect_in stderr 'only the class task has sleep'

run_ok hist --metric interruption -n loop loop.dat
expect_in stdout 'task loop: interruption, 3 times'
run 2 hist --metric sleep -k irq loop.dat
run_ok diff -k task -n loop --csv loop.dat loop.db
expect_in stdout 'task,loop,blocked,both,1,1,'
expect_in stdout 'task,loop,interruption,both,3,3,'
run_ok diff --csv loop.dat loop.db
expect_not_in stdout blocked

expect_on "$all" convert --to folded --weight wall -t 7 <<'END'
loop;[interrupted];eth0:24 30
loop;[runnable] 140
loop;[running] 630
loop;[sleeping];not woken 900
loop;pipe_read;__schedule;trace_event_raw_event_sched_switch;[blocked];task writer 300
END

# Samples of a clock share out the running time.
make_trace sampled.data <<'END'
symbol 0xffff1000 first
symbol 0xffff2000 second
symbol 0xffff3000 end
1000 cpu=0 sched_switch prev_pid=0 next_pid=7 next_comm=loop
1010 cpu=0 ip=0xffff1010 cpu-clock
1020 cpu=0 ip=0xffff2010 cpu-clock
1030 cpu=0 ip=0xffff2010 cpu-clock
1100 cpu=0 sched_switch prev_pid=7 prev_comm=loop next_pid=0
END
expect_on sampled.data convert --to folded --weight wall <<'END'
loop;first;[running] 33
loop;second;[running] 67
END

# 5,000 tasks take turns on one CPU. The result stays small and exact, and one task alone is split in full.
awk 'BEGIN {
	for (i = 0; i < 15000; i++)
		print 1000 + 10 * i, "cpu=0 sched_switch prev_pid=" 1 + i % 5000, "next_pid=" 1 + (i + 1) % 5000
}' | make_trace queue.dat
run_ok states --csv queue.dat
expect_in stderr 'over 64 of the chosen tasks'
awk -F, 'NR > 1 { sums[$1] += $9 } END { for (tid in sums) exact += sums[tid] == 149990; exit exact != 5000 || NR > 30000 }' \
	stdout || fail 'the long queue has wrong sums or too many rows'
run_ok states --csv -t 1 queue.dat
[ "$(grep -c ',runnable,task,' stdout)" = 4999 ] || fail 'one task is not split by all the others'
