#!/bin/sh
# Version 0.1 imported a text with a request, a lock, a syscall and a noise event, and found only the syscall's fields.
# shellcheck source=tests/lib.sh
. "${top_srcdir:?}/tests/lib.sh"

gzip -dc "$top_srcdir/tests/compat/0.1-of-text.db.gz" >old.db
WARNING='without the fields for -k block,lock,osnoise; import the text again'

run_ok sql --csv 'SELECT class, runtime_ns, result FROM spans WHERE runtime_ns' old.db
printf '%s\n' class,runtime_ns,result syscall,30000,-11 | expect_stdout
expect_in stderr "$WARNING"

echo 'block * runtime max < 1us' >budget
for command in 'report -k block' 'timehist -k lock' 'hist -k osnoise' 'check budget'; do
	# shellcheck disable=SC2086
	run 1 $command old.db
	expect_in stderr "$WARNING"
done

run_ok events old.db
[ ! -s stderr ] || fail "a report with no spans warns: $(cat stderr)"
