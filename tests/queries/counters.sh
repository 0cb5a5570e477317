#!/bin/sh
# counters, on traces small enough to check by eye.
# shellcheck source=tests/lib.sh
. "${top_srcdir:?}/tests/lib.sh"

# make_and_import NAME: the script on stdin as NAME.data and NAME.db, both listed in $both.
make_and_import() {
	make_trace "$1.data"
	run_ok import "$1.data" -o "$1.db"
	both="$1.data $1.db"
}

# Each CPU has its own running totals. The deltas are (100,50) (300,600) (200,100) (400,0).
cat >group.script <<'END'
comm 7 "a" tgid=5
comm 8 "b" tgid=8
symbol 0xffffffff81000000 copy
symbol 0xffffffff81000100 spin
group cycles,instructions lost
1000000000 cpu=0 tid=7 ip=0xffffffff81000010 period=9 values=100,50 cycles
1100000000 cpu=1 tid=8 ip=0xffffffff81000110 period=9 values=300,600 cycles
1600000000 cpu=0 tid=8 ip=0xffffffff81000020 period=9 values=300,150 cycles
2200000000 cpu=1 tid=7 user_ip=0x1000 period=9 values=700,600 cycles
END
make_and_import group <group.script
make_trace swapped.data --big-endian --32 --pipe <group.script

expect_on "$both swapped.data" counters <<'END'
               total  event
               1,000  cycles
                 750  instructions              #    0.75 insn per cycle
END
expect_on "$both" counters --by cpu --csv <<'END'
cpu,event,total,percent,readings,running_percent,scaled,ratio,metric
0,cycles,300,30,2,,,,
0,instructions,150,20,2,,,0.5,insn per cycle
1,cycles,700,70,2,,,,
1,instructions,600,80,2,,,0.8571,insn per cycle
END
expect_on "$both" counters --by task --csv <<'END'
tid,pid,comm,event,total,percent,readings,running_percent,scaled,ratio,metric
7,5,a,cycles,500,50,2,,,,
7,5,a,instructions,50,6.67,2,,,0.1,insn per cycle
8,8,b,cycles,500,50,2,,,,
8,8,b,instructions,700,93.33,2,,,1.4,insn per cycle
END
# A ratio does not need its divisor to be shown.
expect_on "$both" counters --by task -e 'instr*' -T 1 --json <<'END'
[
{"tid":8,"pid":8,"comm":"b","event":"instructions","total":700,"percent":93.33,"readings":2,"running_percent":null,"scaled":null,"ratio":1.4,"metric":"insn per cycle"}
]
END
expect_on "$both" counters --by symbol -e cycles --csv <<'END'
symbol,module,event,total,percent,readings,running_percent,scaled,ratio,metric
,,cycles,400,40,1,,,,
copy,[kernel.kallsyms],cycles,300,30,2,,,,
spin,[kernel.kallsyms],cycles,300,30,1,,,,
END
expect_on "$both" counters --interval 0.5 -e cycles <<'END'
          start                total  event
       1.000000                  400  cycles
       1.500000                  200  cycles
       2.000000                  400  cycles
END
expect_on "$both" counters --samples --csv <<'END'
time_ns,cpu,tid,pid,comm,ip,symbol,module,cycles,instructions
1000000000,0,7,5,a,0xffffffff81000010,copy,[kernel.kallsyms],100,50
1100000000,1,8,8,b,0xffffffff81000110,spin,[kernel.kallsyms],300,600
1600000000,0,8,8,b,0xffffffff81000020,copy,[kernel.kallsyms],200,100
2200000000,1,7,5,a,0x1000,,,400,0
END
# A delta is taken from the sample before, also where the selection leaves that one out.
for filter in '--time 1.5,2' '-C 0 -t 8' '-C 0 -n b' '--time 1.2, -p 8'; do
	# shellcheck disable=SC2086  # several words
	expect_on "$both" counters $filter -e cycles --csv <<'END'
event,total,readings,running_percent,scaled,ratio,metric
cycles,200,1,,,,
END
done
expect_on "$both" sql --csv \
	'SELECT s.comm, sum(value) AS n FROM samples AS s JOIN counters USING (seq) GROUP BY 1' <<'END'
comm,n
a,550
b,1200
END

run_ok info group.data
grep -q '^can answer.*counters' stdout || fail "info does not offer counters"
run 2 counters --by cpu --samples group.data
run 2 counters -T 3 group.data
run 2 counters --by core group.data
run 1 counters -e branches group.data
expect_in stderr 'no counter matches -e branches; the trace has cycles, instructions'
run 1 counters "$samples/x86-kwork.perf.data"
expect_in stderr 'no counter samples'

# Inherited: each thread has its own totals, and a new thread with an old tid starts from 0.
make_and_import inherited <<'END'
group cycles inherit
1000 cpu=0 tid=7 values=100 cycles
2000 cpu=0 tid=8 values=150 cycles
3000 cpu=0 tid=7 values=130 cycles
4000 cpu=0 tid=8 values=20 cycles
5000 cpu=0 tid=7 exit parent=1
6000 cpu=0 tid=7 fork parent=1
7000 cpu=0 tid=7 values=500 cycles
END
expect_on "$both" sql --csv 'SELECT tid, value FROM counters' <<'END'
tid,value
7,100
8,150
7,30
8,20
7,500
END

