# shellcheck shell=sh
# critical-path finds the planted cause of each slow request in a plain recording.
# targets: x86-*
# programs: plant

scenarios='pipeline inversion hog disk flock busy-server sleepy-server child relay throttle healthy'

in_guest() {
	# A kernel that cannot copy markers to an instance must be asked for them.
	[ -e "${tracefs:?}/options/copy_trace_marker" ] || set -- -k all,marker
	record 0 "$@" -- sh -ec "for s in $scenarios; do echo \$s \$(../files/plant \$s 400); done >truth"
}

undo() {
	rmdir /sys/fs/cgroup/web || true
	echo -cpu >/sys/fs/cgroup/cgroup.subtree_control
}

on_host() {
	[ "$(cut -d ' ' -f 1 truth | xargs)" = "$scenarios" ] || fail "not all scenarios ran: $(cat truth)"
	run_ok critical-path --span request --top 99 --csv trace.dat
	# The first row of each path is its largest.
	awk -F, 'NR > 1 && !seen[$8]++ { print $9, $1, $3, $4, $6 + 0 }' stdout | sort >found
	cut -d ' ' -f 2- truth | sort | diff -u - found >&2 || fail "wrong causes for: $(cat truth)"
}
