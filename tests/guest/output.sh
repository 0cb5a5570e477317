# shellcheck shell=sh
# An output has one writer, and its name is followed to where it leads.
# targets: x86-*

# The second recorder refuses, and no file changes its name or inode.
expect_refusal() {
	before=$(ls -i folder)
	status=0
	kwork-record "$@" 2>refusal || status=$?
	[ $status = 1 ] || fail "a second recorder, $*: status $status"
	expect_in refusal 'another kwork-record is writing'
	[ "$(ls -i folder)" = "$before" ] || fail "a second recorder, $*, left: $(ls folder)"
}

one_writer() {
	echo earlier >folder/out.old
	start_recorder -k softirq -o folder/out
	expect_refusal -k softirq -o folder/out -- true
	expect_refusal -k softirq -o link -- true
	expect_refusal --recover folder/out
	kill -9 "${recorder:?}"
	wait "$recorder" || true
	[ "$(cat folder/out.old)" = earlier ] || fail "the older file is gone"

	# A dead recorder holds no lock. A ring holds one before it has a file, and after each save.
	start_recorder -k softirq --ring 1M -o folder/out
	expect_refusal -k softirq -o folder/out -- true
	kill -USR2 "$recorder"
	wait_for grep -q 'saved the ring' stderr
	expect_refusal -k softirq -o folder/out -- true
	stop_recorder
}

in_guest() {
	mkdir folder
	ln -s folder/out link
	one_writer

	# The outer recorder sees which files the inner one syncs. The link dangles at first.
	rm folder/*
	record 0 -k none -e ext4:ext4_sync_file_enter -o syncs.dat -- \
		kwork-record -k softirq --sync -o link -d 0.7
	[ -L link ] || fail "the link was replaced: $(ls -l . folder)"
	stat -c %i folder >folder.inode

	echo first line >log
	kwork-record -k softirq -o /dev/stdout -- true >>log 2>stderr || fail "-o /dev/stdout"
	[ "$(head -n 1 log)" = 'first line' ] || fail "the log was overwritten"
	tail -n +2 log >appended
	record 1 -k softirq -o /dev/fd/7 -- true
	expect_in stderr 'cannot write /dev/fd/7: Bad file descriptor'
}

on_host() {
	for file in folder/out appended; do
		run_ok info $file
		expect_not_in stderr 'did not finish'
	done
	# The folder is synced once for the journal, and once for the standard file.
	run_ok sql --csv "SELECT count(*) AS syncs FROM ev_ext4_sync_file_enter WHERE ino = $(cat folder.inode)" syncs.dat
	expect_between "syncs of the folder" "$(csv_sum syncs)" 2 2
}
