#!/bin/sh
# Between perf.data and trace.dat: what carries over, and what a cut keeps.
# shellcheck source=tests/convert/common.sh
. "${top_srcdir:?}/tests/convert/common.sh"

there_and_back() {
	run_ok convert "$1" -o "there.$2"
	run_ok convert "there.$2" -o "back.$3"
	for copy in "there.$2" "back.$3"; do
		expect_same "$1" "$copy" "${4:-report}" --csv
		expect_same "$1" "$copy" latency --csv
		expect_same "$1" "$copy" sched-latency --csv
	done
}

there_and_back "$samples/x86-kwork.perf.data" dat data
there_and_back "$samples/ppc64le-hcall.trace.dat" data dat hcall
make_both big --big-endian --32 <<'END'
symbol 0xc0001000 vmstat_update
symbol 0xc0002000 _etext
comm 7 "a,b \"c\"" tgid=5
100 cpu=0 tid=7 workqueue_activate_work work=0xa0
150 cpu=0 tid=7 sched_waking pid=8 comm=worker
200 cpu=0 sched_switch prev_pid=7 prev_comm="a,b \"c\"" next_pid=8 next_comm=worker
300 cpu=0 workqueue_execute_start work=0xa0 function=0xc0001000
700 cpu=0 workqueue_execute_end work=0xa0 function=0xc0001000
END
there_and_back big.data dat data
there_and_back big.dat data dat
expect_rows back.dat 'SELECT name, tid FROM kwork UNION ALL SELECT comm, pid FROM tasks WHERE tid = 7' <<'END'
vmstat_update,8
"a,b ""c""",5
END

# Every layout, also through a pipe.
while read -r to format options; do
	# shellcheck disable=SC2086  # a list of words
	"$analyze" convert big.dat --to "$to" $options 2>stderr | cat >piped
	expect_same big.dat piped report --csv
	expect_rows piped "SELECT replace(replace(value, ' ', '_'), ',', '') FROM meta WHERE key = 'format'" <<END
$format
END
done <<'END'
trace.dat trace.dat_version_6 --file-version 6
trace.dat trace.dat_version_7 --compression none
trace.dat trace.dat_version_7_zlib --compression zlib -z 9
trace.dat trace.dat_version_7_zstd
perf.data perf.data
perf.data perf.data_zstd -z 3
END

# Call chains become stack events, and come back. A cut keeps the symbols that it points into.
make_trace chains.data <<'END'
symbol 0xffffffff81000000 outer
symbol 0xffffffff81000100 inner
symbol 0xffffffff81000200 after_inner
symbol 0xffffffff81000300 unrelated
symbol 0xffffffff81000400 _etext
100 cpu=0 tid=7 stack=0xffffffff81000110,0xffffffff81000010 user_stack=0x400100 softirq_entry vec=3
200 cpu=0 tid=7 softirq_exit vec=3
300 cpu=0 tid=7 stack=0xffffffff81000310 irq_handler_entry irq=1 name=a
400 cpu=0 tid=7 irq_handler_exit irq=1
END
frames='SELECT k.name, depth, symbol, in_user FROM kwork AS k JOIN stacks USING (stack) ORDER BY 1, 2'
run_ok convert chains.data -o chains.dat
run_ok convert chains.dat -o again.data
expect_same chains.data chains.dat sql --csv "$frames"
expect_same chains.data again.data sql --csv "$frames"
run_ok convert chains.dat -e 'softirq_*' -o cut.dat
expect_rows cut.dat "$frames" <<'END'
NET_RX,0,inner,0
NET_RX,1,outer,0
NET_RX,2,,1
END
expect_rows cut.dat 'SELECT name FROM symbols' <<'END'
outer
inner
after_inner
_etext
END

# --kallsyms is stored, so that the output needs it no more.
grep -v ^symbol "$top_srcdir/tests/analyze/work.script" | make_trace bare.data
printf 'ffffffff81000%s00 t %s\n' 1 vmstat_update 2 flush_to_ldisc 3 _etext >kallsyms
run_ok convert bare.data -o named.dat
expect_in stderr 'no kernel symbols'
run_ok convert bare.data --kallsyms kallsyms -o named.dat
run_ok report named.dat
expect_in stdout '(w)flush_to_ldisc'

