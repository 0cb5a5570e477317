# shellcheck shell=sh
# The histograms of kwork-record -b agree with those of a recording of the same time.
# targets: x86-6.1 x86-6.12 x86-new ppc64le arm32 arm64 s390x

hog='stress-ng -q --cpu 1 --cpu-method loop --taskset 1 --sched fifo --sched-prio'

# start_hog PRIORITY: a real-time task that holds CPU 1, as $worker.
start_hog() {
	# shellcheck disable=SC2086  # the words of a command
	in_background $hog "$1" -t 100
	wait_for has_worker
	workers="$worker ${workers:-}"
}

has_worker() {
	worker=$(tr -d ' ' <"/proc/${load:?}/task/$load/children") && [ -n "$worker" ]
}

# A hog starves its own parent, which so cannot stop it.
undo() {
	for worker in ${workers:-}; do kill -9 "$worker"; done
	workers=
}

in_guest() {
	need_bpf
	classes=irq,softirq,hrtimer,sched
	[ "${target:?}" != ppc64le ] || classes=$classes,hcall
	start_recorder -k $classes -o trace.dat
	tracing=${recorder:?}
	mv stderr trace.stderr
	start_recorder -b -k $classes --interval 0.5 -o kwork.sums
	workload
	# These two preempt each other. Their tids are WAIT_SLOTS apart, so their waits want the same slot.
	in_background taskset -c 1 yes
	first=${load:?}
	echo $((first + 16383)) >/proc/sys/kernel/ns_last_pid
	in_background taskset -c 1 yes
	echo "$first" >/proc/sys/kernel/ns_last_pid
	sleep 1
	stop_loads
	for task in $$ "$recorder" "$tracing"; do taskset -p 1 "$task" >/dev/null; done
	# The first waits to the end. The second waits for over 2.1 s, where the upper half of the buckets starts.
	start_hog 10
	start_hog 20
	echo "$worker" >worker
	$hog 30 -t 3
	sleep 0.1
	stop_recorder
	undo
	recorder=$tracing
	stop_recorder
	expect_in trace.stderr ' 0 lost'
}

# compare OPTION...: the summary has the trace's values, but that the two take their times apart. So
# below each edge of a bucket it has at least those that the trace has a bucket lower, and the
# other way round. The slack is for the values at the edges of the window.
compare() {
	run_ok hist --csv --merge "$@" kwork.sums
	mv stdout sums.csv
	run_ok hist --csv --merge "$@" --time "$window" trace.dat
	awk -F, -v title="hist $*" '
		FNR == 1 { side++; next }
		{ count[side] += $7; for (edge = 2 ^ 40; edge >= $6; edge /= 2) below[side, edge] += $7 }
		END {
			slack = 4 + count[2] / 20
			printf "%s: %d in the summary, %d in the trace\n", title, count[1], count[2]
			for (edge = 2 ^ 16; edge < 2 ^ 39; edge *= 2)
				for (side = 1; side <= 2; side++)
					if (below[side, edge] > below[3 - side, edge * 2] + slack) {
						printf "%d values below %d ns, but only %d below twice that\n", below[side, edge], edge,
							below[3 - side, edge * 2]
						bad = 1
					}
			exit bad || count[1] < 20
		}' CONVFMT=%.0f sums.csv stdout || fail "hist $*: the histograms differ"
}

on_host() {
	window=$(sql_value "SELECT group_concat(printf('%d.%09d', value / 1000000000, value % 1000000000))
		FROM meta WHERE key IN ('first_ns', 'last_ns')" kwork.sums | tr -d '"')
	for class in irq softirq hrtimer task; do compare -k $class; done
	for class in softirq hrtimer task wakeup; do compare -k $class --delay; done
	compare -k softirq --delay --raise last
	compare -k task --delay -n yes
	[ "$target" != ppc64le ] || compare -k hcall

	# The analyzer drops the buckets of a row if they do not fit its count, its shortest and its longest.
	expect_between 'values in no bucket' \
		"$(sql_value 'SELECT count(*) FROM _summary_ranges WHERE bucket IS NULL AND NOT is_unfinished' kwork.sums)" 0 0

	run_ok hist --csv -k task --delay -t "$(cat worker)" kwork.sums
	expect_between 'long waits' "$(awk -F, 'NR > 1 && $5 >= 2 ^ 31 { n += $7 } END { print n + 0 }' stdout)" 1 1

	printf '%s\n' 'task stress-ng* delay max < 2s' 'wakeup ping delay p50 < 1s' >budget
	run 3 check budget kwork.sums
	grep -q '^FAIL .* at least .* until the recording ended' stdout || fail "no hog is starved: $(cat stdout)"
	grep -q '^ok  *wakeup ping' stdout || fail "ping does not pass: $(cat stdout)"
	run_ok diff --csv -k softirq -n NET_RX kwork.sums trace.dat
	expect_in stdout softirq,NET_RX,delay,both,
}
