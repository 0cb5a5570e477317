#!/bin/sh
# Budgets: a line's own CPUs and threads, and limits on what never ran.
# shellcheck source=tests/scenes.sh
. "${top_srcdir:?}/tests/scenes.sh"

# eth0 runs 2 us on CPU 0 and 9 us on CPU 1, and CPU 2 has no irq. Thread 7 waits 1 ms and thread 8 waits 3 ms.
{
	echo 'symbol 0xffffffff81000000 vmstat_update'
	echo 'symbol 0xffffffff81000100 _etext'
	echo 'enable softirq_raise softirq_entry softirq_exit workqueue_execute_start workqueue_execute_end'
	for cpu in 0 1 2; do switch 1000000000 $cpu idle 0 "hog:$((cpu + 1))"; done
	irq 1500000000 1500002000 0 24 eth0
	irq 1600000000 1600009000 1 24 eth0
	wake 1997000000 1 loop:8 1
	wake 1999000000 0 loop:7 0
	switch 2000000000 0 hog:1 1 loop:7
	switch 2000000000 1 hog:2 1 loop:8
} | make_all two

cat >budget <<'END'
irq eth0 runtime max < 5us cpu=0
irq eth0 runtime max < 5us
irq eth0 on CPU 1 runtime p50 < 5 us
irq * runtime count = 0 cpus: 2
wakeup loop delay max < 2ms tid=7
wakeup loop tid 8 delay mean < 2.5ms
wakeup loop delay mean < 2.5ms
irq * runtime total < 5us tid=1 cpu=0-1
lost = 0 cpu=0
END
for trace in two.data two.dat two.db; do
	run 3 check budget --csv $trace
	expect_columns line,verdict,value,count <<'END'
1,pass,2000,1
2,fail,9000,2
3,fail,9000,1
4,pass,0,0
5,pass,1000000,1
6,fail,3000000,1
7,pass,2000000,2
8,pass,2000,1
9,pass,0,0
END
done
run 3 check budget - <two.dat
expect_in stdout 'ok     irq * runtime count = 0 cpu=2 '
expect_in stdout 'Of 9 limits, 3 failed.'
run 1 check budget --query-file "$top_srcdir/tests/compat/0.1-queries/check.sql" two.dat
expect_in stderr 'older copy'

# verdict STATUS TEXT LINE [OPTION]...: the line gets that status, and the output has the text.
verdict() {
	verdict_status=$1 verdict_text=$2
	echo "$3" >one
	shift 3
	run "$verdict_status" check one "$@" "${trace:?}"
	cat stderr >>stdout
	expect_in stdout "$verdict_text"
}

trace=two.data
verdict 1 'no event on those CPUs' 'irq * runtime max < 1s cpu=9'
verdict 1 'no event on those CPUs' 'lost = 0 cpu=9'
verdict 1 'no event on those CPUs' 'irq * runtime max < 1s cpu=1' -C 0
verdict 3 '1 of 2 names fail' 'wakeup loop delay mean < 2.5ms tid=7,8'
verdict 1 'no task with that tid' 'irq * runtime max < 1s tid=99'
verdict 1 'cpu= takes a list' 'irq * runtime max < 1s cpu=1, 2'
verdict 1 'cpu= takes a list' 'irq * runtime max < 1s cpu='
verdict 1 'tid= takes a list' 'task * delay max < 1s tid=loop'
verdict 1 'cpu= twice' 'irq * runtime max < 1s cpu=1 cpu=2'
verdict 1 'lost takes no tid=' 'lost = 0 tid=7'

