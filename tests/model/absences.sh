#!/bin/sh
# The states of tasks that hold no CPU, and the causes of their wakeups. queries/states_property.py has random traces.
# shellcheck source=tests/lib.sh
. "${top_srcdir:?}/tests/lib.sh"

# scene NAME: as make_both, with the short forms `switch PREV STATE NEXT` and `wake TID`, and times in microseconds.
scene() {
	sed -E 's/^([0-9]+) /\1000 /
		s/switch ([0-9]+) ([0-9]+) ([0-9]+)/sched_switch prev_pid=\1 prev_state=\2 next_pid=\3/
		s/wake ([0-9]+)/sched_waking pid=\1/' | make_both "$1"
}

# expect_life NAME TID: the task's states, in both formats and in a database, are those on stdin.
expect_life() {
	run_ok import "$1.dat" -o "$1.db"
	expect_on "$1.data $1.dat $1.db" sql --csv "SELECT (start_ns / 1000) || '-' || (end_ns / 1000) AS us, state,
		cause_class AS class, iif(cause_tid, cause_tid, cause) AS cause
		FROM task_states WHERE tid = $2 ORDER BY start_ns"
	rm "$1.db"
}

# expect_cause CAUSE: task 7 is asleep, task 8 has CPU 0, and the events on stdin wake 7.
expect_cause() {
	{
		printf '%s\n' 'symbol 0xffff1000 job' 'symbol 0xffff2000 alarm' 'symbol 0xffff3000 end' \
			'state device 8388608 sda' '10 cpu=1 switch 0 0 9' '11 cpu=0 switch 7 2 8'
		cat
	} | scene cause
	printf 'cause\n%s\n' "$1" | expect_on 'cause.data cause.dat' sql --csv "SELECT cause_class
		|| coalesce(' ' || coalesce(cause_tid, cause), '') AS cause FROM task_states WHERE tid = 7 AND state = 'blocked'"
}

expect_cause 'task 8' <<'END'
20 cpu=0 wake 7
END
expect_cause 'irq eth0' <<'END'
20 cpu=0 flags=8 irq_handler_entry irq=24 name=eth0
21 cpu=0 flags=8 wake 7
END

# Timers count in any context: a hard irq, a softirq, and a thread on PREEMPT_RT.
for flags in 8 16 0; do
	expect_cause 'timer alarm' <<END
20 cpu=0 flags=$flags hrtimer_expire_entry hrtimer=1 function=0xffff2000
21 cpu=0 flags=$flags wake 7
END
done
expect_cause 'timer alarm' <<'END'
19 cpu=0 softirq_raise vec=1
20 cpu=0 flags=16 softirq_entry vec=1
21 cpu=0 flags=16 timer_expire_entry timer=1 function=0xffff2000
22 cpu=0 flags=16 wake 7
END

# With no events of interrupts, the flags still clear the task that they interrupt.
echo '20 cpu=0 flags=8 wake 7' | expect_cause irq
echo '20 cpu=0 flags=16 wake 7' | expect_cause softirq
expect_cause irq <<'END'
19 cpu=0 softirq_raise vec=3
20 cpu=0 flags=16 softirq_entry vec=3
21 cpu=0 flags=24 wake 7
END

# A softirq follows to its raiser, also if another task serves it, and through a tasklet or a work item.
expect_cause 'task 8' <<'END'
19 cpu=0 softirq_raise vec=3
20 cpu=0 switch 8 1 3
21 cpu=0 flags=16 softirq_entry vec=3
22 cpu=0 flags=16 wake 7
END
expect_cause 'task 8' <<'END'
19 cpu=0 softirq_raise vec=6
20 cpu=0 flags=16 softirq_entry vec=6
21 cpu=0 flags=16 tasklet_entry tasklet=1 func=0xffff1000
22 cpu=0 flags=16 workqueue_activate_work work=1
23 cpu=1 workqueue_execute_start work=1 function=0xffff1000
24 cpu=1 wake 7
END

