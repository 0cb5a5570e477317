#!/bin/sh
# A recording of some CPUs or some tasks gives only what it shows.
# shellcheck source=tests/lib.sh
. "${top_srcdir:?}/tests/lib.sh"

waits='SELECT tid, start_ns, delay_ns FROM waits ORDER BY start_ns'
holders="SELECT cpu, start_ns, end_ns, tid FROM timeline WHERE class <> 'unknown' ORDER BY start_ns"

# Task 7 is preempted, its CPU idles, and it is woken again: it ran on a CPU that has no events.
cat >one_cpu <<'END'
1000000 cpu=0 sched_switch prev_pid=0 next_pid=7
2000000 cpu=0 sched_switch prev_pid=7 prev_state=256 next_pid=8
3000000 cpu=0 sched_switch prev_pid=8 prev_state=1 next_pid=0
900000000 cpu=0 sched_waking pid=7 target_cpu=0
900010000 cpu=0 sched_switch prev_pid=0 next_pid=7
END
make_both one --cpus 4 <one_cpu
run_ok import one.dat -o one.db
expect_on 'one.data one.dat one.db' sql --csv "$waits" <<'END'
tid,start_ns,delay_ns
7,2000000,
7,900000000,10000
END
expect_in stderr 'only CPU 0 was recorded'
run_ok info one.db
expect_in stdout 'recorded CPUs   0'

# If the other CPUs were recorded and merely quiet, the task was throttled, and its wait is real.
{ echo 'cover cpus=0-3' && cat one_cpu; } >quiet_cpus
make_both quiet --cpus 4 <quiet_cpus
expect_on 'quiet.data quiet.dat' sql --csv "$waits" <<'END'
tid,start_ns,delay_ns
7,2000000,898010000
END
expect_not_in stderr recorded

# A wakeup that began on another CPU has no known start, and one that ends there has no known end.
make_both remote --cpus 3 <<'END'
1000000 cpu=0 sched_waking pid=7 target_cpu=0
1001000 cpu=0 sched_wakeup pid=7 target_cpu=2
2000000 cpu=0 sched_switch prev_pid=0 next_pid=7
3000000 cpu=1 sched_wakeup pid=8 target_cpu=1
3001000 cpu=1 sched_switch prev_pid=0 next_pid=8
END
expect_on 'remote.data remote.dat' sql --csv "$waits" <<'END'
tid,start_ns,delay_ns
7,1000000,
8,3000000,
END
expect_in stderr 'only CPUs 0-1 were recorded'

# An unbound worker may have served the first activation elsewhere. A bound one cannot have.
make_both work --cpus 2 <<'END'
cover cpus=0
comm 7 "kworker/u4:1"
comm 8 "kworker/0:1"
1000000 cpu=0 tid=5 workqueue_activate_work work=1
1000000 cpu=0 tid=5 workqueue_activate_work work=2
9000000 cpu=0 tid=7 workqueue_execute_start work=1
9001000 cpu=0 tid=7 workqueue_execute_end work=1
9002000 cpu=0 tid=8 workqueue_execute_start work=2
9003000 cpu=0 tid=8 workqueue_execute_end work=2
END
expect_on 'work.data work.dat' sql --csv 'SELECT tid, delay_ns FROM kwork' <<'END'
tid,delay_ns
7,
8,8002000
END

