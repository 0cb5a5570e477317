#!/bin/sh
# Buckets and percentiles.
# shellcheck source=tests/scenes.sh
. "${top_srcdir:?}/tests/scenes.sh"

# Runs of 1 to 1000 ns, under two irq numbers and on two CPUs.
awk 'BEGIN { for (i = 1; i <= 1000; i++) {
	printf "%d cpu=%d irq_handler_entry irq=%d name=eth0\n", i * 10000, i % 2, 24 + i % 2
	printf "%d cpu=%d irq_handler_exit irq=%d ret=1\n", i * 10000 + i, i % 2, 24 + i % 2 } }' |
	make_all ramp
run_all ramp hist
expect_stdout <<'END'

irq eth0: runtime, 1000 times
  p50 500 ns   p90 900 ns   p99 990 ns   p99.9 999 ns   max 1.000 us at 0.010000 on CPU 0

        1 ns - 2 ns               1   0.10%  |#                                       |
        2 ns - 4 ns               2   0.20%  |#                                       |
        4 ns - 8 ns               4   0.40%  |#                                       |
        8 ns - 16 ns              8   0.80%  |#                                       |
       16 ns - 32 ns             16   1.60%  |##                                      |
       32 ns - 64 ns             32   3.20%  |###                                     |
       64 ns - 128 ns            64   6.40%  |######                                  |
      128 ns - 256 ns           128  12.80%  |###########                             |
      256 ns - 512 ns           256  25.60%  |#####################                   |
      512 ns - 1.024 us         489  48.90%  |########################################|

END
run_all ramp hist -C 1 --time 0.006,0.007 --csv
expect_stdout <<'END'
class,name,tid,metric,from_ns,to_ns,bucket_count,count,min_ns,mean_ns,p50_ns,p90_ns,p99_ns,p999_ns,max_ns,max_start_ns,max_cpu,p50_low_ns,p90_low_ns,p99_low_ns,p999_low_ns,bounds
irq,eth0,,runtime,512,1024,50,50,601,650,649,689,699,699,699,6990000,1,649,689,699,699,
END
# The run from 5,000,000 to 5,000,500 ns crosses the edge, and counts where it ends.
run_all ramp hist --time 0.0049905,0.005005 --interval 9.75us --csv
echo 1,500,5000250 | expect_columns count,max_ns,start_ns
run 1 hist --delay ramp.dat
expect_in stderr 'kwork-record -k softirq,workqueue'
run 1 hist --delay -k irq ramp.dat
expect_in stderr 'has no delay'
run 1 hist -k hcall ramp.dat
expect_in stderr 'kwork-record -k hcall'

{
	switch 1000 0 idle 0 a:1
	echo '1100 cpu=0 softirq_raise vec=3'
	echo '1200 cpu=0 softirq_raise vec=3'
	echo '1200 cpu=0 softirq_entry vec=3'
	echo '1205 cpu=0 softirq_exit vec=3'
	echo '1300 cpu=0 hcall_entry opcode=0x6c'
	echo '1320 cpu=0 hcall_exit opcode=0x6c'
	wake 2000 0 b:2 0
	wake 2010 0 b:3 0
	switch 2040 0 a:1 0 b:2
	switch 2300 0 b:2 1 b:3
	switch 2310 0 b:3 1 a:1
} | make_all mixed
columns=class,name,tid,metric,from_ns,to_ns,bucket_count
run_all mixed hist --delay --csv
echo softirq,NET_RX,,delay,64,128,1 | expect_columns $columns
run_all mixed hist --delay --raise last --csv
echo softirq,NET_RX,,delay,0,1,1 | expect_columns $columns
run_all mixed hist -k hcall --csv
echo hcall,H_IPI,,runtime,16,32,1 | expect_columns $columns
run_all mixed hist -k wakeup --csv
expect_columns $columns <<'END'
wakeup,b,,delay,32,64,1
wakeup,b,,delay,64,128,0
wakeup,b,,delay,128,256,0
wakeup,b,,delay,256,512,1
END
run_all mixed hist -t 2,3 --csv
expect_columns $columns <<'END'
wakeup,b,3,delay,256,512,1
wakeup,b,2,delay,32,64,1
END
run_all mixed hist -k task --delay -n a --csv
echo task,a,,delay,256,512,1 | expect_columns $columns
run_all mixed hist -k task --top 1 --csv
echo task,a,,runtime,1024,2048,1 | expect_columns $columns
run_all mixed hist -k task --merge
expect_in stdout 'task, all together: runtime, 3 times'
run_all mixed hist -n NET_RX --csv
echo softirq,NET_RX,,runtime,4,8,1 | expect_columns $columns
run_all mixed hist -n nothing
expect_in stderr "no row matches -n 'nothing', which takes a whole name"
expect_not_in stderr 'nothing whole'
run_all mixed hist -k irq,softirq -n a
expect_in stderr "no row matches -n 'a', though the trace has that name"
run_all mixed hist -k softirq --time +0,+1ns
expect_in stderr 'nothing whole matches'

# A wakeup has only a delay, so --metric runtime shows none.
run_all mixed hist -n b --metric runtime --csv
[ "$(cut -d, -f1,4 stdout | uniq | xargs)" = 'class,metric task,runtime' ] || fail "not only runtimes: $(cat stdout)"
run 2 hist -k wakeup --metric runtime mixed.dat
expect_in stderr 'wakeup has only the metric delay'

