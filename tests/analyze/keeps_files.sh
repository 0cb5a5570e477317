#!/bin/sh
# No command destroys a file of the user's.
# shellcheck source=tests/lib.sh
. "${top_srcdir:?}/tests/lib.sh"

need sqlite3 python3
make_both work <"$top_srcdir/tests/analyze/work.script"

# A descriptor is written where it stands, under any of its names.
ln -s /dev/stdout to-stdout
for name in /dev/stdout /dev/fd/1 /proc/self/fd/1 to-stdout /dev/fd/3; do
	echo keep >log
	"$analyze" events --csv work.dat -o "$name" >>log 3>>log
	[ "$(head -n 1 log)" = keep ] || fail "-o $name replaced the file behind it"
	expect_in log softirq_entry
done
run 1 import work.dat -o /dev/stdout
expect_in stderr 'not a regular file'

# A link stays a link, even if it dangles.
mkdir far
ln -s ../far/rows far/link
ln -s far/link link
run_ok events work.dat -o link
[ -L link ] || fail '-o replaced a link'
expect_in far/rows softirq_entry
ln -s loop loop
run 1 events work.dat -o loop
expect_in stderr 'Too many levels of symbolic links'

# Whatever a command reads, or is told to read, is refused as its output.
run_ok queries report -o report.sql
echo 'SELECT 1' >own.sql
echo 'ffffffff81000000 T _text' >kallsyms
echo 'softirq * runtime max < 1s' >budget
cp work.data other.data
ln kallsyms hard-link
while read -r file words; do
	cp "$file" before
	# shellcheck disable=SC2086  # several words
	run 1 $words -o "$file" <work.dat
	expect_in stderr 'is left as it is'
	cmp before "$file" || fail "$command_line changed it"
done <<'END'
report.sql report --query-file report.sql work.dat
own.sql sql own.sql work.dat
kallsyms events --kallsyms kallsyms work.dat
hard-link html --kallsyms kallsyms work.dat
kallsyms import -f --kallsyms kallsyms work.dat
kallsyms convert --to perf.data --kallsyms kallsyms work.dat
other.data report --formats-from other.data work.dat
other.data diff other.data work.dat
other.data diff work.dat other.data
budget check budget work.dat
work.dat report -
END

# import replaces only what it wrote, and keeps that too once the user has changed it.
sqlite3 foreign.db 'CREATE TABLE mine(x); INSERT INTO mine VALUES (7)'
run 1 import work.dat -o foreign.db
expect_in stderr 'is not a database from kwork-analyze import'
[ "$(sqlite3 foreign.db 'SELECT x FROM mine')" = 7 ] || fail 'a foreign database was harmed'
run_ok import work.dat -o own.db
run_ok import work.dat -o own.db
[ ! -e own.db.old ] || fail 'an unchanged database was kept'
for round in '1 own.db.old' '2 own.db.old2'; do
	sqlite3 own.db "CREATE VIEW mine AS SELECT ${round% *}"
	run_ok import work.dat -o own.db
	expect_in stderr "${round#* }"
done
[ "$(sqlite3 own.db.old 'SELECT * FROM mine')$(sqlite3 own.db.old2 'SELECT * FROM mine')" = 12 ] ||
	fail "the user's views are gone"

# A journal that a dead client left goes with the old database, and never meets the new one.
die_in() {
	python3 -c 'import os, sqlite3, sys
db = sqlite3.connect(sys.argv[1], isolation_level=None)
db.executescript(sys.argv[2])
os._exit(0)' "$@"
}
run_ok import "$samples/arm32-kwork.trace.dat" -o wal.db
cp wal.db hot.db
die_in wal.db 'PRAGMA journal_mode = WAL; CREATE TABLE mine AS SELECT 7'
die_in hot.db 'PRAGMA cache_size = 1; BEGIN; DELETE FROM run_facts WHERE id % 2'
ls wal.db-wal hot.db-journal >/dev/null
for name in wal hot; do
	run_ok import work.dat -o $name.db
	cmp own.db $name.db || fail "$name.db is not a fresh import"
	[ "$(sqlite3 $name.db 'PRAGMA integrity_check')" = ok ] || fail "$name.db is corrupt"
done
[ "$(sqlite3 wal.db.old 'SELECT * FROM mine')" = 7 ] || fail 'what the WAL held is lost'
[ "$(sqlite3 hot.db.old 'SELECT count(*) FROM run_facts')" = 2687 ] || fail 'the old file lost its journal'

# Every host calls its recording trace.dat. Each keeps its own partition, in any order of batches.
export_host() {
	mkdir -p "$1"
	printf '%s cpu=0 softirq_entry vec=3\n900 cpu=0 softirq_exit vec=3\n' "$2" | make_trace "$1/trace.dat"
	run_ok export "$1/trace.dat" work.data --table kwork --compression "$3" -o fleet
}
export_host a 100 gzip
export_host b 200 none
expect_in stderr 'trace=trace.dat holds another trace, so b/trace.dat is trace=b_trace.dat'
export_host b 300 none
export_host b 200 none
export_host a 100 none
grep first_ns fleet/meta/*trace.dat*/* | LC_ALL=C sort >stdout
expect_stdout <<'END'
fleet/meta/trace=b_trace.dat-2/data.csv:first_ns,300
fleet/meta/trace=b_trace.dat/data.csv:first_ns,200
fleet/meta/trace=trace.dat/data.csv:first_ns,100
END
[ "$(echo fleet/meta/*work*)" = fleet/meta/trace=work.data ] || fail 'one trace was exported twice'

# A name that the user chose is taken over, but not in silence.
run_ok export b/trace.dat --trace-name trace.dat --table kwork -o fleet
expect_in stderr 'trace=trace.dat held another trace, which b/trace.dat replaces'

# SQL on standard input, a user's report and the files that its options name are inputs too.
mkdir reports
echo 'SELECT 1' | tee stdin.sql >list
printf -- '--: option --list FILE text "a file"\nSELECT 1\n' >reports/mine.sql
# shellcheck disable=SC2094 # That is the slip.
run 1 sql work.data -o stdin.sql <stdin.sql
expect_in stderr 'is left as it is'
export KWORK_QUERIES=reports
for output in list reports/mine.sql; do
	run 1 mine --list list -o $output work.data
	expect_in stderr 'is left as it is'
done

echo earlier >log
"$top_builddir/kwork-analyze" sql --csv 'SELECT 1 AS a' work.data -o /proc/thread-self/fd/1 >>log
[ "$(tr '\n' ' ' <log)" = 'earlier a 1 ' ] || fail 'the log was replaced'
