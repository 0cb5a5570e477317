#!/bin/sh
# script: its lines, its rows and its options.
# shellcheck source=tests/lib.sh
. "${top_srcdir:?}/tests/lib.sh"

make_both s <<'END'
comm 7 "Web Content" tgid=5
symbol 0xffffffff81000000 vmstat_update
symbol 0xffffffff81000100 handle_irq
symbol 0xffffffffc0000000 poll e1000
1000001500 cpu=0 tid=7 stack=0xffffffffc0000010,0xffffffff81000104 irq_handler_entry irq=24 name="a\nb"
1000002000 cpu=1 tid=9 workqueue_execute_start work=0xffff888000001000 function=0xffffffff81000000
1000002500 cpu=0 tid=7 sched_stat_runtime pid=7 comm="Web Content"
1000003000 cpu=0 tid=7 softirq_entry vec=3
1000004000 cpu=0 tid=7 task_rename pid=7 oldcomm="Web Content" newcomm=late
1000005000 cpu=0 tid=7 softirq_exit vec=3
END
run_ok import s.dat -o s.db
all='s.data s.dat s.db'

# A task has the name that it had at the time.
expect_on "$all" script -e 'irq:*' -G <<'END'
     Web Content       7 [000]     1.000001: irq:irq_handler_entry: irq=24 name=a\nb
     Web Content       7 [000]     1.000003:     irq:softirq_entry: vec=3 [action=NET_RX]
            late       7 [000]     1.000005:      irq:softirq_exit: vec=3 [action=NET_RX]
END
expect_on "$all" script -e irq_handler_entry --ns -F +pid,-cpu <<'END'
Web Content       5/7           1.000001500: irq:irq_handler_entry: irq=24 name=a\nb
	ffffffffc0000010 poll+0x10 ([e1000])
	ffffffff81000104 handle_irq+0x4 ([kernel.kallsyms])

END
expect_on "$all" script -e workqueue:workqueue_execute_start -F comm,trace <<'END'
              :9 work struct 0xffff888000001000: function vmstat_update
END
expect_on "$all" script --csv -e irq_handler_entry,softirq_entry -e softirq_exit <<'END'
time_ns,cpu,tid,pid,comm,event,period,ip,symbol,offset,module,trace,stack
1000001500,0,7,5,Web Content,irq:irq_handler_entry,,,,,,"irq=24 name=a
b",poll;handle_irq
1000003000,0,7,5,Web Content,irq:softirq_entry,,,,,,vec=3 [action=NET_RX],
1000005000,0,7,5,late,irq:softirq_exit,,,,,,vec=3 [action=NET_RX],
END
expect_on "$all" script --json -F time,sym --max-stack 1 --time ,1.000002 <<'END'
[
{"time_ns":1000001500,"symbol":null,"stack":"poll"},
{"time_ns":1000002000,"symbol":null,"stack":null}
]
END
for filter in '-t 9' '-p 9' '-C 1' '--time 1.000002,1.000002'; do
	# shellcheck disable=SC2086  # several words
	expect_on "$all" script --csv -F time $filter <<'END'
time_ns
1000002000
END
done
expect_on "$all" script --csv -F time -p 5 -n late <<'END'
time_ns
1000004000
1000005000
END

run 2 script -F comm,+tid s.dat
run 2 script -F tmie s.dat
expect_in stderr "unknown field 'tmie'"
run 1 script -e sched_switch s.dat
expect_in stderr 'no event matches -e sched_switch'
run 1 script -e irq s.dat
expect_in stderr "for that whole system, write -e 'irq:*'"

# Each member of a group has a line, unless it has not moved. The leader's payload is its own.
make_trace group.data <<'END'
comm 7 "a"
symbol 0xffffffff81000000 copy
group softirq_entry,cycles
1000 cpu=0 tid=7 ip=0xffffffff81000010 values=1,50 softirq_entry vec=1
2000 cpu=0 tid=7 ip=0xffffffff81000010 values=2,50 softirq_entry vec=9
3000 cpu=0 tid=7 user_ip=0x1000 period=4 page-faults
END
run_ok import group.data -o group.db
expect_on 'group.data group.db' script -F -comm,-cpu <<'END'
      7     0.000001: irq:softirq_entry: vec=1 [action=TIMER]
      7     0.000001:         50            cycles:  ffffffff81000010 copy+0x10 ([kernel.kallsyms])
      7     0.000002: irq:softirq_entry: vec=9 [action=RCU]
      7     0.000003:          4       page-faults:              1000 [unknown] ([unknown])
END

# Every event of a real trace has its line, and the database gives the same.
for trace in x86-kwork.perf.data arm32-kwork.trace.dat; do
	run_ok events --csv "$samples/$trace"
	count=$(awk -F, '{ sum += $2 } END { print sum }' stdout)
	run_ok script -o lines "$samples/$trace"
	[ "$(wc -l <lines)" = "$count" ] || fail "$trace: $(wc -l <lines) lines for $count events"
	run_ok import "$samples/$trace" -o "$trace.db"
	expect_on "$trace.db" script <lines
done

# Each event has its own text, though more of them differ than are remembered, and some only slightly.
awk 'BEGIN { for (i = 0; i < 9000; i++)
	printf "comm=worker/u8:%d pid=%d prio=120\n", i % 3, 1 + i * i % 2999 }' >wakeups
awk '{ print 1000 * NR, "cpu=0 sched_waking", $0 }' wakeups | make_both many
for input in many.data many.dat; do
	run_ok script -F trace $input
	sed 's/ target_cpu.*//' stdout | cmp - wakeups || fail "$command_line: other fields than were recorded"
done
run_ok import many.dat -o many.db
run_ok script -F trace many.db
sed 's/ target_cpu.*//' stdout | cmp - wakeups || fail "$command_line: other fields than were recorded"

# Lines that start alike keep their own names, CPUs and times, also where the seconds gain a digit.
awk 'BEGIN { for (i = 0; i < 9000; i++)
	printf "%.0f cpu=%d tid=%d %s vec=1\n", 99998000000000 + 400001 * i, i % 3, 1 + i % 7 * i % 400,
		i % 5 ? "softirq_raise" : "softirq_entry" }' | make_trace heads.dat
run_ok script --csv -F comm,tid,cpu,time,event heads.dat
awk -F, 'NR > 1 { printf "%16s %7d [%03d] %5d.%s: %s: \n", $4 == "" ? ":" $3 : $4, $3, $2,
	substr($1, 1, length($1) - 9), substr($1, length($1) - 8), $5 }' stdout >lines
expect_on heads.dat script --ns -F comm,tid,cpu,time,event <lines