# Without its driver, a report would find nothing and not say why.
printf '100 cpu=0 softirq_entry vec=3\n900 cpu=0 softirq_exit vec=3\n' | make_trace one.dat
echo '--: include hist' >no_driver.sql
run 1 sql no_driver.sql one.dat
expect_in stderr 'needs the line "--: driver hist"'

# -n alone finds a name in the classes of spans too, and --field takes any integer of an event.
make_all disk <<'END'
1000 cpu=0 tid=7 block_bio_queue dev=1 rwbs=R sector=8 nr_sector=8
1100 cpu=0 tid=7 block_rq_issue dev=1 rwbs=R sector=8 nr_sector=8
1400 cpu=0 tid=8 block_rq_complete dev=1 rwbs=R sector=8 nr_sector=8 error=-5
1500 cpu=1 tid=8 block_rq_complete dev=1 rwbs=R sector=16 nr_sector=8 error=-1
1600 cpu=1 tid=9 block_rq_complete dev=1 rwbs=R sector=24 nr_sector=8 error=0
1700 cpu=1 tid=9 block_rq_complete dev=1 rwbs=R sector=32 nr_sector=8 error=2
END
run_all disk hist -n read --csv
echo block,read,,runtime,256,512,1 | expect_columns $columns
run_all disk hist -n '(b)read:0,1' --csv
echo block,read,,runtime,256,512,1 | expect_columns $columns
run_all disk hist -n read --delay --csv
echo block,read,,delay,64,128,1 | expect_columns $columns
run_all disk hist --field block_rq_complete.error --csv
expect_columns from_value,to_value,bucket_count,count,min,mean,p50,p90,max,max_time_ns,max_cpu <<'END'
-8,-4,1,4,-5,-1,-1,2,2,1700,1
-4,-2,0,4,-5,-1,-1,2,2,1700,1
-2,-1,0,4,-5,-1,-1,2,2,1700,1
-1,0,1,4,-5,-1,-1,2,2,1700,1
0,1,1,4,-5,-1,-1,2,2,1700,1
1,2,0,4,-5,-1,-1,2,2,1700,1
2,4,1,4,-5,-1,-1,2,2,1700,1
END
run_all disk hist --field block:block_rq_complete.sector -t 9 -C 1 --time 0.00000165, --csv
echo block:block_rq_complete,sector,32,64,1 | expect_columns event,field,from_value,to_value,count
run_all disk hist --field block_rq_issue.nr_sector
expect_in stdout 'p50 8 '
run 1 hist --field block_rq_issue.rwbs disk.dat
expect_in stderr 'numeric field'
run 1 hist --field block_rq_isue.bytes disk.dat
expect_in stderr block_rq_issue
run 2 hist --field bytes disk.dat
run 2 hist --field block_rq_issue.bytes -k irq disk.dat

# An array is read by element, in the trace's byte order and with its size of a long.
for machine in '' '--big-endian' '--32 --big-endian'; do
	# shellcheck disable=SC2086
	make_trace calls.dat $machine <<'END'
1000 cpu=0 tid=7 sys_enter id=0 args=3,70000,4096,0,0,9
2000 cpu=0 tid=7 sys_enter id=0 args=5,70000,0x80000000,0,0,11
END
	rm -f calls.db
	run_ok import calls.dat -o calls.db
	for trace in calls.dat calls.db; do
		run_ok hist --field 'sys_enter.args[0]' --csv $trace
		printf 'args[0],2,1,3,5\nargs[0],4,1,3,5\n' | expect_columns field,from_value,bucket_count,min,max
		run_ok hist --field 'raw_syscalls:sys_enter.args[2]' $trace
		expect_in stdout 'max 2147483648 at'
		run_ok hist --field 'sys_enter.args[5]' --csv $trace
		echo 9,11 | expect_columns min,max
	done
done
cat >calls.txt <<'END'
              sh-7       [000] .....     1.000001: sys_enter: NR 0 (3, 11170, 1000, 0, 0, 9)
              sh-7       [000] .....     1.000002: sys_enter: NR 0 (5, 11170, 1a00, 0, 0, b)
END
run_ok hist --field 'sys_enter.args[2]' --csv calls.txt
echo 4096,6656 | expect_columns min,max
for trace in calls.dat calls.txt; do
	run 1 hist --field 'sys_enter.args[6]' $trace
	expect_in stderr 'args has the elements 0 to 5'
	run 1 hist --field sys_enter.args $trace
	expect_in stderr "name an element, such as 'args[0]'"
done
run 1 hist --field 'sys_enter.id[0]' calls.dat
expect_in stderr 'array of numbers'
for index in '[]' '[-1]' '[1' '[0]x' '[99999999999999999999]'; do
	run 2 hist --field "sys_enter.args$index" calls.dat
done

# A refusal does not say that the switches are missing when only the wakeups are.
make_all unwoken <<'END'
1000 cpu=0 sched_switch prev_comm=a prev_pid=7 prev_state=1 next_comm=b next_pid=8
2000 cpu=0 sched_switch prev_comm=b prev_pid=8 prev_state=1 next_comm=a next_pid=7
END
for metric in delay sleep; do
	run 1 hist -k task --metric $metric unwoken.dat
	expect_in stderr 'for this report: sched:sched_waking. Record'
done
echo 'wakeup * delay max < 1s' >unwoken.budget
run 1 check unwoken.budget unwoken.dat
expect_in stderr 'the trace lacks sched:sched_waking. Record'
run 1 hist -k task --delay ramp.dat
expect_in stderr 'for this report: sched:sched_switch, sched:sched_waking. Record'
