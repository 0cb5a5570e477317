#!/bin/sh
# diff matches by name, and claims only what both traces can show.
# shellcheck source=tests/scenes.sh
. "${top_srcdir:?}/tests/scenes.sh"

# work START END ADDRESS
work() {
	echo "$1 cpu=0 tid=6 workqueue_execute_start work=1 function=$3"
	echo "$2 cpu=0 tid=6 workqueue_execute_end work=1 function=$3"
}

# From A to B, eth0's number and the function's address change, and B is twice as long.
{
	irq 1000000000 1000001000 0 24 eth0
	irq 1100000000 1100003000 0 24 eth0
	work 1200000000 1200010000 0xffff1000
	irq 1999999500 2000000000 0 30 floppy
} >a.events
{
	irq 5000000000 5000004000 1 77 eth0
	irq 5100000000 5100008000 0 77 eth0
	work 5200000000 5200100000 0xffff8000
	echo '5300000000 cpu=0 softirq_entry vec=3'
	echo '5300001000 cpu=0 softirq_exit vec=3'
	irq 6999980000 7000000000 0 24 nvme0
} >b.events
printf 'symbol 0xffff1000 flush\nsymbol 0xffff2000 end\n' | cat - a.events | make_all a
printf 'symbol 0xffff8000 flush\nsymbol 0xffff9000 end\n' | cat - b.events | make_all b

run_all b diff --csv a.data
expect_stdout <<'END'
class,name,metric,status,a_count,b_count,a_rate,b_rate,a_mean_ns,b_mean_ns,a_p99_ns,b_p99_ns,a_max_ns,b_max_ns,a_max_start_ns,b_max_start_ns,a_load_ns,b_load_ns,load_change_ns,a_p99_low_ns,b_p99_low_ns,bounds
workqueue,flush,runtime,both,1,1,1,0.5,10000,100000,10000,100000,10000,100000,1200000000,5200000000,10000,50000,40000,10000,100000,
irq,nvme0,runtime,appeared,0,1,0,0.5,,20000,,20000,,20000,,6999980000,0,10000,10000,,20000,
irq,eth0,runtime,both,2,2,2,1,2000,6000,3000,8000,3000,8000,1100000000,5100000000,4000,6000,2000,3000,8000,
irq,floppy,runtime,vanished,1,0,1,0,500,,500,,500,,1999999500,,500,0,-500,500,,
END
expect_in stderr 'only B has their events: softirq runtime'
run_ok diff a.db b.dat
expect_stdout <<'END'
A: a.db, 1.000 s
B: b.dat, 2.000 s

Appeared in B                               Count      Rate/s        Mean         p99         Max      Time/s
  irq nvme0                 runtime  B          1         0.5   20.000 us   20.000 us   20.000 us   10.000 us

In both                                     Count      Rate/s        Mean         p99         Max      Time/s
  workqueue flush           runtime  A          1         1.0   10.000 us   10.000 us   10.000 us   10.000 us
                                     B          1         0.5  100.000 us  100.000 us  100.000 us   50.000 us
                                                       -50.0%       x10.0       x10.0       x10.0        x5.0
  irq eth0                  runtime  A          2         2.0    2.000 us    3.000 us    3.000 us    4.000 us
                                     B          2         1.0    6.000 us    8.000 us    8.000 us    6.000 us
                                                       -50.0%        x3.0        x2.7        x2.7      +50.0%

Vanished from B                             Count      Rate/s        Mean         p99         Max      Time/s
  irq floppy                runtime  A          1         1.0      500 ns      500 ns      500 ns      500 ns
END
run_ok diff -k irq -s rate --csv a.dat b.dat
printf '%s\n' eth0 floppy nvme0 | expect_columns name
run_ok diff -n eth0 --time 1,1.05 --time-b 1.05,1.15 --csv a.dat a.db
echo 20,10,1000,3000 | expect_columns a_rate,b_rate,a_max_ns,b_max_ns

# A copy may take each trace as one JSON value, whose rows have their members in this order.
cat >copy.sql <<'END'
--: include parts/profile
--: rows
SELECT json_extract(:profile_a, '$.rows[0]') AS a, json_extract(json, '$.span_ns') AS b_span_ns FROM profile;
END
run_ok diff -n eth0 --metric runtime --query-file copy.sql --csv a.dat b.dat
expect_stdout <<'END'
a,b_span_ns
"[""irq"",""eth0"",""runtime"",2,4000,3000,3000,1100000000,2.0,4000,3000,3000]",2000000000
END

