# shellcheck shell=sh
# Runs one test's in_guest in a folder of its own, and gives it these helpers.
set -eu
tracefs=/sys/kernel/tracing
started=$(date +%s)

fail() {
	echo "FAIL: $*" >&2
	[ ! -s stderr ] || sed 's/^/  stderr: /' stderr >&2
	exit 1
}

# skip REASON: for a tool or feature that the target should have and does not.
skip() {
	echo "skipped: $*" >&2
	exit 77
}

need_bpf() {
	! grep -q 'built without libbpf' /job/stage/bin/kwork-record || skip 'kwork-record was built without BPF'
}

# record STATUS ARGUMENT...: run kwork-record into the file stderr, and expect STATUS.
record() {
	wanted_status=$1
	shift
	status=0
	kwork-record "$@" 2>stderr || status=$?
	[ "$status" = "$wanted_status" ] || fail "kwork-record $*: status $status, not $wanted_status"
}

# expect_in FILE TEXT
expect_in() {
	grep -qF -- "$2" "$1" || fail "no '$2' in $1: $(head -n 20 "$1")"
}

# wait_for COMMAND...: until it succeeds, however slow the machine is.
wait_for() {
	deadline=$(($(date +%s) + 120))
	until "$@" 2>/dev/null; do
		[ "$(date +%s)" -lt "$deadline" ] || fail "waited in vain for: $*"
		sleep 0.1
	done
}

# start_recorder ARGUMENT...: in the background, as $recorder. Returns once it is recording.
start_recorder() {
	start_command kwork-record "$@"
}

# start_command COMMAND...: the same, for a live report or a command that ends by executing kwork-record.
start_command() {
	rm -f stderr && : >stderr
	"$@" 2>stderr &
	recorder=$!
	recorders="${recorders:-} $recorder"
	wait_for has_started
}

has_started() {
	grep -q '; stop with Ctrl-C' stderr && return
	kill -0 "$recorder" || fail "kwork-record did not start" 2>&3
	return 1
} 3>&1

# stop_recorder [SIGNAL]: and expect it to succeed.
stop_recorder() {
	kill -"${1:-INT}" "$recorder"
	wait "$recorder" || fail "kwork-record: status $?"
	recorder=
}

# Stops every recorder that is still running, and expects each to succeed.
stop_recorders() {
	for recorder in $recorders; do
		! kill -0 "$recorder" 2>/dev/null || stop_recorder INT
	done
}

has_grown() {
	[ "$(wc -c <"$1")" -gt "$2" ]
}

expect_no_instance() {
	[ -z "$(ls $tracefs/instances)" ] || fail "left behind: $(ls $tracefs/instances)"
}

# Disk interrupts, loopback traffic, workqueues and task switches.
workload() {
	dd if=/dev/zero of=/job/scratch bs=16k count=20 oflag=direct conv=fsync 2>/dev/null
	ping -q -c 20 -i 0.01 127.0.0.1 >/dev/null
}

# Prints the name of the disk that takes 20 ms for each request.
slow_disk() {
	grep -lx slow /sys/block/*/serial | cut -d/ -f4
}

# in_background COMMAND...: as $load, until stop_loads or the test's end.
in_background() {
	"$@" >/dev/null &
	load=$!
	loads="${loads:-} $load"
}

stop_loads() {
	for load in ${loads:-}; do
		kill "$load" 2>/dev/null || true
		wait "$load" 2>/dev/null || true
	done
	loads=
}

# A test that changes a setting of the guest redefines this, so that a failure stays its own.
undo() {
	:
}

finish() {
	for recorder in ${recorder:-} ${recorders:-}; do kill -9 "$recorder" 2>/dev/null || true; done
	stop_loads
	undo
	echo "in_guest took $(($(date +%s) - started)) s"
}

# shellcheck source=/dev/null
. "./$1.sh"
mkdir "$1"
cd "$1"
trap finish EXIT
in_guest
