#!/bin/sh
# Bash completes commands, options, classes, sort keys and query names.
# shellcheck source=tests/lib.sh
. "${top_srcdir:?}/tests/lib.sh"

need bash
PATH=$top_builddir:$PATH

# completes WANTED PROGRAM WORD...: the last word is the one being typed.
completes() {
	wanted=$1
	shift
	# shellcheck disable=SC2016  # for bash to expand
	got=$(bash -c '. "$top_srcdir/completion/kwork.bash"
		COMP_WORDS=("$@") COMP_CWORD=$(($# - 1))
		"_${1/-/_}" "$1" "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"
		echo "${COMPREPLY[*]}"' - "$@")
	[ "$got" = "$wanted" ] || fail "$*: '$got', not '$wanted'"
}

completes 'sched-timehist sched-latency' kwork-analyze sched
completes latency kwork-analyze --csv la
completes --raise kwork-analyze latency --ra
completes '' kwork-analyze report --ra
completes irq,softirq kwork-analyze -k irq,so
completes avg kwork-analyze latency -s a
completes max,count kwork-analyze --sort max,co
completes 'first last' kwork-analyze latency --raise ''
completes 'text csv json' kwork-analyze --format ''
completes timehist kwork-analyze queries tim
completes H_XIRR_X kwork-analyze hcall --hcall H_XIRR_
completes '' kwork-analyze -i re
completes --ring kwork-record --ri
completes sched kwork-analyze record -k sc
completes wakeup kwork-analyze hist -k wa
completes '' kwork-analyze report -k wa

# A user's report completes as a built-in one does.
mkdir reports
cat >reports/p99_runs.sql <<'END'
--: option --p99 "flag"
--: option --by cpu|run-class "choice"
--: sort longest ns DESC
SELECT 1 AS ns;
END
export KWORK_QUERIES="$PWD/reports"
completes p99_runs kwork-analyze p9
completes --p99 kwork-analyze p99_runs --p9
completes 'cpu run-class' kwork-analyze p99_runs --by ''
completes longest kwork-analyze p99_runs -s l
