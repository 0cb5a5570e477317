# shellcheck shell=sh
# The sums of kwork-record -b agree with a recording of the same time, and hide nothing from perf.

in_guest() {
	need_bpf
	# In CI, the classes of the default reports. Each class takes a moment to load.
	classes=all
	[ "${target:?}" != x86-6.1 ] || classes=irq,softirq,workqueue,sched
	start_recorder -k $classes -o trace.dat
	ring=${recorder:?}
	mv stderr trace.stderr
	start_recorder -b -k $classes --interval 0.3 -o kwork.sums
	workload
	# One task holds a CPU through whole intervals.
	timeout 1 taskset -c 1 yes >/dev/null || true
	kwork-record --backend perf -k softirq -o perf.data -- ping -q -c 5 -i 0.01 127.0.0.1 >/dev/null
	stop_recorder
	expect_in stderr 'sums of'
	recorder=$ring
	stop_recorder
	expect_in trace.stderr ' 0 lost'
}

# compare COMMAND KEY COLUMN SLACK PERCENT [OPTION]...: each row's COLUMN in the sums is the
# trace's, give or take SLACK and PERCENT. KEY is the number of columns that name a row.
compare() {
	report=$1 key=$2 column=$3 slack=$4 percent=$5
	shift 5
	run_ok "$report" --csv "$@" kwork.sums
	mv stdout sums.csv
	run_ok "$report" --csv "$@" --time "$window" trace.dat
	awk -F, -v key="$key" -v name="$column" -v slack="$slack" -v percent="$percent" -v title="$report $*" '
		FNR == 1 { for (i = 1; i <= NF; i++) if ($i == name) at = i; next }
		{ row = ""; for (i = 1; i <= key; i++) row = row $i " "; rows[row] = 1 }
		FILENAME == "sums.csv" { ours[row] += $at; next }
		{ theirs[row] += $at }
		END {
			for (row in rows) {
				off = ours[row] > theirs[row] ? ours[row] - theirs[row] : theirs[row] - ours[row]
				all += theirs[row]
				all_off += off
				if (off > slack + theirs[row] * percent / 100) {
					printf "%s: %s%.0f in the sums, %.0f in the trace\n", name, row, ours[row], theirs[row]
					bad = 1
				}
			}
			printf "%s: %s is off by %.0f in %.0f\n", title, name, all_off, all
			exit bad || !all
		}' sums.csv stdout || fail "$report $*: $column differs"
}

seconds() {
	run_ok sql --csv "SELECT printf('%d.%09d', value / 1000000000, value % 1000000000) FROM meta WHERE key = '$1'" kwork.sums
	sed 1d stdout
}

on_host() {
	window=$(seconds first_ns),$(seconds last_ns)
	compare report 4 count 3 1 -k all
	# A raise between the two probes of one entry comes before it for one, and after for the other.
	compare latency 4 count 3 4 -k all
	# The two take their times apart, and a busy host may stop the guest in between.
	compare report 1 total_ns 100000000 50 -k all
	compare report 1 self_ns 100000000 50 -k all
	compare latency 1 total_ns 100000000 50 -k all
	compare latency 1 total_ns 100000000 50 -k softirq --raise last
	compare top 1 runtime_ns 100000000 20
	compare top 1 covered_ns 20000000 1 --per-cpu
	[ "$target" != ppc64le ] || compare hcall 2 count 3 1

	run_ok report --csv kwork.sums
	expect_between NET_RX "$(csv_sum count ^softirq,NET_RX,)" 25
	expect_between irqs "$(csv_sum count '^irq,[a-zA-Z]')" 20
	grep -q '^workqueue,[a-z_]*,' stdout || fail "no work function by name"
	run_ok top --csv kwork.sums
	grep -q '^\([0-9]*\),\1,ping,' stdout || fail "no ping in top: $(cat stdout)"

	run_ok latency --csv -n NET_RX perf.data
	expect_between "raises that perf saw" "$(csv_sum count)" 5
}
