#!/bin/sh
# Budgets: verdicts, statuses, and bad lines.
# shellcheck source=tests/scenes.sh
. "${top_srcdir:?}/tests/scenes.sh"

# Over one second, NET_RX is delayed by 1 to 100 us.
{
	echo 'comm 7 "Web Content"'
	switch 1000000000 0 idle 0 a:1
	awk 'BEGIN { for (i = 1; i <= 100; i++) {
		printf "%d cpu=0 softirq_raise vec=3\n", 1e9 + i * 1e6
		printf "%d cpu=0 softirq_entry vec=3\n", 1e9 + i * 1e6 + i * 1000
		printf "%d cpu=0 softirq_exit vec=3\n", 1e9 + i * 1e6 + i * 1000 + 200000 } }'
	irq 1500000000 1500002000 0 24 eth0-rx
	irq 1600000000 1600009000 1 25 eth0-tx
	wake 1999000000 0 '"Web Content":7' 0
	switch 2000000000 0 a:1 1 '"Web Content":7'
} | make_all net

cat >budget <<'END'
# The network must keep up.
softirq NET_RX delay p99 < 100us
softirq NET_RX delay max < 100us  # It is exactly that.

irq eth0-* runtime max <= 5us
wakeup "Web Content" delay mean < 2ms
lost = 0
END
for trace in net.data net.dat net.db; do
	run 3 check budget $trace
	expect_stdout <<'END'
ok     softirq NET_RX delay p99 < 100us       99.000 us; worst of 100: 100.000 us at 1.100000 on CPU 0
FAIL   softirq NET_RX delay max < 100us       100.000 us; worst of 100: 100.000 us at 1.100000 on CPU 0
FAIL   irq eth0-* runtime max <= 5us          9.000 us for eth0-tx; worst of 1: 9.000 us at 1.600000 on CPU 1; 1 of 2 names fail
ok     wakeup "Web Content" delay mean < 2ms  1.000 ms; worst of 1: 1.000 ms at 1.999000 on CPU 0
ok     lost = 0                               none

Of 5 limits, 2 failed.
END
done
run 3 check budget --csv -o verdicts.csv net.dat
cp verdicts.csv stdout
expect_columns line,verdict,name,value,bound,worst_start_ns <<'END'
2,pass,NET_RX,99000,100000,1100000000
3,fail,NET_RX,100000,100000,1100000000
5,fail,eth0-tx,9000,5000,1600000000
6,pass,Web Content,1000000,2000000,1999000000
7,pass,,0,0,
END
run 1 check budget -o budget net.dat
expect_in budget 'lost = 0'

# verdict STATUS LINE [OPTION]...
verdict() {
	printf '%b' "$2" >one
	verdict_status=$1
	shift 2
	run "$verdict_status" check one "$@" "${trace:?}"
}

# Each holds at its exact value, and not just beside it.
trace=net.db
for limit in 'delay p50:50us' 'delay p99.9:100us' 'delay min:1us' 'delay mean:50.5us' 'delay total:5.05ms' \
	'runtime count:100' 'runtime rate:100/s' 'runtime load:2%'; do
	verdict 0 "softirq NET_RX ${limit%:*} <= ${limit#*:}\nsoftirq NET_RX ${limit%:*} >= ${limit#*:}\nsoftirq * ${limit%:*} = ${limit#*:}"
	verdict 3 "softirq NET_RX ${limit%:*} < ${limit#*:}\nsoftirq NET_RX ${limit%:*} > ${limit#*:}"
	expect_in stdout 'Of 2 limits, 2 failed.'
done
verdict 3 'irq * runtime max > 5us'
expect_in stdout 'for eth0-rx'
verdict 0 'irq * runtime max < 5us' -C 0
verdict 0 'softirq NET_RX delay max < 100us' --time ,1.0999

# As editors and people write it.
verdict 3 '\0357\0273\0277Softirq\tNET_RX  Delay P99<99 \0302\0265s\r\n'
expect_in stdout 'softirq NET_RX delay p99 < 99us'
verdict 3 '# old Mac\rsoftirq\0302\0240NET_RX delay avg \0342\0211\0244 50us\rlost==0'
expect_in stdout 'Of 2 limits, 1 failed.'

# A trigger's spelling says what breaks the limit.
verdict 0 'softirq:NET_RX.delay>100us\n softirq.latency > 0.1ms # any vector'
expect_in stdout 'softirq NET_RX delay max <= 100us'
verdict 3 'softirq:NET_RX.delay>99999ns'

