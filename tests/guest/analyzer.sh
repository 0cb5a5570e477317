# shellcheck shell=sh
# On a 32-bit and on a big-endian machine, the analyzer says of the samples what it says here, and
# a database that it writes there opens here.
# targets: arm32 s390x
# needs: analyzer
# files: samples

# each_report COMMAND...: run it with a number and a report's arguments.
each_report() {
	number=0
	while read -r sample words; do
		number=$((number + 1))
		# shellcheck disable=SC2086  # several words
		"$@" $number $words "../files/samples/$sample" </dev/null
	done <<-'END'
		x86-kwork.perf.data report -S
		x86-kwork.perf.data latency --json
		x86-kwork.perf.data sched-timehist --csv
		x86-kwork.perf.data script
		arm32-kwork.trace.dat timehist
		arm32-kwork.trace.dat top --time 20.2,20.7 -C 1
		arm32-kwork.trace.dat sched-latency
		arm32-context-switches.perf.data switches
		ppc64le-hcall.trace.dat hcall -L
		ppc64le-hcall.trace.dat info
		x86-leader.perf.data counters --by task
		x86-rt-cyclictest.trace.dat explain -t 751
		x86-rt-cyclictest.trace.dat hist -k all --csv
	END
}

save() {
	name=$1
	shift
	kwork-analyze "$@" >"$name.out" 2>stderr || fail "kwork-analyze $*"
}

compare() {
	name=$1
	shift
	run_ok "$@"
	expect_stdout <"$name.out"
}

in_guest() {
	each_report save
	save import import ../files/samples/arm32-kwork.trace.dat -o guest.db
	save window report --time 20.2,20.7 guest.db
}

on_host() {
	each_report compare
	compare window report --time 20.2,20.7 ../files/samples/arm32-kwork.trace.dat
	compare 5 timehist guest.db
}
