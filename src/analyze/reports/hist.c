/* hist: distributions of runtime or delay. The work is in queries/hist.sql. */
#include "analyze/commands/commands.h"
#include "analyze/options/pair_option.h"
#include "analyze/options/subjects.h"
#include "report/runner.h"

static int add_default_classes(struct invocation *call, struct error *err)
{
	if (parameter_find(call, "pair"))
		return 0;
	if (parameter_find(call, "tid") || parameter_find(call, "pid"))
		return subjects_add(call, "wakeup", err);
	if (parameter_find(call, "name"))
		return parse_subjects_option(call, NULL, "all", err);
	return subjects_add_defaults(call, parameter_is_on(call, "delay") ? USE_DELAYS : USE_RUNS,
				     err);
}

static int run_hist(struct invocation *call, struct error *err)
{
	bool named = parameter_find(call, "kwork"), delay = parameter_is_on(call, "delay");

	if (!named && add_default_classes(call, err) != 0)
		return -1;
	if (parameter_set(call, "classes_named",
			  integer_cell(named && !parameter_is_on(call, "all_classes")), err) < 0 ||
	    subjects_prepare(call, !delay, delay, "50,90,99,99.9", err) < 0)
		return -1;
	return run_report(call, err);
}

const struct command hist_command = {
	"hist",
	"[FILE]",
	1,
	"Log2 histograms of runtime or delay, with percentiles",
	"hist --delay -n NET_RX trace.dat",
	run_hist,
	IS_REPORT,
	{
		OPTION("kwork", 'k', "CLASSES", parse_subjects_option,
		       "classes of work as for report, or hcall, task or wakeup"),
		OPTION("delay", 0, NULL, NULL, "delays, not runtimes; wakeup has only those"),
		&name_option,
		&pid_option,
		&tid_option,
		OPTION("merge", 0, NULL, NULL, "one histogram for each class, not for each name"),
		OPTION("top", 'T', "N", parse_count_option, "how many histograms; in text, 10"),
		&raise_option,
		&pair_option,
		&pair_by_option,
	},
};