# CPU 1 lost half of the second, so its one irq stands for two. CPU 0 lost nothing.
{
	irq 1000000000 1000001000 0 24 eth0
	irq 1249997000 1250000000 1 24 eth0
	echo '1750000000 cpu=1 lost count=9'
	irq 1750000000 1750000500 1 30 floppy
	irq 1999999000 2000000000 0 24 eth0
} | make_all lossy
run_all lossy diff -n eth0 --csv a.dat
echo 2,3,4,8000 | expect_columns a_rate,b_count,b_rate,b_load_ns
run_ok diff -n eth0 -C 1 --time 1,1.5 --csv lossy.dat lossy.db
echo 4,4,12000 | expect_columns a_rate,b_rate,b_load_ns
printf 'irq eth0 runtime rate < 3.5/s\nirq eth0 runtime load < 0.0009%%\n' >lossy.budget
run 3 check --csv lossy.budget lossy.dat
printf '%s\n' fail,4 pass,0.001 | expect_columns verdict,value

# Addresses are never matched, and never said to appear or vanish.
make_trace bare-a.dat <a.events
make_trace bare-b.dat <b.events
run_ok diff -k workqueue --csv bare-a.dat bare-b.dat
echo ,both,10000,100000 | expect_columns name,status,a_max_ns,b_max_ns
run_ok diff -k workqueue --csv a.dat bare-b.dat
expect_columns name </dev/null
expect_in stderr 'B lacks the symbols of workqueue functions'
printf '00000000ffff1000 t flush\n00000000ffff2000 t end\n' >a.kallsyms
printf '00000000ffff8000 t flush\n00000000ffff9000 t end\n' >b.kallsyms
run_ok diff -k workqueue --kallsyms a.kallsyms --kallsyms-b b.kallsyms --csv bare-a.dat bare-b.dat
echo flush,both | expect_columns name,status

# Threads whose names hold a number that changes from boot to boot.
for number in 24 77; do
	{
		switch 1000 0 idle 0 "irq/$number-eth0:$number"
		switch 2000 0 "irq/$number-eth0:$number" 1 "kworker/$number:5"
		switch 5000 0 "kworker/$number:5" 1 idle
		echo '6000 cpu=0 lost count=1'
		switch 6000 0 idle 0 a:1
	} | make_trace threads-$number.dat
done
run_ok diff --csv threads-24.dat threads-77.dat
printf '%s\n' irq/eth0,both kworker,both | expect_columns name,status
expect_in stderr 'warning: threads-24.dat: 1 events'
expect_in stderr 'warning: threads-77.dat: 1 events'

run 1 diff a.dat threads-24.dat
expect_in stderr 'no class of events in common'
run 1 diff a.dat missing.dat
run 2 diff a.dat
run 2 diff --time-b x a.dat b.dat
cp a.dat kept.dat
run 1 diff -o a.dat a.dat b.dat
cmp a.dat kept.dat

# What only one side can name is pointed out, and so is the class to record.
cat >spans.events <<'END'
1000 cpu=0 tid=7 contention_begin lock_addr=0xffff1000 flags=32
2000 cpu=0 tid=7 contention_end lock_addr=0xffff1000
3000 cpu=0 tid=7 sys_enter id=3
4000 cpu=0 tid=7 sys_exit id=3
END
make_trace bare.dat <spans.events
printf '00000000ffff1000 d big_lock\n00000000ffff1040 d end\n' >locks.kallsyms
run_ok diff -k lock,syscall --kallsyms-b locks.kallsyms bare.dat bare.dat
expect_in stderr 'only B has locks with a symbol or caller'
expect_in stderr 'A does not tell its architecture'
run_ok diff -k lock,syscall --arch arm bare.dat bare.dat
[ ! -s stderr ] || fail "a note on names that match: $(cat stderr)"
# Spans that both traces have are not left out in silence, and nor is the want of any row.
{ cat spans.events && echo '5000 cpu=0 softirq_entry vec=3' && echo '6000 cpu=0 softirq_exit vec=3'; } | make_trace more.dat
run_ok diff more.dat more.dat
expect_in stderr 'both traces also have spans of lock, syscall, which are compared only if named'
run_ok diff -k all,lock,syscall --arch arm more.dat more.dat
expect_not_in stderr 'also have spans'
run_ok diff --time 0,4.5us more.dat more.dat
expect_in stderr 'nothing whole matches'
# No recording would give an irq a delay, so none is advised.
run 1 diff -k irq --metric delay more.dat more.dat
expect_in stderr 'class irq is raised, so it has no delay'
expect_not_in stderr kwork-record

waits=$top_srcdir/samples/x86-waits.trace.dat
run_ok diff --metric runtime --csv "$waits" "$waits"
expect_in stdout ,runtime,
expect_not_in stdout ,delay,
run 2 diff -k wakeup --metric runtime "$waits" "$waits"

run 1 diff -k syscall,kvm a.dat bare.dat
expect_in stderr 'kwork-record -k syscall,kvm'