# A pid filter on task 7. Its neighbours' time is unknown, and so is who served its first raise.
make_both filter <<'END'
1000 cpu=0 sched_switch prev_pid=0 next_pid=7
1500 cpu=0 softirq_raise vec=3
2000 cpu=0 sched_switch prev_pid=7 prev_state=1 next_pid=70
5000 cpu=0 tid=9 sched_waking pid=7 target_cpu=0
5010 cpu=0 sched_switch prev_pid=9 next_pid=7
5100 cpu=0 softirq_raise vec=3
5200 cpu=0 softirq_entry vec=3
5300 cpu=0 softirq_exit vec=3
5400 cpu=0 softirq_raise vec=3
5450 cpu=0 softirq_entry vec=3
5450 cpu=0 softirq_exit vec=3
6000 cpu=0 sched_switch prev_pid=7 prev_state=1 next_pid=0
9000 cpu=1 sched_switch prev_pid=0 next_pid=7
END
expect_on 'filter.data filter.dat' sql --csv "$holders" <<'END'
cpu,start_ns,end_ns,tid
0,1000,2000,7
0,5010,5200,7
0,5200,5300,7
0,5300,5450,7
0,5450,6000,7
END
expect_in stderr 'only some tasks were recorded'
expect_on 'filter.data filter.dat' sql --csv "SELECT delay_ns, last_delay_ns FROM kwork
	UNION ALL SELECT delay_ns, NULL FROM waits" <<'END'
delay_ns,last_delay_ns
,100
50,50
10,
END
run_ok latency --raise last --csv filter.dat
expect_in stdout ,2,
echo 'softirq NET_RX runtime rate < 1/s' >budget
run 1 check budget filter.dat
expect_in stdout 'kernel work has no rate or load'

# Without switches, a raise counts only if the work follows before the task can have been away.
make_both no_switches <<'END'
cover tasks=some tids=7
1000000 cpu=0 tid=7 softirq_raise vec=3
9000000 cpu=0 tid=7 softirq_raise vec=3
9002000 cpu=0 tid=7 softirq_entry vec=3
9900000 cpu=0 tid=7 softirq_exit vec=3
END
expect_on 'no_switches.data no_switches.dat' sql --csv 'SELECT delay_ns, last_delay_ns, runtime_ns FROM kwork' <<'END'
delay_ns,last_delay_ns,runtime_ns
,2000,898000
END

# perf of one task: records tell when it comes, sched_switch when it leaves, and nothing follows its exit.
cat >one_task <<'END'
1000 cpu=0 tid=7 switch_in other=-1
2000 cpu=0 sched_switch prev_pid=7 prev_state=1 next_pid=0
2000 cpu=0 tid=7 switch_out other=-1
5000 cpu=1 tid=7 switch_in other=-1
6000 cpu=1 sched_switch prev_pid=7 prev_state=1 next_pid=9
6000 cpu=1 tid=7 switch_out other=-1
7000 cpu=0 tid=7 switch_in other=-1
7500 cpu=0 tid=7 exit
9000 cpu=1 tid=8 cpu-clock
END
make_trace both.data <one_task
grep -v sched_switch one_task >script
make_trace records.data <script
expect_on 'both.data records.data' sql --csv "$holders" <<'END'
cpu,start_ns,end_ns,tid
0,1000,2000,7
1,5000,6000,7
0,7000,7500,7
END
expect_on 'both.data records.data' sql --csv 'SELECT run_ns, wait_ns, migrated FROM slices' <<'END'
run_ns,wait_ns,migrated
1000,,
1000,3000,1
END

# With sched_switch alone, no stay has a start.
{ grep sched_switch one_task && echo '8000 cpu=0 sched_switch prev_pid=7 next_pid=9'; } >script
make_trace leaving.data <script
run 1 top leaving.data
expect_in stderr --switch-events

# A CPU's first slice reaches back to the trace's start, unless its task was elsewhere then.
make_both ragged <<'END'
1000 cpu=0 sched_switch prev_pid=0 next_pid=7
2000 cpu=0 sched_switch prev_pid=7 next_pid=0
3000 cpu=2 sched_switch prev_pid=8 prev_state=1 next_pid=0
4000 cpu=1 sched_switch prev_pid=7 prev_state=1 next_pid=0
END
expect_on 'ragged.data ragged.dat' sql --csv 'SELECT tid, sum(duration_ns) AS ns FROM timeline WHERE tid GROUP BY 1' <<'END'
tid,ns
7,1000
8,2000
END