verdict 0 'none' 'softirq NET_RX runtime max < 1ms'
verdict 0 'none' 'softirq NET_* delay p99 < 1ms'
verdict 0 'none' 'softirq * runtime load < 1%'
verdict 3 'none' 'softirq NET_RX runtime count > 0'
verdict 3 'none' 'softirq NET_RX runtime rate >= 5/s'
verdict 0 'none' 'irq eth0 runtime max < 1us' --time 1.7,
verdict 0 'none' 'wakeup hog delay max < 1us'
verdict 1 'matches nothing' 'softirq NETRX runtime max < 1ms'
verdict 1 'matches nothing' 'irq eth1 runtime count = 0'
verdict 1 'matches nothing' 'wakeup lop delay max < 1s'
verdict 1 'kwork-record -k timer' 'timer * runtime max < 1ms'
verdict 1 'kwork-record -k block' 'block * runtime max < 1ms dev=sda'

printf 'ffffffff81000000 T vmstat_update\nffffffff81000100 T _etext\n' >kallsyms
verdict 0 'none' 'workqueue vmstat_update runtime max < 1ms' --kallsyms kallsyms
verdict 1 'matches nothing' 'workqueue vmstat_updat runtime max < 1ms' --kallsyms kallsyms

# What other tasks did is unknown, so a quiet name proves nothing.
{
	echo 'cover tasks=some tids=7'
	cat two.script
} | make_trace some.data
trace=some.data
verdict 1 'matches nothing' 'softirq NET_RX runtime max < 1ms'

# Each disk can have a budget of its own.
make_all disks <<'END'
1000 cpu=0 tid=7 block_rq_issue dev=8388608 rwbs=R sector=8 nr_sector=8
1100 cpu=0 tid=7 block_rq_issue dev=271581184 rwbs=R sector=8 nr_sector=8
1200 cpu=0 tid=7 block_rq_complete dev=271581184 rwbs=R sector=8 nr_sector=8
9000 cpu=0 tid=7 block_rq_complete dev=8388608 rwbs=R sector=8 nr_sector=8
9100 cpu=0 tid=7 mm_vmscan_memcg_reclaim_begin
9200 cpu=0 tid=7 mm_vmscan_memcg_reclaim_end
END
cat >budget <<'END'
block read runtime max < 1us dev=259:0
block read runtime max < 1us on device 8:0
block read runtime max < 1us
block write runtime count = 0 dev=8:0
END
run 3 check budget --csv disks.dat
printf '%s\n' pass,100 fail,8000 fail,8000 pass,0 | expect_columns verdict,value
trace=disks.db
verdict 0 '100 ns' 'block read runtime max < 1us dev=259,0'
verdict 1 'no request on that device; it has 8,0 and 259,0' 'block * runtime max < 1s dev=sda'
verdict 1 'only a limit on the class block' 'irq * runtime max < 1s dev=sda'
verdict 1 'lacks vmscan:mm_vmscan_direct_reclaim_begin' 'reclaim direct runtime count = 0'

# This text names neither systems nor its architecture. Only task 8 shows 32 bits, so only its calls have names.
line() {
	echo "  sh-$1  [000] .....  1.0000$2"
}
{
	line 7 '10: sys_enter: NR 54 (1, 0, 0, 0, 0, 0)'
	line 7 '50: sys_exit: NR 54 = 0'
	line 8 '60: sys_enter: NR 120 (1, ffe01000, 0, 0, 0, 0)'
	line 8 '61: sched_process_fork: comm=sh pid=8 child_comm=sh child_pid=9'
	line 8 '62: sys_exit: NR 120 = 9'
	line 8 '70: sys_enter: NR 54 (1, ffe01000, 0, 0, 0, 0)'
	line 8 '71: sys_exit: NR 54 = 0'
	line 8 '80: softirq_entry: vec=3 [action=NET_RX]'
	line 8 '81: softirq_exit: vec=3 [action=NET_RX]'
} >bare.txt
trace=bare.txt
verdict 0 'none' 'softirq HI runtime count = 0'
verdict 0 'none' 'syscall mount runtime count = 0' --arch arm
verdict 1 'Give it, as in --arch' 'syscall mount runtime count = 0'
verdict 1 'Give it, as in --arch' 'syscall ioctl runtime max < 10us'
verdict 0 '2.000 us' 'syscall clone runtime max < 10us'
verdict 3 '40.000 us' 'syscall ioctl runtime max < 10us' --arch arm
verdict 3 '40.000 us' 'syscall * runtime max < 10us'

