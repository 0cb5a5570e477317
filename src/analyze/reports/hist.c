/* The driver of hist.sql chooses its default classes, and the distributions to load. */
#include "analyze/io/report.h"
#include "analyze/options/subjects.h"
#include "analyze/reports/report_command.h"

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

const struct command hist_driver = {

	.operands = "[FILE]",
	.most_operands = 1,
	.run = run_hist,
	.traits = IS_REPORT,
};