# In a pid namespace, task 4321 goes by 7, and the host's tasks by 0.
cat >container.txt <<'END'
 swapper 0 [000] 1.000000: sched:sched_switch: prev_comm=swapper/0 prev_pid=0 prev_prio=120 prev_state=R ==> next_comm=app next_pid=4321 next_prio=120
     app 7 [000] 1.001000: irq:softirq_entry: vec=3 [action=NET_RX]
     app 7 [000] 1.001100: irq:softirq_exit: vec=3 [action=NET_RX]
     app 7 [000] 1.004000: sched:sched_switch: prev_comm=app prev_pid=4321 prev_prio=120 prev_state=S ==> next_comm=hostd next_pid=900 next_prio=120
 swapper 0 [000] 1.005000: sched:sched_waking: comm=app pid=4321 prio=120 target_cpu=000
 swapper 0 [000] 1.007000: sched:sched_switch: prev_comm=hostd prev_pid=900 prev_prio=120 prev_state=S ==> next_comm=app next_pid=4321 next_prio=120
END
expect_on container.txt sql --csv "SELECT tid, sum(duration_ns) AS ns FROM timeline WHERE class = 'task' GROUP BY 1
	UNION ALL SELECT waker_tid, delay_ns FROM waits" <<'END'
tid,ns
900,3000000
4321,3900000
900,2000000
END

# In a perf.data only the records have the namespace's tids.
sed '/sched_switch/s/prev_pid=7/prev_pid=4321/' one_task >script
make_trace container.data <script
expect_on container.data sql --csv "$holders" <<'END'
cpu,start_ns,end_ns,tid
0,1000,2000,4321
1,5000,6000,4321
0,7000,7500,4321
END

# A chosen task that only ever trades places with one other, busy or idle, breaks no chain.
for other in 8 0; do
	make_both unbroken <<END
cover tasks=some tids=7
1000 cpu=0 sched_switch prev_pid=$other next_pid=7
2000 cpu=0 sched_switch prev_pid=7 prev_state=1 next_pid=$other
5000 cpu=0 sched_switch prev_pid=$other next_pid=7
5500 cpu=0 sched_switch prev_pid=7 prev_state=1 next_pid=$other
END
	expect_on 'unbroken.data unbroken.dat' sql --csv "$holders" <<'END'
cpu,start_ns,end_ns,tid
0,1000,2000,7
0,5000,5500,7
END
	run_ok top unbroken.dat
	expect_in stderr 'only some tasks were recorded'
done

# One late break does not make it a recording of perf, in which task 8 could not be seen to leave.
{
	echo 'cover tasks=some tids=7'
	for nap in 1 2 3 4 5 6; do
		echo "${nap}000 cpu=0 sched_switch prev_pid=8 next_pid=7"
		echo "${nap}100 cpu=0 sched_switch prev_pid=7 prev_state=1 next_pid=$((nap == 5 ? 9 : 8))"
	done
} | make_both late_break
for file in late_break.data late_break.dat; do
	run_ok top --csv $file
	expect_in stdout ,600,
done

# The switches of all tasks stay whole beside the counters of one, and counters alone need no note.
make_trace beside.data <<'END'
cover tasks=some tids=7
1000 cpu=0 tid=0 switch_out other=8
2000 cpu=0 tid=8 switch_out other=9
3000 cpu=0 tid=9 switch_out other=0
4000 cpu=0 tid=0 switch_out other=8
5000 cpu=0 tid=8 switch_out other=7
6000 cpu=0 tid=7 cpu-clock
END
expect_on beside.data sql --csv 'SELECT count(*) AS n FROM timeline WHERE tid NOT NULL' <<'END'
n
5
END
printf 'cover tasks=some tids=7\n1000 cpu=0 tid=7 cpu-clock\n' >script
make_trace counters.data <script
run_ok info counters.data
expect_in stdout 'recorded tasks  some'
expect_not_in stderr 'only some tasks'

