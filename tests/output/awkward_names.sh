#!/bin/sh
# Awkward names stay whole and harmless in text, CSV and JSON.
# shellcheck source=tests/lib.sh
. "${top_srcdir:?}/tests/lib.sh"

time=1000
for name in 'a,\"b' '=1+2' '\x1b[31mred\n' 'cut\xec\x9e' '작업자' 'a-name-that-is-far-longer-than-perf-shows'; do
	printf '%s\n' "$time cpu=0 irq_handler_entry irq=1 name=\"$name\"" "$((time + 1)) cpu=0 irq_handler_exit irq=1"
	time=$((time + 1000))
done | make_trace names.dat
query='SELECT name FROM kwork'

run_ok sql "$query" --csv names.dat
printf 'name\n"a,""b"\n'"'"'=1+2\n"\033[31mred\n"\ncut\\xec\\x9e\n작업자\na-name-that-is-far-longer-than-perf-shows\n' | expect_stdout
run_ok sql "$query" --csv --no-formula-guard names.dat
grep -qx =1+2 stdout || fail 'the guard stayed on'

run_ok sql "$query" --json names.dat
expect_stdout <<'END'
[
{"name":"a,\"b"},
{"name":"=1+2"},
{"name":"\u001b[31mred\u000a"},
{"name":"cut\\xec\\x9e"},
{"name":"작업자"},
{"name":"a-name-that-is-far-longer-than-perf-shows"}
]
END

run_ok report names.dat
expect_in stdout '  \x1b[31mred\n:1                | 0000 |'
expect_in stdout '  작업자:1                       | 0000 |'
expect_in stdout '  a-name-that-is-far-longer-than-perf-shows:1 | 0000 |'
run_ok report --csv -n "$(printf 'cut\354\236')" names.dat
expect_in stdout 'irq,cut\xec\x9e,1'

query="SELECT -5 AS n, 0.1 AS r, NULL AS none, x'00ff' AS b, CAST(x'41ff' AS TEXT) AS t, 9e999 AS inf"
run_ok sql "$query" --csv names.dat
expect_in stdout '-5,0.1,,00ff,A\xff,inf'
run_ok sql "$query" --json names.dat
expect_in stdout '{"n":-5,"r":0.1,"none":null,"b":"00ff","t":"A\\xff","inf":null}'
run_ok sql 'SELECT 1 WHERE 0' --json names.dat
echo '[]' | expect_stdout
