# shellcheck shell=sh
# The recorder's -b and --trigger, as far as they go before any BPF is loaded.
# shellcheck source=tests/record/lib.sh
. "${top_srcdir:?}/tests/record/lib.sh"

record 0 -b -k 'softirq,workqueue?' --dry-run
expect_stdout <<'END'
back end: bpf
sched:sched_switch
irq:softirq_raise
irq:softirq_entry
irq:softirq_exit
END
refuses 1 'no tracepoints for the class workqueue' -b -k softirq,workqueue --dry-run
for option in '-e block:*' -g '--ring 1M' '--backend perf'; do
	# shellcheck disable=SC2086  # an option and its value
	refuses 2 '-b keeps no events' -b $option --dry-run
done
refuses 2 'give -p to the report' -b -p 1 --dry-run
refuses 2 'leave out --clock' -b --clock boot --dry-run

for trigger in 'softirq.delay>2ms' ' irq:virtio0-req.0.runtime > 1.5us' 'wakeup:kworker/0:1.latency>1s' 'hcall:108.runtime>9ns' \
	'task:cyclictest.delay>1ms' 'task.runtime>1s'; do
	record 0 --ring 1M --trigger "$trigger" --dry-run
done

# bad_trigger LIMIT MESSAGE
bad_trigger() {
	refuses 2 "$2" --ring 1M --trigger "$1" --dry-run
}

bad_trigger softirq.delay 'quote it'
bad_trigger 'softirq>2ms' 'is not CLASS[:NAME].MEASURE>DURATION'
bad_trigger 'softirqs.delay>2ms' "unknown class 'softirqs'; did you mean 'softirq'?"
bad_trigger 'softirq.count>2ms' 'neither runtime nor delay'
bad_trigger 'irq.delay>2ms' 'irq has no delay, only a runtime'
bad_trigger 'wakeup.runtime>2ms' 'wakeup has no runtime, only a delay'
bad_trigger 'softirq.delay>2' 'a unit of ns, us, ms or s'
bad_trigger 'softirq:.delay>2ms' 'a name has 1 to 127 bytes'
bad_trigger "irq:$(printf %0300d 0).runtime>2ms" 'a name has 1 to 127 bytes'
bad_trigger '' 'it has no limit'

# A budget's line will do, if one run or wait can break it.
for trigger in 'softirq NET_RX delay max < 2ms' 'irq * runtime max <= 100 us' 'wakeup "my task" delay max<1s'; do
	record 0 --ring 1M --trigger "$trigger" --dry-run
done
bad_trigger 'softirq * delay p99 < 2ms' 'takes only max'
bad_trigger 'softirq * delay max > 2ms' 'takes only max'
bad_trigger 'lost = 0' 'takes only max'
bad_trigger 'softirq NET_* delay max < 2ms' 'not the pattern'
refuses 2 'give its size too' --trigger 'irq.runtime>1ms' --dry-run
# shellcheck disable=SC2046  # nine options
refuses 2 '8 is the most' --ring 1M $(seq -f '--trigger=irq.runtime>%gms' 9) --dry-run

record 0 --ring 1M --trigger 'irq.runtime>1ms' --times 100 --status-if-fired 3 --dry-run
refuses 2 'not a number from 1 to 100' --ring 1M --trigger 'irq.runtime>1ms' --times 0 --dry-run
refuses 2 'not a number from 1 to 255' --ring 1M --trigger 'irq.runtime>1ms' --status-if-fired 256 --dry-run
refuses 2 'need a --trigger' --ring 1M --times 2 --dry-run
refuses 2 'need a --trigger' --status-if-fired 3 --dry-run
refuses 2 'needs -b' --no-histograms --dry-run

# The programs time no class of spans. Those that are recorded by default must not get in the way.
for class in syscall block lock reclaim cstate kvm marker timerlat osnoise; do
	refuses 2 "-b cannot sum $class" -b -k $class --dry-run
	refuses 2 "-b cannot sum $class" -b -k all,$class --dry-run
	bad_trigger "$class.runtime>2ms" "the class $class cannot be used here; choose from irq, softirq"
done
for classes in '' '-k all' '-k irq,block?'; do
	# shellcheck disable=SC2086  # an option and its value
	record 0 -b $classes --dry-run
	expect_in stdout irq:irq_handler_entry
	# shellcheck disable=SC2086
	record 0 --ring 1M --trigger 'irq.runtime>1ms' $classes --dry-run
done

# This tracefs has no formats, so -b gets no further than them, and tries ftrace.
record 1 -b -k softirq -d 1
[ "$(grep -c '^kwork-record: no BPF: .*; using ftrace events instead$' stderr)" = 1 ] || fail "no word of the fallback"
expect_in stderr 'cannot make an ftrace instance'
[ ! -e kwork.sums ] || fail "a failure left a file"