# With one CPU of two, only a short span is sure to have had no other end. The call that is open at the end is no sign.
make_trace partial.dat --cpus 2 <<'END'
cover cpus=0
option 5 "Linux host 6.1 x86_64\x00"
1000000 cpu=0 tid=7 block_rq_issue dev=1 rwbs=R sector=8 nr_sector=8
1050000 cpu=0 tid=0 block_rq_complete dev=1 rwbs=R sector=8 nr_sector=8
2000000 cpu=0 tid=7 block_rq_issue dev=1 rwbs=R sector=8 nr_sector=8
9000000 cpu=0 tid=0 block_rq_complete dev=1 rwbs=R sector=8 nr_sector=8
10000000 cpu=0 tid=7 block_rq_issue dev=1 rwbs=W sector=8 nr_sector=8
20000000 cpu=0 tid=7 sys_enter id=0
20001000 cpu=0 tid=7 sys_exit id=0
21000000 cpu=0 tid=7 sys_enter id=0
29000000 cpu=0 tid=7 sys_exit id=0
30000000 cpu=0 tid=7 sys_enter id=1
30002000 cpu=0 tid=7 sys_exit id=1
31000000 cpu=0 tid=7 sys_enter id=1
END
run_ok import partial.dat -o partial.db
for trace in partial.dat partial.db; do
	for line in 'block read runtime max < 1ms' 'block write runtime max < 1ms' 'block write runtime p99 < 1ms' \
		'syscall read runtime max < 1ms' 'syscall * runtime count < 9'; do
		verdict 1 'lacks the ends of some of these spans' "$line"
	done
	verdict 3 '50.000 us' 'block read runtime max < 10us'
	verdict 0 '2.000 us' 'syscall write runtime max < 1ms'
	for command in report hist; do
		run_ok $command -k block $trace
		expect_in stderr 'only some CPUs were recorded, and a span may end on any, so the spans that lack an end tend'
	done
	run_ok diff -k block,syscall --metric runtime -s name --csv $trace $trace
	expect_columns class,name,a_count,a_rate,b_load_ns,a_max_ns <<'END'
block,read,1,,,50000
syscall,read,1,,,1000
block,write,0,,,
syscall,write,1,33.333,66667,2000
END
	expect_in stderr 'B has only some CPUs and lacks the ends of spans of 3 names'
done

# As with --command-only, the request ends while a task runs that is not recorded.
make_trace command.dat <<'END'
cover tasks=some
1000000 cpu=0 tid=7 block_rq_issue dev=1 rwbs=R sector=8 nr_sector=8
2000000 cpu=0 tid=7 block_rq_issue dev=1 rwbs=R sector=16 nr_sector=8
2050000 cpu=0 tid=7 block_rq_complete dev=1 rwbs=R sector=16 nr_sector=8
3000000 cpu=0 tid=7 sys_enter id=0
END
for command in hist report; do
	run_ok $command -k block command.dat
	expect_in stderr 'only some tasks were recorded, and a block request ends in an interrupt of whichever task runs'
	expect_not_in stderr 'when the trace began'
done
expect_in stderr '1 span, such as those that reach outside this partial recording'
make_trace whole.dat <<'END'
1000000 cpu=0 tid=7 block_rq_issue dev=1 rwbs=W sector=8 nr_sector=8
2000000 cpu=0 tid=7 block_rq_complete dev=1 rwbs=W sector=8 nr_sector=8
END
run_ok diff -k block --metric runtime -s name --csv whole.dat command.dat
expect_columns name,a_rate,b_rate,b_load_ns <<'END'
read,0,,
write,1000,,
END
