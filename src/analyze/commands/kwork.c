/* The reports on kernel work, after perf kwork. */
#include <sys/stat.h>

#include "analyze/commands/commands.h"
#include "analyze/live/live.h"
#include "analyze/options/options.h"
#include "analyze/options/pair_option.h"
#include "report/runner.h"

/* After timehist, perf takes -k for --vmlinux. */
static int parse_classes_or_vmlinux(struct invocation *call, const struct option_spec *option,
				    const char *text, struct error *err)
{
	int status = parse_classes_option(call, option, text, err);
	struct stat file;

	if (status == WRONG_USAGE && (strchr(text, '/') || stat(text, &file) == 0))
		return parameter_set(call, "vmlinux", text_cell(text), err);
	return status;
}

static const struct option_spec summary_option = { "with-summary", 'S', NULL, NULL,
						   "add totals after the rows" };

const struct command report_command = {
	"report",
	"[FILE]",
	1,
	"Runtime of each irq, softirq and work function on each CPU",
	"report -k softirq -s max --time 8.1,8.6 perf.data",
	run_report_or_live,
	IS_REPORT,
	{ &class_option, &name_option, &summary_option, &pair_option, &pair_by_option,
	  LIVE_OPTIONS },
};

const struct command latency_command = {
	"latency",
	"[FILE]",
	1,
	"How long softirqs and work items waited to start",
	"latency -n NET_RX -C 0-3 trace.dat",
	run_report_or_live,
	IS_REPORT,
	{ &class_option, &name_option, &summary_option, &raise_option, LIVE_OPTIONS },
};

const struct command timehist_command = {
	"timehist",
	"[FILE]",
	1,
	"Each run of kernel work, with its runtime and delay",
	"timehist -k workqueue --min 1ms -g --kallsyms kallsyms perf.data",
	run_report,
	IS_REPORT,
	{
		OPTION("kwork", 'k', "CLASSES", parse_classes_or_vmlinux,
		       "classes of work, as for report; or a file, which is --vmlinux as in perf"),
		&name_option,
		&raise_option,
		&pair_option,
		&pair_by_option,
		OPTION("min", 0, "DURATION", parse_duration_option,
		       "only runs whose runtime or delay is at least this, such as 500us"),
		OPTION("call-graph", 'g', NULL, NULL, "show the call chain of each run's start"),
		OPTION("max-stack", 0, "FRAMES", parse_count_option,
		       "how much of a call chain to show; 5 by default"),
	},
};
