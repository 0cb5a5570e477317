/* The reports on tasks, after perf kwork top and perf sched. */
#include "analyze/commands/commands.h"
#include "analyze/live/live.h"
#include "analyze/options/options.h"
#include "report/runner.h"

const struct command top_command = {
	"top",
	"[FILE]",
	1,
	"CPU time of each task, and the load of each CPU",
	"top -s runtime --time 8.1,8.6 trace.dat",
	run_report_or_live,
	IS_REPORT,
	{
		&name_option,
		&pid_option,
		&tid_option,
		OPTION("per-cpu", 0, NULL, NULL,
		       "one row for each CPU: its task, idle, irq, softirq and unknown time"),
		OPTION("kwork", 'k', "CLASSES", parse_classes_option,
		       "accepted for perf's sake; every class in the trace always counts"),
		LIVE_OPTIONS,
	},
};

const struct command switches_command = {
	"switches",
	"[FILE]",
	1,
	"Each context switch, with its exact time",
	"switches -n gpio-loop --csv perf.data",
	run_report,
	IS_REPORT,
	{ &name_option, &pid_option, &tid_option },
};

const struct command sched_timehist_command = {
	"sched-timehist",
	"[FILE]",
	1,
	"Each stay of a task on a CPU: its wait, scheduling delay and run time",
	"sched-timehist -t 751 --state trace.dat",
	run_report,
	IS_REPORT,
	{
		&name_option,
		&pid_option,
		&tid_option,
		OPTION("with-summary", 'S', NULL, NULL, "one row of totals for each task instead"),
		OPTION("state", 0, NULL, NULL, "show the state that the task leaves in"),
		OPTION("next", 0, NULL, NULL, "show the task that follows"),
		OPTION("wakeups", 'w', NULL, NULL, "show what woke the task"),
		OPTION("min", 0, "DURATION", parse_duration_option,
		       "only rows whose delay is at least this, such as 500us"),
	},
};

const struct command sched_latency_command = {
	"sched-latency",
	"[FILE]",
	1,
	"How long each task waited for a CPU",
	"sched-latency -s max trace.dat",
	run_report,
	IS_REPORT,
	{
		&name_option,
		&pid_option,
		&tid_option,
		OPTION("pids", 0, NULL, NULL,
		       "in text, keep tasks of one name apart, as CSV and JSON always do"),
	},
};
