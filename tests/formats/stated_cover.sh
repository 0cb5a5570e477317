#!/bin/sh
# What a file states about the CPUs and tasks that it recorded, and that convert carries it over.
# shellcheck source=tests/formats/common.sh
. "${top_srcdir:?}/tests/formats/common.sh"

# expect_cover 'LINE;LINE...' FILE [OPTION]...: the statement in a converted copy of the file.
expect_cover() {
	wanted=$1
	shift
	run_ok convert "$@" -o copy.data
	found=$(tail -c "+$(($(offset_of copy.data gaps-complete) + 15))" copy.data | paste -sd';')
	[ "$found" = "$wanted" ] || fail "$command_line: '$found', not '$wanted'"
}

events='1000 cpu=0 softirq_entry vec=3
2000 cpu=1 softirq_entry vec=3
3000 cpu=2 softirq_entry vec=3'

# expect_of COVER LINE...: the cover of a perf.data that has those lines and the events above.
expect_of() {
	cover=$1
	shift
	printf '%s\n' "$events" "$@" >in.script
	for abi in '' --big-endian --pipe; do
		make_trace in.data ${abi:+"$abi"} <in.script
		expect_cover "$cover" in.data
	done
}

expect_of 'tasks unknown'
expect_of 'tasks all' 'command perf record -ag -e sched:sched_switch ls -C 1'
expect_of 'tasks all' 'command perf record --call-graph fp -a -- ls -p 1'
expect_of 'cpus 0,2-3;tasks all' 'command perf sched record -gC0,2-3 sleep 1'
expect_of 'cpus 1;tasks all' 'command perf record "--cpu=1"'
expect_of 'tasks unknown' 'command perf record ls -a'
expect_of 'tasks unknown' 'command perf record --overwrite ls -a'
expect_of 'tasks unknown' 'command perf record -o -a ls'
for option in '-p 7' -t7 '--uid 1000' '-G web'; do
	expect_of 'tasks some' "command perf record -a $option"
done
expect_of 'tasks some' 'command perf record -a -e irq:*,sched:* --filter "prev_pid == 7"'
expect_of 'tasks unknown' 'command perf record -a -e sched:sched_switch --exclude-perf'
expect_of 'tasks all' 'command perf record -a -e sched:sched_switch -e irq:softirq_entry --filter "vec == 3"'
expect_of 'cpus 2;tasks all' 'feature 5 "kwork-record 0.1"' 'command kwork-record -d 1 -C 2'
expect_of 'tasks some' 'feature 5 "kwork-record 0.1"' 'command kwork-record -z 3 -p 7'

# The id index beats the maps, and the dummy event that perf opens on every CPU does not count.
expect_of 'cpus 1-2;tasks some;tid 7;tid 9' 'counter dummy' \
	'record 69 u64=4 u64=2,0,1,9 u64=3,1,2,7 u64=66058,2,0,-1 u64=66059,3,1,-1' \
	'record 74 u16=2,0,0,2'
expect_of 'cpus 0;tasks all' 'command perf kwork record' 'record 69 u64=1 u64=1,0,0,-1'
# Without the command line, nothing rules out a cgroup or a filter.
expect_of 'cpus 0;tasks unknown' 'record 69 u64=1 u64=1,0,0,-1'
expect_of 'tasks some;tid 7' 'record 69 u64=1 u64=1,0,-1,7'
expect_of 'cpus 1-2;tasks some;tid 7' 'record 73 u64=1,7,0,0' 'record 74 u16=2,0,1,2'
expect_of 'cpus 0,2;tasks unknown' 'record 74 u16=0,2,0,2'
expect_of 'tasks unknown' 'record 74 u16=0,1,-1'
expect_of 'cpus 1-2,32;tasks unknown' 'record 74 u16=1,2,4 u32=6,1'
expect_of 'cpus 1-2,64;tasks unknown' 'record 74 u16=1,2,8 u32=0 u64=6,1'
# A switch record of one task's counter.
expect_of 'tasks some' 'record 14 u32=7,7 u64=1500 u32=0,0 u64=1'
# This one's command line holds only perf's name.
expect_cover 'cpus 0-3;tasks unknown' "$samples/x86-kwork.perf.data"

# Our own statement survives both formats, and -C narrows it.
make_both own <<END
cover cpus=0-3 tasks=some tids=7,8 children
$events
2500 cpu=1 offline
2800 cpu=1 online
2900 cpu=1 offline
END
gaps='SELECT start_ns, end_ns, cpu, cause FROM gaps'
for from in own.dat own.data; do
	for to in out.dat out.data; do
		run_ok convert $from -o $to
		expect_cover 'cpus 0-3;tasks some;tid 7;tid 8;children' $to
		for file in $from $to; do
			expect_rows "$file" "$gaps" 2500,2800,1,offline 2900,3000,1,offline
		done
		run_ok convert $from -C 0,2 -o $to
		expect_cover 'cpus 0,2;tasks some;tid 7;tid 8;children' $to
	done
done

# A cut claims no CPU that its source does not show.
echo "$events" | make_trace plain.dat --cpus 4
expect_cover 'cpus 2;tasks unknown' plain.dat -C 2-3

printf '%s\n' "$events" 'option 0x4b58 "later kind\ngap 0 20 10 1 lost\n"' | make_trace bad.dat
run_ok info bad.dat
expect_in stderr 'line 2 of its list of CPUs, tasks and gaps is not understood'
run 1 info --strict bad.dat

# What only the running machine could tell survives a conversion and the way back.
machine='wall-clock 1700000000000000000
boot-id 0b1e-77
cgroup 7 /web/a b.scope
device 8388608 sda
idle-state -1 2 C1E
idle-state 1 2 cluster-sleep'
{
	echo "$machine" | sed 's/^/state /'
	printf '%s\n' "$events" 'enable sched_switch' 'state event sched:sched_switch'
} | make_both machine
for from in machine.dat machine.data; do
	run_ok convert $from -o there.dat
	run_ok convert there.dat -o back.data
	echo "$machine" | while read -r line; do
		grep -aq "$line\$" back.data || fail "$from loses '$line'"
	done
	for file in $from there.dat back.data; do
		expect_rows "$file" "SELECT count FROM event_types WHERE name = 'sched_switch'" 0
	done
done
