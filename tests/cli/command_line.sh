#!/bin/sh
# How commands, options and the input are found.
# shellcheck source=tests/lib.sh
. "${top_srcdir:?}/tests/lib.sh"

make_both work <"$top_srcdir/tests/analyze/work.script"
run_ok report --time 1.001,1.005 -i work.data
mv stdout wanted

run 1 --time 1.001,1.005 </dev/null
expect_in stderr 'no perf.data or trace.dat here'

cp work.data perf.data
run_ok --time 1.001,1.005 </dev/null
expect_stdout <wanted
run_ok --time=1.001,1.005 -f -k irq,softirq rep </dev/null
expect_stdout <wanted
true | run_ok --time 1.001,1.005
expect_stdout <wanted

echo 'not a trace' >trace.dat
touch -d '1 hour ago' trace.dat
run_ok --time 1.001,1.005 </dev/null
expect_stdout <wanted
touch -d '2 hours ago' perf.data
run 1 </dev/null
expect_in stderr 'error: trace.dat'

# A pipe goes before either.
gzip <work.dat | run_ok --time 1.001,1.005
expect_stdout <wanted
run_ok --time 1.001,1.005 - <work.dat
expect_stdout <wanted
run_ok --time 1.001,1.005 -o saved work.dat
cmp saved wanted || fail '-o wrote something else'
[ ! -s stdout ] || fail '-o wrote to stdout too'

run_ok sched latency work.dat
expect_in stdout 'Avg delay'
run_ok top -n nobody work.dat
expect_in stderr "no row matches -n 'nobody'"

run_ok -v work.dat
expect_in stderr run_totals
expect_not_in stderr run_facts
run_ok -D work.dat
expect_in stdout '1001000000 cpu=0 tid=10 SAMPLE irq:irq_handler_entry irq=24 name=eth0'
expect_in stdout 'Total Runtime'

wrong_usage() {
	wanted=$1
	shift
	run 2 "$@"
	expect_in stderr "$wanted"
	[ ! -s stdout ] || fail "$command_line: printed data"
}

wrong_usage "did you mean 'latency'" latancy work.dat
wrong_usage "did you mean 'softirq'" -k sofirq work.dat
wrong_usage "did you mean 'runtime'" -s runtim work.dat
wrong_usage "did you mean '--kallsyms'" --kalsyms x work.dat
wrong_usage 'choose from avg, max, count' latency -s id work.dat
wrong_usage 'choose from first, last' latency --raise middle work.dat
wrong_usage 'ends before it starts' --time 2,1 work.dat
wrong_usage 'nine decimals' --time 1.0000000001, work.dat
wrong_usage 'CPU numbers and ranges' -C 1-x work.dat
wrong_usage 'report takes no -L' -L work.dat
wrong_usage '--time needs a value' work.dat --time
wrong_usage 'two inputs' -i work.dat work.data
wrong_usage "unexpected argument 'work.data'" script work.dat work.data
wrong_usage 'import needs -o' import work.dat

run_ok --help
sed -n 's/^  \([a-z-]*\)  .*/\1/p' stdout >commands
grep -qx sched-latency commands || fail 'no commands in the help'
while read -r command; do
	run_ok help "$command"
	expect_in stdout "Usage: kwork-analyze $command "
	expect_in stdout "  kwork-analyze $command "
done <commands
run_ok latency -h
expect_in stdout 'avg, max, count'
run_ok --version
expect_in stdout 'kwork-analyze 0.'
run_ok record --version
expect_in stdout 'kwork-record 0.'

# A list of ids may be as long as the system allows an argument to be.
printf '100 cpu=0 tid=7 sched_switch prev_comm=a prev_pid=7 prev_state=1 next_comm=b next_pid=8\n' | make_trace ids.dat
run_ok switches --csv -t "$(seq -s, 20000)" ids.dat
expect_in stdout 7,

# A parameter that no SQL reads is most likely misspelt.
run_ok sql 'SELECT :least_ns' --param least-ns=1 --param laest=2 work.dat
expect_in stderr '--param laest has no effect'
! grep -q least stderr || fail 'a parameter that is used is called unused'
