/* The driver of hist.sql chooses its default classes, and the distributions to load. */
#include "analyze/live/live.h"
#include "analyze/options/subjects.h"
#include "analyze/reports/field_hist.h"
#include "analyze/reports/report_command.h"

/* A name may be of any class. A recording made for the occasion keeps to those of -k all. */
static int choose_every_class(struct invocation *call, struct error *err)
{
	if (parse_subjects_option(call, NULL, "all", err) < 0)
		return -1;
	if (parameter_is_on(call, "live") || parameter_is_on(call, "use_bpf"))
		return 0;
	FOR_EACH_CLASS(class)
		if (class->kind == KIND_SPAN)
			subjects_add(call, class->name);
	parameter_set(call, "of_spans", integer_cell(1));
	return 0;
}

static int run_hist(struct invocation *call, struct error *err)
{
	if (parameter_find(call, "field"))
		return run_field_hist(call, err);

	const char *metric = parameter_text(call, "metric");
	bool delay = metric ? !strcmp(metric, "delay") : parameter_is_on(call, "delay");

	if (!delay && parameter_is_on(call, "delay"))
		return error_usage(err, "--delay means --metric delay, so it cannot go with %s",
				   metric);
	if (metric && subjects_choose_metric(call, metric, err) < 0)
		return -1;

	bool named = parameter_find(call, "kwork");

	if (!named && !parameter_find(call, "pair")) {
		if (parameter_find(call, "tid") || parameter_find(call, "pid"))
			subjects_add(call, metric && !delay ? "task" : "wakeup");
		else if (!parameter_find(call, "name"))
			subjects_add_defaults(call, delay ? USE_DELAYS : USE_RUNS);
		else if (choose_every_class(call, err) < 0)
			return -1;
	}
	parameter_set(call, "classes_named",
		      integer_cell(named && !parameter_is_on(call, "all_classes")));
	subjects_prepare(call, metric ? !strcmp(metric, "runtime") : !delay, delay,
			 "50,90,99,99.9");
	return run_report_or_live(call, err);
}

const struct command hist_driver = { .run = run_hist };
