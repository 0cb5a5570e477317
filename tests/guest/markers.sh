# shellcheck shell=sh
# Writes to the top-level trace_marker are in the recording, among the other events and in order.
# Where the kernel cannot copy them the recorder says so, and its cures work. Others still get theirs.
# targets: x86-*

can_copy() {
	[ -e "${tracefs:?}/options/copy_trace_marker" ]
}

in_top_level() {
	grep -c "$1" "$tracefs/trace" || true
}

# Each of 300 sections holds a few task switches, and CPUs take turns.
write_program() {
	cat >program <<-END
		exec 3>$tracefs/trace_marker
		for i in \$(seq 300); do
			echo "B|\$\$|request" >&3
			[ \$((i % 30)) != 0 ] || taskset -p \$((i / 30 % 2 + 1)) \$\$ >/dev/null
			echo "E|\$\$" >&3
		done
	END
}

# An instance that refuses a marker would keep it from the top-level buffer, and fail the write.
# One that gets copies is removed when its recorder is killed.
others_keep_their_markers() {
	start_recorder -k softirq,marker -C 0 -o one_cpu.dat
	taskset -c 1 sh -c "echo beside >$tracefs/trace_marker" || fail "-C makes a write fail"
	kill -9 "${recorder:?}"
	wait "$recorder" || true
	! can_copy || wait_for test ! -e "$tracefs/instances/kwork-markers-$recorder"
	echo after >"$tracefs/trace_marker" || fail "a killed recorder makes a write fail"
	[ "$(in_top_level 'beside\|after')" = 2 ] || fail "the top-level buffer lacks markers"
}

# Killed together with the process that would remove it, a recorder leaves an instance that gets copies.
leftover_harms_nobody() {
	start_recorder -k softirq,marker -o left.dat
	kill -9 "$(tr -d ' ' <"/proc/$recorder/task/$recorder/children")" "$recorder"
	wait "$recorder" || true
	[ "$(cat "$tracefs/instances/kwork-markers-$recorder/options/copy_trace_marker")" = 1 ] || fail "no leftover"
	for i in $(seq 1000); do
		echo "left over $i" || fail "a leftover instance makes a write fail"
	done >"$tracefs/trace_marker"
	[ "$(in_top_level 'left over')" = 1000 ] || fail "a leftover instance takes markers"
}

try_the_cures() {
	record 0 -o missed.dat -- sh program
	expect_in stderr "some writes to $tracefs/trace_marker are not in the recording"
	expect_in stderr 'give -k all,marker'
	[ "$(in_top_level request)" -gt 0 ] || fail "the command's markers were taken unasked"

	start_recorder -k marker -o direct.dat
	sh -c "echo 'B|1|request'; echo 'E|1'" >"$(sed -n 's/.*: write to //p' stderr)"
	stop_recorder

	# With shared mounts, as under systemd, no option is needed, and nobody else sees the redirection.
	unshare -m sh -c "mount --make-rshared / && kwork-record -o shared.dat -- \
		sh -c 'sh program; grep -c trace_marker /proc/\$PPID/mounts >leaked; :'" 2>stderr
	[ "$(cat leaked)" = 0 ] || fail "the redirection is seen outside the command"

	echo 1 >"$tracefs/events/task/task_rename/enable"
	: >"$tracefs/trace"
	record 0 -k marker -o busy.dat -- sh program
	expect_in stderr 'are not recorded'
	[ "$(in_top_level request)" -gt 0 ] || fail "another tracer's markers were taken"
}

in_guest() {
	write_program
	classes=sched,marker
	! can_copy || classes=all
	for backend in ftrace perf; do
		record 0 --backend $backend -k $classes -o $backend.out -- sh program
		[ "$(wc -l <stderr)" = 1 ] || fail "$backend: more than the summary"
		cp stderr $backend.summary
		record 0 --backend $backend -k sched,syscall,marker --ring 64K -o $backend.ring -- sh program
	done
	[ "$(trace-cmd report ftrace.out | grep -c 'B|[0-9]*|request')" = 300 ] || fail "trace-cmd lacks markers"
	[ "$(perf script -i perf.out | grep -c 'B|[0-9]*|request')" = 300 ] || fail "perf lacks markers"
	record 0 -o /dev/null -- true
	[ "$(wc -l <stderr)" = 1 ] || fail "a recording with no markers talks of them"

	if can_copy; then
		[ "$(in_top_level request)" -gt 0 ] || fail "the top-level buffer got no copy"
	else
		try_the_cures
	fi
	undo
	others_keep_their_markers
	! can_copy || leftover_harms_nobody
	record 0 -k softirq -o /dev/null -- true
	expect_no_instance
}

undo() {
	echo 0 >"$tracefs/events/task/task_rename/enable"
	: >"$tracefs/trace"
}

expect_requests() {
	expect_value "$1" "SELECT count(*) FROM spans WHERE class = 'marker' AND name = 'request'" "$2"
	[ ! -s stderr ] || fail "warnings about $2"
}

on_host() {
	for backend in ftrace perf; do
		expect_requests 300 $backend.out
		# The ring has dropped most syscalls, and the markers of that time must have gone with them.
		# Each marker is a write, which has the number 1.
		writes=$(sql_value "SELECT count(*) FROM ev_sys_enter WHERE id = 1" $backend.ring)
		expect_between "$backend: writes in the ring" "$writes" 1 400
		expect_between "$backend: markers in the ring" "$(sql_value 'SELECT count(*) FROM ev_print' $backend.ring)" \
			$((writes - 20)) $((writes + 10))
		run_ok events --csv $backend.out
		expect_in $backend.summary " $(csv_sum count) events, 0 lost, "
		run_ok timehist -k marker $backend.out
		expect_in stdout ' sh'
	done
	[ ! -e shared.dat ] || expect_requests 300 shared.dat
	[ ! -e direct.dat ] || expect_requests 1 direct.dat
}