# It does not follow to a task that an irq or a timer interrupted, nor to one of two raisers.
expect_cause 'softirq NET_RX' <<'END'
19 cpu=0 flags=8 softirq_raise vec=3
20 cpu=0 flags=16 softirq_entry vec=3
21 cpu=0 flags=16 wake 7
END
expect_cause 'softirq NET_RX' <<'END'
18 cpu=0 softirq_raise vec=3
19 cpu=0 flags=8 softirq_raise vec=3
20 cpu=0 flags=16 softirq_entry vec=3
21 cpu=0 flags=16 wake 7
END
expect_cause 'workqueue job' <<'END'
20 cpu=0 flags=16 timer_expire_entry timer=1 function=0xffff2000
21 cpu=0 flags=16 workqueue_activate_work work=1
23 cpu=1 workqueue_execute_start work=1 function=0xffff1000
24 cpu=1 wake 7
END

# ksoftirqd is woken just after the interrupt that raised its softirq, which the flags no longer show.
expect_cause 'irq eth0' <<'END'
18 cpu=0 flags=8 irq_handler_entry irq=24 name=eth0
19 cpu=0 flags=8 softirq_raise vec=3
20 cpu=0 flags=8 irq_handler_exit irq=24
21 cpu=0 wake 7 comm=ksoftirqd/0
END
expect_cause 'task 8' <<'END'
19 cpu=0 softirq_raise vec=3
21 cpu=0 wake 7 comm=ksoftirqd/0
END

# A block request counts in the run that completed it, with or without that run's events, and in an irq's thread.
request='dev=8388608 sector=8 nr_sector=8 rwbs=R'
expect_cause 'block sda' <<END
20 cpu=0 flags=8 irq_handler_entry irq=24 name=disk
21 cpu=0 flags=8 block_rq_complete $request
22 cpu=0 flags=8 wake 7
END
# Its submission was not seen, so the time since then is not known.
printf 'lead_ns\n0\n' | expect_on cause.dat sql --csv 'SELECT lead_ns FROM _absence_facts WHERE device NOT NULL'
expect_cause 'block sda' <<END
21 cpu=0 flags=16 block_rq_complete $request
22 cpu=0 flags=16 wake 7
END
expect_cause 'block sda' <<END
20 cpu=0 switch 8 1 5 next_comm=irq/24-disk
21 cpu=0 block_rq_complete $request
22 cpu=0 wake 7
END
expect_cause 'irq eth0' <<END
18 cpu=0 flags=8 irq_handler_entry irq=24 name=disk
19 cpu=0 flags=8 block_rq_complete $request
20 cpu=0 flags=8 irq_handler_exit irq=24
21 cpu=0 flags=8 irq_handler_entry irq=25 name=eth0
22 cpu=0 flags=8 wake 7
END
expect_cause 'task 8' <<END
21 cpu=0 flags=8 block_rq_complete $request
22 cpu=0 wake 7
END

# perf script prints no flags, so a task's raise cannot be told from the tick's, unless it is for the network.
for case in 3:task 9:softirq; do
	cat >flagless.txt <<END
a 7 [000] 1.000010: sched:sched_switch: prev_comm=a prev_pid=7 prev_prio=120 prev_state=D ==> next_comm=b next_pid=8 next_prio=120
b 8 [000] 1.000020: irq:softirq_raise: vec=${case%:*} [action=X]
b 8 [000] 1.000030: irq:softirq_entry: vec=${case%:*} [action=X]
b 8 [000] 1.000040: sched:sched_waking: comm=a pid=7 prio=120 target_cpu=000
END
	printf 'cause_class\n%s\n' "${case#*:}" |
		expect_on flagless.txt sql --csv "SELECT cause_class FROM task_states WHERE state = 'blocked'"
done

# Each way to leave a CPU, in a task that was asleep before the trace and is asleep at its end.
scene letters <<'END'
10 cpu=1 switch 0 0 8
20 cpu=1 wake 7
30 cpu=0 switch 0 0 7
40 cpu=0 switch 7 4 0
50 cpu=1 wake 7
55 cpu=0 switch 0 0 7
60 cpu=0 switch 7 128 0
70 cpu=1 wake 7
75 cpu=0 switch 0 0 7
80 cpu=0 switch 7 256 9
85 cpu=1 sched_migrate_task pid=7 orig_cpu=0 dest_cpu=1
90 cpu=1 switch 8 1 7
95 cpu=1 switch 7 2 0
99 cpu=0 switch 9 0 0
END
expect_life letters 7 <<'END'
us,state,class,cause
10-20,unknown,unknown,no switch-out
20-30,runnable,,
30-40,running,task,7
40-50,stopped,task,8
50-55,runnable,,
55-60,running,task,7
60-70,sleeping,task,8
70-75,runnable,,
75-80,running,task,7
80-85,runnable,,
85-90,runnable,,
90-95,running,task,7
95-99,blocked,unknown,not woken
END