# switch TIME PREV STATE NEXT prints a line of perf script for CPU 0.
switch() {
	echo "t $2 [000] $1: sched:sched_switch: prev_comm=t prev_pid=$2 prev_prio=120 prev_state=$3 ==>" \
		"next_comm=t next_pid=$4 next_prio=120"
}

# Without wakeups nothing shows where a sleeper runs, so the silent CPUs of a header count as unrecorded.
{ switch 1.000000 0 R 7 && switch 1.001000 7 S 0 && switch 1.900000 0 R 7 && switch 1.901000 7 S 0; } >sleeper
for cpus in 1 4; do
	{ echo "# nrcpus avail : $cpus" && cat sleeper; } >sleeper$cpus.txt
done
expect_on sleeper4.txt sql --csv 'SELECT run_ns, wait_ns FROM slices WHERE tid = 7' <<'END'
run_ns,wait_ns
1000000,
1000000,
END
expect_in stderr 'only CPU 0 was recorded'
run_ok sql --csv 'SELECT max(wait_ns) AS ns FROM slices WHERE tid = 7' sleeper1.txt
expect_in stdout 899000000

# A text of CPU 0 with no header is no proof of a machine with one CPU.
sed '2s/prev_state=S/prev_state=R+/' sleeper >preempted.txt
expect_on preempted.txt sql --csv "$waits" <<'END'
tid,start_ns,delay_ns
7,1001000000,
END

# The text of perf -p does not show that task 8 exits. It is a recording of some tasks all the same.
{
	switch 1.000 7 S 8 && switch 1.001 8 S 0 && switch 1.002 7 S 8
	for time in 1.003 1.004 1.005 1.006 1.007; do switch "${time}000" 7 S 0; done
} | sed 's/\(1\.00[012]\):/\1000:/' >exits.txt
run 1 top exits.txt
expect_in stderr --switch-events

# Two threads in a container trade places, and their records have the tids 2 and 3.
make_trace threads.data <<'END'
cover tasks=some
1000 cpu=0 tid=2 switch_in other=-1
2000 cpu=0 sched_switch prev_pid=441 next_pid=447
2000 cpu=0 tid=2 switch_out other=-1
2000 cpu=0 tid=3 switch_in other=-1
5000 cpu=0 sched_switch prev_pid=447 prev_state=1 next_pid=441
5000 cpu=0 tid=3 switch_out other=-1
5000 cpu=0 tid=2 switch_in other=-1
9000 cpu=0 sched_switch prev_pid=441 prev_state=1 next_pid=2
9000 cpu=0 tid=2 switch_out other=-1
9500 cpu=0 tid=3 switch_in other=-1
9600 cpu=0 sched_switch prev_pid=447 prev_state=1 next_pid=0
END
expect_on threads.data sql --csv "$holders" <<'END'
cpu,start_ns,end_ns,tid
0,1000,2000,441
0,2000,5000,447
0,5000,9000,441
0,9500,9600,447
END

# Neither a raise nor a sleep has a length across a place where switches are missing.
make_both hole <<'END'
1000 cpu=0 sched_switch prev_pid=0 next_pid=7
1100 cpu=0 sched_switch prev_pid=7 prev_state=1 next_pid=8
1200 cpu=0 sched_switch prev_pid=8 prev_state=1 next_pid=0
1300 cpu=0 sched_switch prev_pid=0 next_pid=8
1400 cpu=0 softirq_raise vec=9
9000 cpu=0 sched_switch prev_pid=9 prev_state=1 next_pid=0
9100 cpu=0 softirq_entry vec=9
9200 cpu=0 softirq_exit vec=9
9300 cpu=0 sched_switch prev_pid=0 next_pid=7
9400 cpu=0 sched_switch prev_pid=7 prev_state=1 next_pid=0
END
expect_on 'hole.data hole.dat' sql --csv "SELECT count(wait_ns) AS n FROM slices WHERE tid = 7
	UNION ALL SELECT count(last_delay_ns) FROM kwork" <<'END'
