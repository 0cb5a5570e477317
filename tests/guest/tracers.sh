# shellcheck shell=sh
# The classes function, timerlat and osnoise run their tracers in our instance, and nowhere else.
# A kernel that cannot do so says why, and a killed recorder leaves no tracer running.
# targets: x86-*

has_no_instance() {
	[ -z "$(find "${tracefs:?}/instances" -maxdepth 1 -name 'kwork-record-*')" ]
}

# kill_tracer ARGUMENT...
kill_tracer() {
	start_recorder "$@" -o /dev/null
	[ "$(cat "$tracefs/current_tracer")" = nop ] || fail "the top-level tracer has changed"
	kill -9 "${recorder:?}"
	wait "$recorder" || true
	wait_for has_no_instance
}

record_functions() {
	if [ "${target:?}" = x86-6.1 ] || [ "$target" = x86-6.1-rt ]; then
		record 1 --function vfs_read -- true
		expect_in stderr 'before Linux 6.11 the tracer function_graph cannot run in an instance'
		return
	fi
	record 1 --function vfs_read,no_such_thing -- true
	expect_in stderr "the kernel can trace no function 'no_such_thing'"
	in_background dd if=/dev/zero bs=1
	record 0 -k function --function 'vfs_read,read_zer*' --command-only -o function.dat -- \
		sh -c 'dd if=/dev/zero of=/dev/null bs=1 count=25 2>/dev/null; :'
	stop_loads
	[ "$(trace-cmd report function.dat | grep -c 'read_zero(')" = 25 ] || fail "trace-cmd: function.dat"
	kill_tracer -k none --function vfs_read
}

record_noise() {
	case $target in
	*-rt) ;;
	*)
		record 1 -k timerlat -- true
		expect_in stderr 'no tracer timerlat for the class timerlat: use one built with CONFIG_TIMERLAT_TRACER'
		return
		;;
	esac
	record 0 -k all,timerlat,osnoise -o timerlat.dat -d 1
	trace-cmd report -R timerlat.dat | grep ' timerlat: ' >timerlat.text
	record 0 -k osnoise -o osnoise.dat -d 1
	trace-cmd report osnoise.dat | grep -c '_noise: ' >osnoise.count

	start_recorder -k timerlat -o /dev/null
	kwork-record -k osnoise -o /dev/null -- true 2>second && fail "osnoise runs beside timerlat"
	expect_in second 'kept busy by other tracing'
	stop_recorder
	kill_tracer -k osnoise
	! grep -qs '^osnoise/' /proc/[0-9]*/comm || fail "the threads of osnoise go on"
}

in_guest() {
	record_functions
	record_noise
	expect_no_instance
}

on_host() {
	if [ -e function.dat ]; then
		expect_value 25 "SELECT count(*) FROM spans WHERE class = 'function' AND name = 'read_zero'" function.dat
	fi
	[ -e timerlat.dat ] || return 0
	worst=$(sed -n 's/.*context=1 timer_latency=//p' timerlat.text | sort -n | tail -n 1)
	expect_value "$(grep -c context=1 timerlat.text),$worst" \
		"SELECT count(*), max(runtime_ns) FROM spans WHERE class = 'timerlat' AND name = 'thread'" timerlat.dat
	expect_between 'noise events' "$(cat osnoise.count)" 10
	expect_value "$(cat osnoise.count)" "SELECT count(*) FROM spans WHERE class = 'osnoise'" osnoise.dat
}