# A limit that matches nothing is an error, even beside a breach.
verdict 1 'softirq NET_RX delay max < 1us\nsoftirq NETRX delay max < 1s'
expect_in stderr 'one: line 2: it matches nothing; the commonest names are NET_RX'
expect_in stdout 'Of 2 limits, 1 failed and 1 could not be checked.'
verdict 1 'workqueue * runtime count = 0'
expect_in stderr 'kwork-record -k workqueue'

# bad LINE MESSAGE
bad() {
	verdict 1 "lost = 0\n\n$1\n"
	expect_in stderr "one: line 3: "
	expect_in stderr "$2"
	expect_stdout </dev/null
}
bad 'softirg NET_RX delay max < 1us' "did you mean 'softirq'"
bad 'softirq NET_RX delay max < 200' 'a unit of ns, us, ms or s'
bad 'softirq NET_RX delay max < 1,5ms' "not '1,5ms'"
bad 'softirq NET_RX delay max < 1 500us' "not '1 500us'"
bad 'softirq NET_RX delay count < 1.000' 'a whole number'
bad 'softirq NET_RX delay p999 < 1us' 'above p100'
bad 'softirq NET_RX delay mxa < 1us' 'unknown statistic'
bad 'softirq NET_RX delay max =< 1us' "'=<' stands where"
bad 'softirq NET_RX max < 1us' 'a limit is CLASS NAME'
bad 'irq eth0 delay max < 1us' 'irq has no delay'
bad 'task Web Content delay max < 1us' 'double quotes'
bad 'task "Web delay max < 1us' 'not closed'
verdict 1 '# nothing\n'
expect_in stderr 'no limits'
run 1 check net.dat budget
expect_in stderr 'not a budget'
run 2 check

# A task that never gets the CPU again has no whole wait, but must not pass.
{
	switch 1000 0 idle 0 hog:9
	wake 2000 0 victim:7 0
	switch 2500 0 hog:9 0 victim:7
	switch 3000 0 victim:7 1 hog:9
	wake 4000 0 victim:7 0
	irq 8000 9000 0 24 eth0
} >starved.script
make_trace starved.dat <starved.script
trace=starved.dat
verdict 3 'wakeup victim delay max < 1us\ntask v* delay max < 1us'
expect_in stdout 'at least 5.000 us, from 0.000004 until the recording ended'
expect_in stdout 'Of 2 limits, 2 failed.'
verdict 0 'wakeup victim delay max < 6us\nwakeup victim delay count = 1'
# One that is exiting may have run under no tid.
sed '/^4000 /i 3500 cpu=0 sched_process_exit comm=victim pid=7' starved.script | make_trace starved.dat
verdict 0 'wakeup victim delay max < 1us'
# It may have run on a CPU that was not recorded.
make_trace starved.dat --cpus 2 <starved.script
verdict 0 'wakeup victim delay max < 1us'

for count in count=40 ''; do
	{
		irq 1000 2000 0 24 eth0
		echo "9000 cpu=0 lost $count"
		irq 9000 9500 0 24 eth0
	} | make_trace "lost-$count.dat"
done
trace=lost-count=40.dat
verdict 3 'lost = 0'
expect_in stdout '40 in 1 gap; the longest at 0.000002 on CPU 0'
verdict 0 'lost <= 40'
trace=lost-.dat
verdict 3 'lost < 1000000'
expect_in stdout 'an unknown number in 1 gap'

# Pairs that an import has stored need no --pair.
printf '100 cpu=0 softirq_entry vec=3\n900 cpu=0 softirq_exit vec=3\n' | make_trace paired.dat
run_ok import --pair softirq_entry,softirq_exit paired.dat -o paired.db
trace=paired.db
verdict 3 'pair * runtime max < 800ns'
verdict 0 'pair * runtime max <= 800ns'

# A name that starts with a dot does not make the short spelling, whatever the blanks and the metric's name.
irq 1500000000 1500002000 0 24 .eth | make_trace dotted.dat
printf 'irq\t.eth\truntime\tmax\t<\t3us\n' >dotted
run_ok check dotted dotted.dat
expect_in stdout 'ok     irq .eth runtime max < 3us  2.000 us'
echo 'irq .eth latency max < 3us' >dotted
run 1 check dotted dotted.dat
expect_in stderr 'irq has no delay'
