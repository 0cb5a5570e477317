#include "analyze/options/subjects.h"

#include "catalog/limit.h"

static bool is_chosen(const struct invocation *call, const char *name)
{
	const char *list = parameter_text(call, "kwork");
	size_t size = strlen(name);

	for (const char *at = list; at && (at = strchr(at, '"')); at++)
		if (!strncmp(at + 1, name, size) && at[1 + size] == '"')
			return true;
	return false;
}

void subjects_add(struct invocation *call, const char *name)
{
	if (!is_chosen(call, name))
		parameter_append(call, "kwork", name, true);
}

static void add_list(struct invocation *call, const struct class_list *list)
{
	for (size_t i = 0; i < list->count; i++)
		subjects_add(call, list->items[i]->name);
	if (list->said_all)
		parameter_set(call, "all_classes", integer_cell(1));
}

void subjects_add_defaults(struct invocation *call, enum class_use use)
{
	struct class_list list = { 0 };

	class_list_add_defaults(&list, use);
	add_list(call, &list);
}

static int add_text(struct invocation *call, const char *text, enum class_use use,
		    struct error *err)
{
	struct class_list list = { 0 };

	if (class_list_parse(&list, text, use, err) < 0)
		return error_as_usage(err);
	add_list(call, &list);
	/* The list is empty after `-k sched`, of which only top makes use, as in perf kwork. */
	if (use == USE_TIMELINE || parameter_find(call, "kwork"))
		return 0;
	return error_usage(err, "-k names no class of kernel work; for tasks see top, "
				"sched-timehist and sched-latency");
}

int parse_classes_option(struct invocation *call, const struct option_spec *option,
			 const char *text, struct error *err)
{
	(void)option;
	return add_text(call, text, USE_RUNS, err);
}

int parse_unused_classes_option(struct invocation *call, const struct option_spec *option,
				const char *text, struct error *err)
{
	(void)option;
	return add_text(call, text, USE_TIMELINE, err);
}

bool subjects_use(const struct command *command, enum class_use *use)
{
	const struct option_spec *option;

	for (size_t at = 0; (option = next_option(command, &at));) {
		*use = option->parse == parse_subjects_option	      ? USE_MEASURES
		       : option->parse == parse_waits_option	      ? USE_WAITS
		       : option->parse == parse_unused_classes_option ? USE_TIMELINE
								      : USE_RUNS;
		if (!strcmp(option->name, class_option.name))
			return true;
	}
	return false;
}

int parse_subjects_option(struct invocation *call, const struct option_spec *option,
			  const char *text, struct error *err)
{
	(void)option;
	return add_text(call, text, USE_MEASURES, err);
}

/* A script may name other classes beside those that wait, so none is refused here. */
int parse_waits_option(struct invocation *call, const struct option_spec *option, const char *text,
		       struct error *err)
{
	return parse_subjects_option(call, option, text, err);
}

struct class_list subjects_chosen(const struct invocation *call)
{
	struct class_list list = { 0 };

	FOR_EACH_CLASS(class)
		if (is_chosen(call, class->name) ||
		    (!strcmp(class->name, PAIR_CLASS) && parameter_find(call, "pair")))
			class_list_add(&list, class, false);
	return list;
}

static void set_if(struct invocation *call, const char *name, bool holds)
{
	if (holds)
		parameter_set(call, name, integer_cell(1));
}

/* A window may be placed only when the input is open, and an interval's even later. */
static bool selects_everything(const struct invocation *call)
{
	return selection_is_everything(&call->selection) && !call->times.count &&
	       !parameter_find(call, "interval");
}

void subjects_describe(struct invocation *call)
{
	const struct class_list chosen = subjects_chosen(call);
	const char *by = parameter_text(call, "by") ?: "";
	bool spans = class_list_has_kind(&chosen, KIND_SPAN);
	bool runs = !spans || class_list_has_kind(&chosen, KIND_WORK);
	bool filters_tasks = parameter_find(call, "tid") || parameter_find(call, "pid");
	bool by_task = !strcmp(by, "task") || !strcmp(by, "process");
	bool by_other = !strcmp(by, "cgroup") || !strcmp(by, "holder");

	set_if(call, "shows_runs", runs);
	set_if(call, "shows_spans", spans);
	set_if(call, "shows_both", runs && spans);
	set_if(call, "selects_everything", selects_everything(call));
	set_if(call, "shows_every_run", !spans && selects_everything(call));
	set_if(call, "shows_function", is_chosen(call, "function"));
	set_if(call, "filters_tasks", filters_tasks);
	set_if(call, "names_tasks", spans || filters_tasks || parameter_is_on(call, "with_task"));
	set_if(call, "by_owner", by_task || by_other);
	set_if(call, "sums_facts", by_other);
	/* Other reports have --by and -t too, and must not pay for sums that they do not read. */
	call->selection.splits_tasks = runs && (by_task || filters_tasks) && call->command->text &&
				       strstr(call->command->text, "parts/run-notes");
	set_if(call, "splits_tasks", call->selection.splits_tasks);
}

void subjects_prepare(struct invocation *call, bool runtime, bool delay, const char *percents)
{
	const struct class_list chosen = subjects_chosen(call);
	bool work =
		class_list_has_kind(&chosen, KIND_WORK) || class_list_has_kind(&chosen, KIND_SPAN);
	bool tasks = class_list_has_kind(&chosen, KIND_TASK);
	/* A wakeup has only a delay, which is shown unless --metric asks for something else. */
	bool wakeups = class_list_has_kind(&chosen, KIND_WAKEUP) &&
		       (delay || !parameter_find(call, "metric"));

	parameter_set(call, "of_runtime", integer_cell(runtime));
	parameter_set(call, "of_delay", integer_cell(delay));
	parameter_set(call, "of_work", integer_cell(work));
	parameter_set(call, "of_hcalls", integer_cell(class_list_has_kind(&chosen, KIND_HCALL)));
	parameter_set(call, "of_tasks", integer_cell(tasks));
	parameter_set(call, "of_wakeups", integer_cell(wakeups));
	parameter_set(call, "names_tasks", integer_cell(tasks || wakeups));
	parameter_set(call, "of_waits", integer_cell(wakeups || (tasks && delay)));
	parameter_set(call, "percents", text_cell(percents));
}

void subjects_add_task_metric(struct invocation *call, const char *metric)
{
	parameter_append(call, "task_metrics", metric, true);
	parameter_set(call, strcmp(metric, "interruption") != 0 ? "of_sleeps" : "of_interruptions",
		      integer_cell(1));
}

int subjects_choose_metric(struct invocation *call, const char *metric, struct error *err)
{
	if (!strcmp(metric, "runtime") && is_chosen(call, "wakeup") &&
	    subjects_chosen(call).count == 1)
		return error_usage(err, "the class wakeup has only the metric delay");
	if (!is_task_metric(metric))
		return 0;
	subjects_add(call, "task");
	subjects_add_task_metric(call, metric);
	return subjects_chosen(call).count == 1
		       ? 0
		       : error_usage(err, "only the class task has the metric %s", metric);
}
