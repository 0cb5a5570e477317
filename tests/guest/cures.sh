# shellcheck shell=sh
# Each refusal for want of privilege names a cure, and that cure works.
# targets: x86-*

paranoia=/proc/sys/kernel/perf_event_paranoid
restriction=/proc/sys/kernel/kptr_restrict

undo() {
	[ -z "${usual_paranoia:-}" ] || echo "$usual_paranoia" >$paranoia
	echo 0 >$restriction
}

# as_user STATUS ARGUMENT...: run the recorder with the capabilities that follow_advice has given.
as_user() {
	wanted_status=$1
	shift
	status=0
	su -s /bin/sh tracer -c "./kwork-record -o out $*" 2>stderr || status=$?
	[ $status = "$wanted_status" ] || fail "with '$given', $*: status $status"
}

start_over() {
	rm -f kwork-record && cp /job/stage/bin/kwork-record .
	given=
}

# Adds the capabilities that the last run named, of which there must be some.
follow_advice() {
	named=$(grep -o 'CAP_[A-Z_]*' stderr | tr '\n' ,)
	[ -n "$named" ] || fail "with '$given': no capability is named"
	given=$given$named
	setcap "${given%,}=ep" kwork-record
}

expect_clean_run() {
	as_user 0 "$@"
	[ "$(wc -l <stderr)" = 1 ] || fail "with '$given', $*: more than the summary"
}

perf_events() {
	start_over
	as_user 1 -k none -e cpu-clock -d 0.1
	follow_advice
	as_user 0 -k none -e cpu-clock -d 0.1
	expect_in stderr 'kernel symbols are hidden'
	follow_advice
	expect_clean_run -k none -e cpu-clock -d 0.1
}

tracefs_and_bpf() {
	start_over
	as_user 1 -b -k irq -d 0.1
	follow_advice
	as_user 0 -b -k irq -d 0.1
	expect_in stderr 'using ftrace events instead'
	follow_advice
	expect_clean_run -b -k irq -d 0.1
	expect_in stderr 'sums of'
}

in_guest() {
	need_bpf
	usual_paranoia=$(cat $paranoia)
	echo 'tracer:x:1000:1000::/:/bin/sh' >>/etc/passwd
	chmod 777 .
	for level in 3 2; do
		echo $level >$paranoia
		perf_events
		tracefs_and_bpf
	done
	case $given in *SYS_ADMIN*) fail "CAP_SYS_ADMIN is asked for where less will do" ;; esac

	# Root without a capability is not told to become root.
	echo 1 >$restriction
	capsh --shell=/bin/sh --drop=cap_syslog -- -c 'kwork-record -k irq -o out -- true' 2>stderr || fail "no CAP_SYSLOG"
	expect_in stderr 'give this container or service CAP_SYSLOG'
	record 0 -k irq -o out -- true
	[ "$(wc -l <stderr)" = 1 ] || fail "kptr_restrict=1 hides the symbols from root"
	rm kwork-record
}
