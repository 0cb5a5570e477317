#!/bin/sh
# No file is mapped whole, and one that shrinks under its mapping gives a message.
# shellcheck source=tests/lib.sh
. "${top_srcdir:?}/tests/lib.sh"

"$top_builddir/tests/generate" 200000 2 >script
make_trace busy.data <script

# The reader waits for the pipe, a few megabytes in, while the file is cut.
mkfifo pipe
cp busy.data shrinking.data
"$analyze" report -D shrinking.data >pipe 2>stderr &
reader=$!
exec 3<pipe
head -c 1000 <&3 >/dev/null
: >shrinking.data
cat <&3 >/dev/null
status=0
wait $reader || status=$?
[ $status = 1 ] || fail "status $status for a file that shrank"
expect_in stderr 'shrank while it was read'

# A sanitizer alone reserves terabytes of addresses.
! ldd "$analyze" | grep -q 'lib[at]san' || exit 0

# capped KILOBYTES FILE: the report is the same with so little address space.
capped() {
	# shellcheck disable=SC3045  # dash and bash have -v
	(ulimit -v "$1" && run_ok report --csv "$2")
	expect_stdout <expected
}

run_ok report --csv busy.data
mv stdout expected
for version in 6 7; do
	make_trace huge.dat --file-version $version <script
	dd if=/dev/null of=huge.dat bs=1M seek=5000 2>/dev/null
	capped 262144 huge.dat
done

# text_of WIDTH: softirqs, each with a marker of that many digits. Long lines are quick to read.
text_of() {
	awk -v width="$1" 'BEGIN {
		while (length(marker) < width) marker = marker 0
		print "# tracer: nop"
		for (second = 1; second <= 100000; second++) {
			head = "  sh-100 [000] ..... " second
			print head ".000001: softirq_entry: vec=3 [action=NET_RX]"
			print head ".000002: tracing_mark_write: " marker
			print head ".000005: softirq_exit: vec=3 [action=NET_RX]"
		}
	}'
}

text_of 1 >short.txt
run_ok report --csv short.txt
expect_in stdout ',100000,'
mv stdout expected
text_of 2700 >huge.txt
[ "$(wc -c <huge.txt)" -gt $((262144 * 1024)) ] || fail "huge.txt would fit under the cap"
capped 262144 huge.txt
rm huge.txt
