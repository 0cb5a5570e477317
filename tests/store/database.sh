#!/bin/sh
# import: what it writes, what it never harms, and what is refused as a database.
# shellcheck source=tests/lib.sh
. "${top_srcdir:?}/tests/lib.sh"

need sqlite3
trace=$samples/ppc64le-hcall.trace.dat

stock() {
	[ "$(sqlite3 "$1" "$2")" = "$3" ] || fail "$2 gave $(sqlite3 "$1" "$2" 2>&1), not $3"
}

run_ok import "$trace" -o real.db
stock real.db 'PRAGMA integrity_check' ok
stock real.db 'PRAGMA application_id' 1802990187
stock real.db 'PRAGMA user_version' 3
stock real.db 'SELECT count(*) FROM ev_powerpc_hcall_entry' 1198
stock real.db 'SELECT count(*) FROM ev_sched_switch WHERE common_tid = prev_pid' 1842
stock real.db 'SELECT count(duration_ns) FROM hcalls' 1198
for view in $(sqlite3 real.db "SELECT name FROM sqlite_schema WHERE type = 'view'"); do
	sqlite3 real.db "SELECT * FROM $view LIMIT 1" >/dev/null || fail "stock sqlite3 cannot read $view"
done

# Stock SQLite can go on working with the pages that we wrote.
cp real.db edited.db
stock edited.db 'CREATE INDEX by_task ON run_facts(task); DELETE FROM timeline_facts WHERE id % 3;
	INSERT INTO warnings VALUES (zeroblob(9000)); PRAGMA integrity_check' ok

run_ok info --csv "$trace"
first=$(sed -n 's/^first_ns,//p' stdout)
window=$(echo "$first" | awk '{ printf "%.3f,%.3f", $1 / 1e9 + 0.2, $1 / 1e9 + 0.7 }')
for command in 'report -S' latency timehist top 'hcall -L' 'hcall -P' switches sched-timehist \
	sched-latency events; do
	for selection in '' "--time $window -C 1 --json"; do
		# shellcheck disable=SC2086  # several words
		run_ok $command $selection "$trace"
		mv stdout wanted && mv stderr notes
		# shellcheck disable=SC2086
		run_ok $command $selection real.db
		expect_stdout <wanted
		diff notes stderr || fail "$command_line: other notes than on the trace"
	done
done
gzip <real.db | run_ok events --time "$window" -C 1 --json
expect_stdout <wanted

# Failures leave no half database, and an old one stays whole.
cp real.db old.db
head -c 300000 "$trace" >cut.dat
run 1 import --strict cut.dat -o old.db
(ulimit -f 200 && run 1 import "$trace" -o old.db && expect_in stderr 'File too large')
(ulimit -f 200 && run 1 import "$trace" -o new.db)
cmp real.db old.db || fail 'a failed import changed the old database'
[ "$(echo new.db* old.db*)" = 'new.db* old.db' ] || fail "left behind: $(ls)"

# Where SQLite has no room for a TEMP table or a sort, the message names the folder.
(
	export TMPDIR="$PWD"
	blame="cannot write a temporary file in $PWD (set TMPDIR to move it)"
	numbers='SELECT value FROM generate_series(1, 9000000)'
	run 1 sql "PRAGMA temp.max_page_count = 100; CREATE TEMP TABLE numbers AS $numbers" real.db
	expect_in stderr "$blame: the disk is full"
	ulimit -f 200
	run 1 sql "$numbers ORDER BY -value" real.db
	expect_in stderr "$blame"
)

cp "$trace" keep.dat
run 1 import keep.dat -o keep.dat -f
run 1 import cut.dat -o keep.dat
expect_in stderr 'exists and is not a database'
cmp "$trace" keep.dat || fail 'import harmed a trace'
run 1 import real.db -o again.db
expect_in stderr 'is a database already'

cp real.db newer.db
sqlite3 newer.db 'PRAGMA user_version = 4'
run 1 newer.db
expect_in stderr 'schema is version 4, from a newer kwork-analyze'
sqlite3 foreign.db 'CREATE TABLE t(x)'
run 1 foreign.db
expect_in stderr 'not one from kwork-analyze import'
head -c 100000 real.db >short.db
run 1 short.db
expect_in stderr 'short.db: '
sqlite3 edited.db 'DROP TABLE gaps; CREATE VIEW gaps AS
	WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT i FROM n'
run 1 edited.db
expect_in stderr 'the table gaps is missing'

cp real.db interrupted.db
echo 'a writer was killed' >interrupted.db-journal
run 1 interrupted.db
expect_in stderr 'the -journal file beside it holds an unfinished change'
stock interrupted.db 'SELECT count(*) FROM cpus' 2
run_ok interrupted.db

# Whatever the SQL, the database and its folder stay as they are.
run 1 sql 'DELETE FROM tasks' real.db
run 1 sql "VACUUM INTO 'copy.db'" real.db
run 1 sql "ATTACH 'copy.db' AS copy" real.db
cmp real.db old.db || fail 'sql changed the database'
[ ! -e copy.db ] || fail 'sql wrote a file'