# Plain samples weigh their period, whether each carries it or the attribute does. A ratio's parts
# share a PMU and a scope.
make_and_import plain <<'END'
counter cpu_core/cycles/ type=4 config=1
counter cpu_atom/cycles/ type=8 config=1
counter cpu_core/instructions/ type=4 config=2
counter cpu_atom/instructions:pp/ type=8 config=2
counter cpu_atom/instructions/u type=8 config=3
counter "cache-references/period=40/" type=4 config=4 period=40
counter cache-misses:p type=4 config=5
counter LLC-loads:u type=3 config=2
counter LLC-load-misses:uP type=3 config=65538
1 cpu=0 tid=7 period=1000 cpu_core/cycles/
2 cpu=1 tid=7 period=400 cpu_atom/cycles/
3 cpu=0 tid=7 period=3000 cpu_core/instructions/
4 cpu=1 tid=7 period=200 cpu_atom/instructions:pp/
5 cpu=1 tid=7 period=70 cpu_atom/instructions/u
6 cpu=0 tid=7 "cache-references/period=40/"
7 cpu=0 tid=7 "cache-references/period=40/"
8 cpu=0 tid=7 period=20 cache-misses:p
9 cpu=0 tid=7 period=50 LLC-loads:u
10 cpu=0 tid=7 period=1 LLC-load-misses:uP
END
expect_on "$both" counters --csv <<'END'
event,total,readings,running_percent,scaled,ratio,metric
cpu_core/cycles/,1000,1,,,,
cpu_atom/cycles/,400,1,,,,
cpu_core/instructions/,3000,1,,,3,insn per cycle
cpu_atom/instructions:pp/,200,1,,,0.5,insn per cycle
cpu_atom/instructions/u,70,1,,,,
cache-references/period=40/,80,2,,,,
cache-misses:p,20,1,,,25,% of cache references
LLC-loads:u,50,1,,,,
LLC-load-misses:uP,1,1,,,2,% of LLC-loads
END
expect_on "$both" counters --samples -e cycles --csv <<'END'
time_ns,cpu,tid,pid,comm,ip,symbol,module,cpu_core/cycles/,cpu_atom/cycles/
1,0,7,7,,,,,1000,
2,1,7,7,,,,,,400
END

# Each delta is scaled by its own times: 100 x 2, nothing, 100 x (200 + 100) / 100.
make_and_import shared <<'END'
group cycles times single
1000 cpu=0 tid=7 values=100 enabled=100 running=50 cycles
2000 cpu=0 tid=8 values=100 enabled=300 running=50 cycles
3000 cpu=0 tid=7 values=200 enabled=400 running=150 cycles
END
expect_on "$both" counters <<'END'
               total  event
                 200  cycles                    (multiplexed: ran 37.50%, scaled 500)
END
expect_in stderr 'cycles was multiplexed'

# A task's counter for one CPU does not run while the task is on another. That is no multiplexing.
make_and_import moving <<'END'
group cycles times
1000 cpu=0 tid=7 values=100 enabled=100 running=100 cycles
2000 cpu=1 tid=7 values=100 enabled=200 running=100 cycles
3000 cpu=0 tid=7 values=200 enabled=300 running=200 cycles
END
expect_on "$both" counters --csv <<'END'
event,total,readings,running_percent,scaled,ratio,metric
cycles,300,3,100,,,
END
expect_not_in stderr multiplexed

# The delta after a loss stays in the total, but is nobody's.
make_and_import lossy <<'END'
comm 7 "a"
group cycles
1000 cpu=0 tid=7 values=100 cycles
2000 cpu=0 lost count=9
3000 cpu=0 tid=7 values=1000 cycles
4000 cpu=0 tid=7 values=1100 cycles
END
expect_on "$both" counters --by task <<'END'
task                 tid                total    share  event
[unknown]                                 900   81.82%  cycles
a                      7                  200   18.18%  cycles
END

# With sched_switch as the leader, a delta is the slice of the task that leaves.
make_and_import slices <<'END'
group sched_switch,cycles
1000 cpu=0 values=1,40 sched_switch prev_pid=7 prev_comm=a next_pid=8 next_comm=b
2000 cpu=0 values=2,100 sched_switch prev_pid=8 prev_comm=b next_pid=7 next_comm=a
END
expect_on "$both" counters --samples --csv -e cycles <<'END'
time_ns,cpu,tid,pid,comm,ip,symbol,module,cycles
1000,0,7,7,a,,,,40
2000,0,8,8,b,,,,60
END

make_and_import damaged <<'END'
1000 cpu=0 tid=7 period=5 cycles
2000 cpu=0 tid=7 period=0x7fffffffffffffff cycles
END
for trace in $both; do
	run_ok counters --csv "$trace"
	expect_in stdout 'cycles,5,1,'
	expect_in stderr 'too large to be true'
done

# The sums of the periods that perf script prints for this file.
expect_on "$samples/x86-leader.perf.data" counters --csv <<'END'
event,total,readings,running_percent,scaled,ratio,metric
cpu-clock,2160641454,432,,,,
page-faults,12108,432,,,,
context-switches,2669,432,,,,
END
