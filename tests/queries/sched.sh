#!/bin/sh
# switches, sched-timehist and sched-latency, on traces small enough to check by eye.
# shellcheck source=tests/lib.sh
. "${top_srcdir:?}/tests/lib.sh"

make_both s <"$top_srcdir/tests/queries/two_cpus.script"
run_ok import s.dat -o s.db
all='s.data s.dat s.db'

expect_on "$all" switches --csv <<'END'
time_ns,cpu,prev_tid,prev_comm,prev_state,next_tid,next_comm,prev_prio,next_prio
1000000000,0,0,swapper/0,R,10,loop,120,120
1002000001,1,11,worker,S,0,swapper/1,120,120
1003000000,0,10,loop,R+,20,hog,120,49
1008000000,0,20,hog,S,10,loop,49,120
1010000000,0,10,loop,D,0,swapper/0,120,120
1012000000,1,0,swapper/1,R,11,worker,120,120
1015000000,1,11,worker,R,10,loop,120,120
1020000000,1,10,loop,S,11,worker,120,120
END

# A filter keeps a switch if either side matches.
for filter in '-t 20' '-p 20' '-n hog' '-C 0 --time 1.003,1.008'; do
	# shellcheck disable=SC2086  # several words
	expect_on "$all" switches $filter <<'END'
                time   cpu  from                 tid  state  to                   tid
         1.003000000     0  loop                  10  R+     hog                   20
         1.008000000     0  hog                   20  S      loop                  10
END
done
expect_on "$all" switches -p 10 --time ,1.0025 --json <<'END'
[
{"time_ns":1000000000,"cpu":0,"prev_tid":0,"prev_comm":"swapper/0","prev_state":"R","next_tid":10,"next_comm":"loop","prev_prio":120,"next_prio":120},
{"time_ns":1002000001,"cpu":1,"prev_tid":11,"prev_comm":"worker","prev_state":"S","next_tid":0,"next_comm":"swapper/1","prev_prio":120,"next_prio":120}
]
END

# The irq, not the task that it interrupted, woke hog. Loop's preemption at 3 is delay.
expect_on "$all" sched-timehist --csv <<'END'
time_ns,cpu,tid,comm,wait_ns,delay_ns,run_ns,state,pid,waker_class,waker
1000000000,0,0,swapper/0,,,,R,0,,
1002000001,1,11,worker,,,,S,10,,
1003000000,0,10,loop,,,3000000,R+,10,,
1008000000,0,20,hog,,1500000,5000000,S,20,irq,eth0
1010000000,0,10,loop,5000000,5000000,2000000,D,10,,
1012000000,1,0,swapper/1,,,9999999,R,0,,
1015000000,1,11,worker,9999999,3000000,3000000,R,10,task,loop
1020000000,1,10,loop,5000000,2000000,5000000,S,10,task,worker
END

expect_on "$all" sched-timehist --state --wakeups --time 1.004,1.015 --min 1ms -t 11,20 <<'END'
           time    cpu  task name                       wait time  sch delay   run time  state
                        [tid/pid]                          (msec)     (msec)     (msec)
--------------- ------  ------------------------------  ---------  ---------  ---------  -----
       1.008000 [0000]  hog[20]                                 -      1.500      4.000      S  woken by eth0:24
       1.015000 [0001]  worker[11/10]                       9.999      3.000      3.000      R  woken by loop[10]
END

expect_on "$all" sched-timehist -S --csv <<'END'
tid,pid,comm,switches,voluntary,involuntary,migrations,run_ns,max_run_ns,delay_ns,max_delay_ns,wait_ns,max_wait_ns
10,10,loop,3,2,1,1,10000000,5000000,7000000,5000000,10000000,5000000
20,20,hog,1,1,0,,5000000,5000000,1500000,1500000,,
11,10,worker,2,1,1,0,3000000,3000000,3000000,3000000,9999999,9999999
END

expect_on "$all" sched-latency --csv <<'END'
tid,comm,runtime_ns,count,avg_ns,max_ns,max_start_ns,max_end_ns,total_ns,pid
11,worker,3000000,2,4000000,5000000,1015000000,1020000000,8000000,10
10,loop,10000000,2,3500000,5000000,1003000000,1008000000,7000000,10
20,hog,5000000,1,1500000,1500000,1001500000,1003000000,1500000,20
END

# Loop's delay from 3 to 8 starts before the window, and worker's from 15 to 20 ends after it.
# Loop runs from 8 to 10, and from 15 to the end of the window.
expect_on "$all" sched-latency --csv --time 1.004,1.016 -s tid <<'END'
tid,comm,runtime_ns,count,avg_ns,max_ns,max_start_ns,max_end_ns,total_ns,pid
10,loop,3000000,1,2000000,2000000,1013000000,1015000000,2000000,10
11,worker,3000000,1,3000000,3000000,1009000000,1012000000,3000000,10
END
expect_in stderr 'crossing an edge of --time: 2 delays'

# Two tasks of one name share a row of text. Runtime is what the scheduler charged. The second
# wakeup of 8 changes nothing. Tid 7 dies, and is then another task.
make_both twins <<'END'
1000 cpu=0 sched_waking pid=7 comm=sh
1100 cpu=0 sched_waking pid=8 comm=sh
1200 cpu=0 sched_waking pid=8 comm=sh
2000 cpu=0 sched_switch prev_pid=0 next_pid=7 next_comm=sh
2900 cpu=0 sched_stat_runtime pid=7 comm=sh runtime=850
3000 cpu=0 sched_switch prev_pid=7 prev_comm=sh prev_state=16 next_pid=8 next_comm=sh
3500 cpu=0 sched_wakeup_new pid=7 comm=new
4000 cpu=0 sched_switch prev_pid=8 prev_comm=sh prev_state=1 next_pid=7 next_comm=new
4200 cpu=0 sched_switch prev_pid=7 prev_comm=new prev_state=1 next_pid=0
END
run_ok import twins.data -o twins.db
for trace in twins.data twins.dat twins.db; do
	run_ok sched-latency "$trace"
	expect_in stdout '  sh:(2)                  |       1.850 us |        2 |        1.450 us |        1.900 us |'
	expect_in stdout '  new:7                   |         200 ns |        1 |          500 ns |          500 ns |'
	expect_in stdout '  TOTAL:                  |       2.050 us |        3 |'
	run_ok sched-latency --pids "$trace"
	expect_in stdout '  sh:7                    |         850 ns |        1 |        1.000 us |'
	run_ok sched-timehist --csv -n new "$trace"
	expect_in stdout '4200,0,7,new,,500,200,S,'
done

# Nothing pairs across a loss.
make_both lossy <<'END'
1000 cpu=0 sched_switch prev_pid=8 prev_comm=b next_pid=7 next_comm=a
2000 cpu=0 lost count=5
3000 cpu=0 sched_switch prev_pid=7 prev_comm=a prev_state=1 next_pid=8 next_comm=b
3400 cpu=0 sched_switch prev_pid=8 prev_comm=b prev_state=1 next_pid=0
END
run_ok import lossy.dat -o lossy.db
for trace in lossy.data lossy.dat lossy.db; do
	run_ok sched-timehist --csv "$trace"
	expect_in stdout '3000,0,7,a,,,,S,'
	expect_in stdout '3400,0,8,b,,,400,S,'
	expect_in stderr '5 events'
done
