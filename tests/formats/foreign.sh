#!/bin/sh
# Other people's names stay text, and their databases stay harmless.
# shellcheck source=tests/formats/common.sh
. "${top_srcdir:?}/tests/formats/common.sh"

format odd 300 'int ts;8;4;1' 'int TS;12;4;1' 'int select;16;4;1' 'int 1st;20;4;1' >odd.format
make_trace names.dat --file-version 6 <<'END'
format custom odd.format
1000 cpu=0 sched_switch prev_pid=0 next_comm="=1+1\x1b[2J\xff'" next_pid=7
1100 cpu=0 irq_handler_entry irq=24 name="@a,\"b\n\x07\xc3"
1200 cpu=0 irq_handler_exit irq=24 ret=1
1250 cpu=0 irq_handler_entry irq=25 name=007
1260 cpu=0 irq_handler_exit irq=25 ret=1
1300 cpu=0 odd ts=1 TS=2 select=3 1st=4
1400 cpu=0 sched_switch prev_comm="=1+1\x1b[2J\xff'" prev_pid=7 prev_state=1 next_pid=0
END
poke names.dat $(($(offset_of names.dat 'name: odd') + 6)) '"\033\377'
run_ok import names.dat -o names.db

for file in names.dat names.db; do
	# Names stay text. A byte that is not UTF-8 becomes \xNN, which any client can read.
	expect_rows $file 'SELECT typeof(name), hex(name) FROM kwork' text,40612C22620A075C786333 text,303037
	expect_rows $file 'SELECT hex(comm) FROM tasks WHERE tid = 7' 3D312B311B5B324A5C78666627
	expect_rows $file 'SELECT ts, ts_2, TS_3, "select", "1st" FROM ev_custom____' 1300,1,2,3,4

	for command in report timehist top switches events info sched-timehist sched-latency; do
		run_ok $command $file
		cat stdout stderr | LC_ALL=C tr -d '[:print:]\n' >raw
		[ ! -s raw ] || fail "$command_line: prints raw bytes"
		run_ok $command --json $file
		iconv -f UTF-8 -t UTF-8 stdout >/dev/null || fail "$command_line: not UTF-8"
		LC_ALL=C tr -cd '\0-\11\13-\37' <stdout >raw
		[ ! -s raw ] || fail "$command_line: a control character in JSON"
	done
	run_ok report --json $file
	expect_in stdout '"007"'
	expect_in stdout '@a,\"b\u000a\u0007'
	run_ok report --csv $file
	expect_in stdout "\"'@a,\"\"b"
done

# Notes and errors quote the file too.
printf '# tracer: nop\n\033]0;title\007\n' >escape.txt
run_ok events escape.txt
expect_in stderr title
expect_not_in stderr "$(printf '\033')"

# No statement writes to a database, or beside it.
cp names.db before.db
for statement in 'DELETE FROM tasks' 'PRAGMA user_version = 9' "VACUUM INTO 'copy.db'" \
	"ATTACH 'copy.db' AS other" "SELECT load_extension('x')"; do
	run 1 sql -i names.db "$statement"
done
cmp names.db before.db || fail 'the database changed'
[ ! -e copy.db ] || fail 'a statement made a file'

cp before.db newer.db
poke newer.db 60 '\0\0\1\0'
run 1 report newer.db
expect_in stderr 'newer kwork-analyze'
cp before.db other.db
poke other.db 68 '\0\0\0\0'
run 1 report other.db
expect_in stderr 'not one from kwork-analyze import'
head -c 5000 before.db >cut.db
run 1 report cut.db
expect_in stderr cut.db

need sqlite3
# A view that never ends, in place of a table and in place of one of ours.
endless='WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT i FROM n'
sqlite3 names.db "DROP VIEW kwork; CREATE VIEW kwork AS $endless"
expect_rows names.db 'SELECT count(*) FROM kwork' 2
sqlite3 names.db "DROP TABLE gaps; CREATE VIEW gaps AS $endless"
run 1 report names.db
expect_in stderr gaps
