#!/bin/sh
# Views that the user stored in a database obey --time and -C.
# shellcheck source=tests/lib.sh
. "${top_srcdir:?}/tests/lib.sh"

need sqlite3
make_trace work.dat <"$top_srcdir/tests/analyze/work.script"
run_ok import work.dat -o work.db
sqlite3 work.db 'CREATE VIEW runs AS SELECT * FROM kwork;
	CREATE VIEW "on ""top" (how_long) AS SELECT runtime_ns FROM runs;
	CREATE VIEW [on-that] AS SELECT * FROM "on ""top";
	CREATE VIEW raises AS SELECT * FROM ev_softirq_raise;
	CREATE VIEW sums AS SELECT sum(count) AS n FROM run_totals;
	CREATE VIEW whole AS SELECT * FROM main.kwork;
	CREATE VIEW stranded AS SELECT 1'

gives() {
	wanted=$1
	shift
	run_ok sql --csv work.db "$@"
	[ "$(sed 1d stdout)" = "$wanted" ] || fail "$command_line: $(cat stdout)"
}

gives 9 'SELECT count(*) FROM runs'
gives 3 'SELECT count(*) FROM runs' -C 0 --time ,1.005
gives 3 'SELECT count(how_long) FROM "ON-THAT"' -C 0 --time ,1.005
gives 2 'SELECT count(*) FROM raises' --time ,1.005
gives 3 'SELECT n FROM sums' -C 0 --time ,1.005
gives 9 'SELECT count(*) FROM whole' -C 0 --time ,1.005
gives 9 'SELECT count(*) FROM main.runs' -C 0 --time ,1.005

run_ok export work.db -C 0 --time ,1.005 -o out
[ "$(wc -l <out/runs.csv)" -eq 4 ] || fail "export gave $(cat out/runs.csv)"

# A report has a TEMP table of the same name as one of these views.
run_ok sched-latency --time ,1.02 work.db

# The user's TEMP objects win over the copies of stored views, and over the views of later schemas.
gives 2 'CREATE TEMP TABLE runs AS SELECT * FROM raises; SELECT count(*) FROM runs' --time ,1.005
for input in work.db work.dat; do
	for create in 'CREATE TEMP TABLE spans' '/* ; */ create temporary view if not exists "Spans"' \
		'-- A note.
		CREATE TABLE temp.spans'; do
		run_ok sql --csv "$input" -C 0 --time ,1.005 -- "$create AS SELECT * FROM kwork; SELECT count(*) FROM spans"
		[ "$(sed 1d stdout)" = 3 ] || fail "$command_line: $(cat stdout)"
	done
done
