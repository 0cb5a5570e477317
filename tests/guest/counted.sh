# shellcheck shell=sh
# An event that can only be counted is read at intervals.
# targets: x86-*

in_guest() {
	[ -e /sys/bus/event_source/devices/msr/events/tsc ] || skip 'the guest has no msr PMU'
	kwork-record --list msr >list
	expect_in list msr/tsc/
	record 0 -k softirq -e msr/tsc/ --interval 0.1 -d 1.55 -o counted.data
	expect_in stderr 'msr/tsc/ cannot be sampled, so it is read every 0.1 s'
	cp stderr counted.summary
	perf script -i counted.data -F period,event >counted.text 2>stderr || fail "perf script: counted.data"
}

on_host() {
	expect_perf_total counted msr/tsc/
	expect_in counted.summary "msr/tsc/ counted ${total:?}"
	expect_between readings "$(grep -c msr/tsc/ counted.text)" 4 32
}