# A cut reports what the same options report on the whole.
whole=$samples/x86-rt-cyclictest.trace.dat
for cut in cut.dat cut.data; do
	run_ok convert "$whole" --time 17.5,17.75 -C 1 -o $cut
	run_ok report --csv -k irq,softirq --time 17.5,17.75 -C 1 "$whole"
	cut -d, -f1-6 stdout >expected
	run_ok report --csv -k irq,softirq $cut
	cut -d, -f1-6 stdout | diff -u expected - || fail "$cut differs"
	[ $(($(wc -c <$cut) * 3)) -lt "$(wc -c <"$whole")" ] || fail "$cut is not small"
done

# A tracepoint that two buffers recorded still counts once.
make_trace twice.dat <<'END'
100 cpu=0 softirq_entry vec=3
101 cpu=0 instance=b softirq_entry vec=3
200 cpu=0 softirq_exit vec=3
201 cpu=0 instance=b softirq_exit vec=3
END
run_ok convert twice.dat -o twice.data
run_ok convert twice.data -o twice2.dat
expect_same twice.dat twice2.dat report --csv
expect_in stderr 'recorded more than once'

# A clock that readers scale is not scaled twice.
make_trace uptime.dat --clock uptime <<'END'
100 cpu=0 softirq_entry vec=3
103 cpu=0 softirq_exit vec=3
END
run_ok convert uptime.dat -o uptime2.dat
expect_same uptime.dat uptime2.dat report --csv

# A child that runs in the instant of its birth stays one task.
make_trace birth.dat <<'END'
100 cpu=0 tid=7 sched_process_fork parent_pid=7 child_pid=8 child_comm=kid
100 cpu=0 sched_switch prev_pid=7 next_pid=8 next_comm=kid
200 cpu=0 sched_switch prev_pid=8 prev_comm=kid next_pid=7
END
run_ok convert birth.dat -o birth.data
expect_same birth.dat birth.data sql --csv 'SELECT tid, comm, fork_ns FROM tasks WHERE tid = 8'

# Counters stay in a perf.data, and a cut is not credited with what came before it.
make_trace group.data <<'END'
group cycles,instructions times
100 cpu=0 tid=7 values=500,900 enabled=10 running=10 cycles
150 cpu=0 tid=7 softirq_raise vec=3
200 cpu=0 tid=7 values=600,1200 enabled=30 running=20 cycles
300 cpu=0 tid=7 values=650,1300 enabled=40 running=30 cycles
END
run_ok convert group.data --time 0.00000015, -o late.data
expect_rows late.data 'SELECT time_ns, event, value, estimate FROM counters' <<'END'
200,cycles,100,200
200,instructions,300,600
300,cycles,50,50
300,instructions,100,100
END
make_trace two.data <<'END'
counter first type=0 config=0
counter second type=0 config=1
100 cpu=0 tid=7 second
200 cpu=0 tid=7 first
END
run_ok convert two.data -o two2.data
expect_same two.data two2.data counters --csv
run_ok convert group.data -o group.dat
expect_in stderr 'left out 3 samples of cycles'
run_ok convert "$samples/x86-leader.perf.data" -z 1 -o leader.data
expect_same "$samples/x86-leader.perf.data" leader.data counters --csv
run_ok convert "$samples/arm32-context-switches.perf.data" -o switches.data
expect_same "$samples/arm32-context-switches.perf.data" switches.data switches --csv

# What kwork does not read is named. Bit 11 of sample_type is branch records, and bit 12 registers.
echo '1000 cpu=0 irq_handler_entry irq=24 name=eth0' >one.script
make_trace plain.data --pipe <one.script
run_ok convert plain.data -o out.data
if grep 'does not read' stderr; then fail 'a warning of parts that are not there'; fi
{ cat one.script && echo 'record 71 u64=0,0,0,0,0'; } | make_trace rich.data --pipe
printf '\035' | dd of=rich.data bs=1 seek=49 conv=notrunc 2>/dev/null
run_ok convert rich.data -o out.data
expect_in stderr 'left out what kwork does not read: registers, branch records, AUX data'