# A wakeup that is stamped before the switch-out leaves no sleep, unless a second one shows that it did not hold.
scene early <<'END'
10 cpu=0 switch 0 0 7
10 cpu=1 switch 0 0 8
19 cpu=1 wake 7
20 cpu=0 switch 7 1 0
30 cpu=0 switch 0 0 7
39 cpu=1 wake 7
40 cpu=0 switch 7 1 0
50 cpu=1 wake 7
60 cpu=0 switch 0 0 7
70 cpu=0 switch 7 2 0
80 cpu=0 switch 0 0 7
END
expect_life early 7 <<'END'
us,state,class,cause
10-20,running,task,7
20-30,runnable,,
30-40,running,task,7
40-50,sleeping,task,8
50-60,runnable,,
60-70,running,task,7
70-80,unknown,unknown,no wakeup from D
END

# A life runs from the fork to the last switch-out, and a tid may have two.
scene reuse <<'END'
10 cpu=1 switch 0 0 8
20 cpu=1 sched_process_fork parent_pid=8 child_pid=7
22 cpu=1 sched_wakeup_new pid=7
30 cpu=0 switch 0 0 7
35 cpu=0 sched_process_exit pid=7
40 cpu=0 switch 7 16 0
50 cpu=1 sched_process_fork parent_pid=8 child_pid=7
51 cpu=1 sched_wakeup_new pid=7
60 cpu=1 wake 9
END
expect_life reuse 7 <<'END'
us,state,class,cause
20-22,sleeping,task,8
22-30,runnable,,
30-40,running,task,7
50-51,sleeping,task,8
51-60,runnable,,
END

# A gap on any CPU may hide a wakeup or a switch-in. What came before it stands.
scene gap <<'END'
10 cpu=0 switch 7 1 9
11 cpu=0 switch 9 0 6
20 cpu=1 switch 0 0 8
40 cpu=1 lost count=5
40 cpu=1 switch 8 1 5
50 cpu=1 wake 7
60 cpu=0 switch 6 1 7
70 cpu=0 switch 7 0 9
END
expect_life gap 7 <<'END'
us,state,class,cause
10-20,sleeping,unknown,not woken
20-40,unknown,unknown,
40-50,unknown,unknown,no switch-out
50-60,runnable,,
60-70,running,task,7
END
expect_life gap 9 <<'END'
us,state,class,cause
10-11,running,task,9
11-20,runnable,,
20-70,unknown,unknown,
END

# Switches are missing, so a sleep may have been broken unseen.
scene unchained <<'END'
10 cpu=0 switch 7 1 9
11 cpu=1 switch 0 0 8
20 cpu=0 switch 6 1 5
21 cpu=1 switch 8 0 9
22 cpu=1 switch 9 0 6
23 cpu=1 switch 6 0 8
30 cpu=1 wake 7
40 cpu=0 switch 5 1 7
END
expect_life unchained 7 <<'END'
us,state,class,cause
10-20,unknown,unknown,no wakeup
20-30,unknown,unknown,no switch-out
30-40,runnable,,
END

# perf does not know the tid of a task that is exiting, so its last wait may end unseen. So may that of a task whose tid
# has gone to another.
scene vanished <<'END'
10 cpu=0 switch 0 0 7
12 cpu=0 sched_process_exit pid=7
20 cpu=0 switch 7 0 6
30 cpu=0 switch 6 0 8
40 cpu=0 sched_process_fork parent_pid=8 child_pid=6
90 cpu=0 switch 8 1 0
END
expect_life vanished 7 <<'END'
us,state,class,cause
10-20,running,task,7
END
expect_life vanished 6 <<'END'
us,state,class,cause
10-20,unknown,unknown,
20-30,running,task,6
40-90,unknown,unknown,
END
