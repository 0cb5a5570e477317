/* explain: why something waited. The work is in queries/explain.sql. */
#include "analyze/commands/commands.h"
#include "analyze/options/subjects.h"
#include "report/runner.h"

const struct command explain_command = {
	"explain",
	"[FILE]",
	1,
	"Why the worst waits happened: what led to each, and who held the CPU",
	"explain -t 751 --top 1 trace.dat",
	run_report,
	IS_REPORT,
	{
		OPTION("kwork", 'k', "CLASSES", parse_subjects_option,
		       "whose waits: task, softirq and workqueue (the default), hrtimer, or wakeup "
		       "for those of tasks that did not begin with a preemption"),
		OPTION("name", 'n', "NAME", NULL, "only this task, softirq or function"),
		&pid_option,
		&tid_option,
		OPTION("top", 'T', "N", parse_count_option, "how many waits; 5, or 1 with --at"),
		OPTION("at", 0, "TIME", parse_seconds_option,
		       "the wait that starts, ends or is under way then, in the trace's seconds"),
		OPTION("chain", 0, NULL, NULL,
		       "in CSV and JSON, the steps that led to each wait in place of its causes"),
	},
};
