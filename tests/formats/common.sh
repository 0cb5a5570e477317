# shellcheck shell=sh
# What the tests of the readers add to tests/lib.sh.
# shellcheck source=tests/lib.sh
. "${top_srcdir:?}/tests/lib.sh"

# shellcheck disable=SC2034  # for the tests
here=$top_srcdir/tests/formats

# rows FILE SQL [OPTION]...: the result in stdout, as CSV with no header.
rows() {
	rows_file=$1 rows_sql=$2
	shift 2
	run_ok sql --csv --no-formula-guard -i "$rows_file" "$@" "$rows_sql"
	sed 1d stdout >stdout.rows
	mv stdout.rows stdout
}

# expect_rows FILE SQL ROW...
expect_rows() {
	rows "$1" "$2"
	shift 2
	{ [ $# = 0 ] || printf '%s\n' "$@"; } | expect_stdout
}

expect_quiet() {
	[ ! -s stderr ] || fail "$command_line: a note on stderr"
}

# offset_of FILE TEXT: where TEXT last occurs.
offset_of() {
	LC_ALL=C grep -aboF -- "$2" "$1" | tail -n 1 | cut -d: -f1
}

# poke FILE OFFSET BYTES: overwrites, with octal escapes as for printf.
poke() {
	# shellcheck disable=SC2059
	printf "$3" | dd of="$1" bs=1 seek="$2" conv=notrunc 2>/dev/null
}

# irqs COUNT CPUS: a script of COUNT runs on each CPU in turn, 1000 ns apart and 300 ns long.
irqs() {
	awk -v count="$1" -v cpus="$2" 'BEGIN {
		n = split(cpus, cpu, ",")
		for (i = 1; i <= count; i++)
			for (c = 1; c <= n; c++) {
				printf "%d cpu=%d irq_handler_entry irq=24 name=eth0\n", i * 1000, cpu[c]
				printf "%d cpu=%d irq_handler_exit irq=24 ret=1\n", i * 1000 + 300, cpu[c]
			}
	}'
}

# format NAME ID FIELD...: a format file. Each FIELD is "DECLARATION;OFFSET;SIZE;SIGNED".
format() {
	printf 'name: %s\nID: %s\nformat:\n' "$1" "$2"
	shift 2
	printf '%s\n' 'unsigned short common_type;0;2;0' 'unsigned char common_flags;2;1;0' \
		'int common_pid;4;4;1' "$@" |
		awk -F';' '{ printf "\tfield:%s;\toffset:%s;\tsize:%s;\tsigned:%s;\n", $1, $2, $3, $4 }'
	printf '\nprint fmt: %s\n' "${print_format:-\"\"}"
}
