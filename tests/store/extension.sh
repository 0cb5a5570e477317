#!/bin/sh
# kwork.so brings our functions and the seeking tables to the stock sqlite3.
# shellcheck source=tests/lib.sh
. "${top_srcdir:?}/tests/lib.sh"

need sqlite3
make_trace work.dat <"$top_srcdir/tests/analyze/work.script"
run_ok import work.dat -o work.db
cp work.db before.db
gzip -dc "$top_srcdir/tests/compat/0.1/schema-1.db.gz" >old.db
# In a build with AddressSanitizer, its runtime must be loaded before the host.
runtime=$(ldd "${top_builddir:?}/kwork.so" | awk '/libasan/ { print $3 }')

host() {
	LD_LIBRARY_PATH=$top_builddir LD_PRELOAD=$runtime ASAN_OPTIONS=detect_leaks=0 sqlite3 "$@" >stdout 2>stderr ||
		fail "sqlite3 $*: $(cat stderr)"
	[ ! -s stderr ] || fail "sqlite3 $*: $(cat stderr)"
}

gives() {
	wanted=$1
	shift
	host "$@"
	[ "$(cat stdout)" = "$wanted" ] || fail "sqlite3 $*: $(cat stdout)"
}

gives '225000|4000000' work.db '.load kwork' 'SELECT median(runtime_ns), nearest_rank(runtime_ns, 90) FROM kwork'
gives vmstat_update work.db '.load kwork' 'SELECT ksym(function) FROM ev_workqueue_execute_start LIMIT 1'
gives '2|1.0' :memory: '.load kwork' 'SELECT median(value), stddev(value) FROM generate_series(1, 3)'
gives 9 -readonly work.db '.load kwork' '.load kwork' 'SELECT count(*) FROM kwork'
gives 7 work.db 'CREATE TEMP VIEW kwork AS SELECT 7' '.load kwork' 'SELECT * FROM kwork'
gives 9 work.db "SELECT 1 WHERE load_extension('kwork')" 'SELECT count(*) FROM temp.kwork'

overlap='SELECT count(*), sum(t.duration_ns) FROM slices AS s
	JOIN timeline AS t ON t.cpu = s.cpu AND t.start_ns < s.end_ns AND t.end_ns > s.start_ns WHERE s.id < 40'
as_of='SELECT sum((SELECT min(ts) FROM ev_softirq_exit WHERE ts > e.ts) - e.ts)
	FROM (SELECT ts FROM ev_softirq_entry LIMIT 40) AS e'
for database in work.db old.db; do
	for statement in "$overlap" "$as_of"; do
		gives "$(sqlite3 $database "$statement")" $database '.load kwork' "$statement"
		host $database '.load kwork' "EXPLAIN QUERY PLAN $statement"
		expect_in stdout 'VIRTUAL TABLE'
	done
done
host work.db '.load kwork' 'EXPLAIN QUERY PLAN SELECT * FROM task_states WHERE start_ns < 5'
expect_in stdout 'VIRTUAL TABLE'
run_ok sql --csv --no-formula-guard "SELECT hex(group_concat(text)) FROM events" work.db
gives "$(tail -n 1 stdout)" work.db '.load kwork' 'SELECT hex(group_concat(text)) FROM events'
cmp work.db before.db || fail 'the extension changed the database'