n
0
0
END

# A gap may hide a raise, so the first one that is seen after it gives only the delay from the last.
make_both lost <<'END'
1000 cpu=0 softirq_raise vec=1
2000 cpu=0 lost count=3
2100 cpu=0 softirq_raise vec=3
2200 cpu=0 softirq_entry vec=3
2300 cpu=0 softirq_exit vec=3
END
expect_on 'lost.data lost.dat' sql --csv 'SELECT delay_ns, last_delay_ns FROM kwork' <<'END'
delay_ns,last_delay_ns
,100
END

# A pair that any CPU can end may have ended and begun again unseen, unless it is very short.
cat >script <<'END'
cover cpus=0
1000000 cpu=0 tid=5 workqueue_activate_work work=1
1002000 cpu=0 tid=6 workqueue_execute_start work=1
2000000 cpu=0 tid=5 workqueue_activate_work work=1
9000000 cpu=0 tid=5 workqueue_execute_start work=1
END
make_both pair --cpus 2 <script
sed 's/cpus=0/tasks=some tids=5,6/' script >of_tasks
make_both pair_of_tasks <of_tasks
for file in pair.data pair.dat pair_of_tasks.data pair_of_tasks.dat; do
	for key in work tid; do
		run_ok sql --csv --pair "workqueue_activate_work,workqueue_execute_start,$key" \
			'SELECT max(runtime_ns) AS ns FROM spans' $file
		case $file.$key in
		*.work) longest=2000 ;;
		pair_of_tasks.*) longest=7000000 ;; # All that a chosen task does is there.
		*) longest='""' ;;                    # Nothing shows whether the task kept to CPU 0.
		esac
		[ "$(sed 1d stdout)" = "$longest" ] || fail "$file by $key: $(cat stdout)"
	done
done

# A text without flags does not show the interrupt that woke a task, but the idle task did not.
{
	switch 1.000000 7 S 0
	echo 'swapper 0 [000] 1.001000: sched:sched_waking: comm=t pid=7 prio=120 target_cpu=000'
	switch 1.002000 0 R 7
} >no_flags.txt
run_ok sql --csv 'SELECT waker_class FROM wakeups' no_flags.txt
expect_in stdout unknown

# With perf -a in a container, the tracepoints tie a thread's records to its tid on the host.
make_trace all_in_container.data <<'END'
comm 2 "app"
comm 3 "worker" tgid=2
1000 cpu=0 tid=2 softirq_raise common_pid=409 vec=3
2000 cpu=0 tid=3 softirq_raise common_pid=415 vec=3
END
expect_on all_in_container.data sql --csv 'SELECT tid, pid, comm FROM tasks WHERE tid' <<'END'
tid,pid,comm
409,409,app
415,409,worker
END

# Where the header says that there is one CPU, a runnable task beside an idle one was throttled.
{ echo '# nrcpus avail : 1' && cat preempted.txt; } >throttled.txt
expect_on throttled.txt sql --csv "$waits" <<'END'
tid,start_ns,delay_ns
7,1001000000,899000000
END

# A wakeup lacks its sched_waking, though the first of those comes only later in the trace.
make_both late_waking --cpus 2 <<'END'
cover cpus=0
1000000 cpu=0 sched_wakeup pid=7 target_cpu=0
1001000 cpu=0 sched_switch prev_pid=0 next_pid=7
2000000 cpu=0 sched_waking pid=8 target_cpu=0
2001000 cpu=0 sched_switch prev_pid=7 prev_state=1 next_pid=8
END
expect_on 'late_waking.data late_waking.dat' sql --csv "$waits" <<'END'
tid,start_ns,delay_ns
7,1000000,
8,2000000,1000
END
