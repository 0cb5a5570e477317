#!/bin/sh
# The SQL functions behind explain, as a user's own query calls them.
# shellcheck source=tests/scenes.sh
. "${top_srcdir:?}/tests/scenes.sh"

{
	switch 100 0 idle 0 a:1
	switch 100 1 idle 0 b:2:110
	echo '130 cpu=0 irq_handler_entry irq=24 name=eth0'
	echo '132 cpu=0 softirq_raise vec=3'
	echo '140 cpu=0 irq_handler_exit irq=24 ret=1'
	echo '160 cpu=0 softirq_entry vec=3'
	wake 170 0 reader:7 1
	echo '175 cpu=0 softirq_exit vec=3'
	switch 180 1 b:2:110 1 reader:7
	switch 200 0 a:1 1 idle
} | make_all walks

# CPU 5 has no events, and a leg that ends before it starts is no time at all.
run_all walks sql --csv "SELECT place, coalesce(name, comm) AS holder, prio, ns, marked_ns
	FROM cpu_holders('[[0, 120, 150, 1], [1, 150, 180], [5, 0, 10], [0, 150, 120]]')
	LEFT JOIN sources AS s ON s.id = source LEFT JOIN tasks AS t ON t.id = task"
expect_stdout <<'END'
place,holder,prio,ns,marked_ns
1,b,110,30,0
2,a,120,20,20
3,eth0,,10,10
4,,,10,0
END

run_all walks sql --csv "SELECT place, coalesce(name, comm) AS holder, ns, marked_ns, count
	FROM _leading_holders('[[0, 120, 150, 1], [1, 150, 180], [5, 0, 10]]', 2)
	LEFT JOIN sources AS s ON s.id = source LEFT JOIN tasks AS t ON t.id = task"
expect_stdout <<'END'
place,holder,ns,marked_ns,count
1,b,30,0,1
2,a,40,30,3
END

run_all walks sql --csv 'SELECT depth, wait NOT NULL AS is_wait, name
	FROM wait_chain((SELECT min(id) FROM wait_facts), NULL) LEFT JOIN sources AS s ON s.id = source'
printf '%s\n' 0,1, 1,0,NET_RX 2,0,eth0 | expect_columns depth,is_wait,name
run_all walks sql --csv 'SELECT (SELECT count(*) FROM wait_chain(NULL, NULL)) + (SELECT count(*) FROM cpu_holders(NULL)) AS n'
echo 0 | expect_columns n
run 1 sql "SELECT * FROM cpu_holders('[[0,')" walks.dat
expect_in stderr 'malformed JSON'

phrases="CREATE TEMP TABLE phrases AS SELECT column1 AS key, column2 AS template
	FROM (VALUES ('wake', '{by} wakes {task}'), ('wake', '{task:-4}is woken'), ('slip', '{tsak}'))"
run_ok sql --csv "$phrases; SELECT phrase('wake', 'by', column1, 'task', column2) AS text, 1 AS row
	FROM (VALUES ('a', '{by}'), (NULL, 'b'), ('a', NULL))" walks.dat
printf '%s\n' 'a wakes {by},1' 'b   is woken,1' ,1 | expect_columns text,row
run 1 sql "$phrases; SELECT phrase('slip', 'task', 1)" walks.dat
expect_in stderr 'no column tsak'
run 1 sql "$phrases; SELECT phrase('wake', 'by')" walks.dat
expect_in stderr 'takes a key and'
run 1 sql "$phrases; SELECT phrase('wake', 'by', hex(zeroblob(40000)), 'task', 1)" walks.dat
expect_in stderr 'bytes long'
