# shellcheck shell=sh
# shellcheck source=tests/lib.sh
. "${top_srcdir:?}/tests/lib.sh"

# task_of NAME:TID[:PRIO] sets comm, tid and prio. `idle` is the idle task.
task_of() {
	[ "$1" != idle ] || set -- swapper:0
	comm=${1%%:*}
	tid=${1#*:}
	prio=120
	case $tid in *:*) prio=${tid#*:} tid=${tid%:*} ;; esac
}

# switch TIME CPU PREV STATE NEXT prints a line for mktrace. STATE is 0 for runnable, 1 for asleep.
switch() {
	task_of "$3"
	printf '%s cpu=%s sched_switch prev_comm=%s prev_pid=%s prev_prio=%s prev_state=%s' \
		"$1" "$2" "$comm" "$tid" "$prio" "$4"
	task_of "$5"
	echo " next_comm=$comm next_pid=$tid next_prio=$prio"
}

# wake TIME CPU TASK TARGET_CPU
wake() {
	task_of "$3"
	echo "$1 cpu=$2 sched_waking comm=$comm pid=$tid prio=$prio target_cpu=$4"
}

# irq START END CPU NUMBER NAME
irq() {
	echo "$1 cpu=$3 irq_handler_entry irq=$4 name=$5"
	echo "$2 cpu=$3 irq_handler_exit irq=$4 ret=1"
}

# make_all NAME: the script on stdin as NAME.data, NAME.dat and the database NAME.db.
make_all() {
	make_both "$1"
	run_ok import -o "$1.db" "$1.dat"
}

# run_all NAME ARGUMENT...: on each of the three, which must give the same output.
run_all() {
	stem=$1
	shift
	for suffix in data db dat; do
		run_ok "$@" "$stem.$suffix"
		cp stdout "stdout.$suffix"
		diff -u stdout.data stdout >&2 || fail "$command_line: not as on $stem.data"
	done
}

# expect_columns NAME,NAME...: those columns of the CSV in stdout are the text on stdin.
expect_columns() {
	awk -F, -v names="$1" '
		NR == 1 { count = split(names, wanted); for (i = 1; i <= NF; i++) place[$i] = i; next }
		{ for (i = 1; i <= count; i++) printf "%s%s", $place[wanted[i]], i < count ? "," : "\n" }' \
		stdout >columns
	diff -u - columns >&2 || fail "$command_line: wrong $1"
}
