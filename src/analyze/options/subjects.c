#include "analyze/options/subjects.h"

static bool is_chosen(const struct invocation *call, const char *name)
{
	const char *list = parameter_text(call, "kwork");
	size_t size = strlen(name);

	for (const char *at = list; at && (at = strchr(at, '"')); at++)
		if (!strncmp(at + 1, name, size) && at[1 + size] == '"')
			return true;
	return false;
}

int subjects_add(struct invocation *call, const char *name, struct error *err)
{
	return is_chosen(call, name) ? 0 : parameter_append(call, "kwork", name, true, err);
}

static int add_list(struct invocation *call, const struct class_list *list, struct error *err)
{
	for (size_t i = 0; i < list->count; i++)
		if (subjects_add(call, list->items[i]->name, err) < 0)
			return -1;
	return list->said_all ? parameter_set(call, "all_classes", integer_cell(1), err) : 0;
}

int subjects_add_defaults(struct invocation *call, enum class_use use, struct error *err)
{
	struct class_list list = { 0 };

	class_list_add_defaults(&list, use);
	return add_list(call, &list, err);
}

static int add_text(struct invocation *call, const char *text, enum class_use use,
		    struct error *err)
{
	struct class_list list = { 0 };

	if (class_list_parse(&list, text, use, err) < 0)
		return WRONG_USAGE;
	if (list.count || parameter_find(call, "kwork"))
		return add_list(call, &list, err);
	/* That leaves `sched` alone, of which only top makes use, as in perf kwork. */
	if (use == USE_TIMELINE)
		return parameter_set(call, "kwork", text_cell("[]"), err);
	return usage_error(err, "-k names no class of kernel work; for tasks see top, "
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

struct class_list subjects_chosen(const struct invocation *call)
{
	struct class_list list = { 0 };

	FOR_EACH_CLASS(class)
		if (is_chosen(call, class->name) ||
		    (!strcmp(class->name, PAIR_CLASS) && parameter_find(call, "pair")))
			class_list_add(&list, class, false);
	return list;
}

int subjects_prepare(struct invocation *call, bool runtime, bool delay, const char *percents,
		     struct error *err)
{
	const struct class_list chosen = subjects_chosen(call);
	bool work =
		class_list_has_kind(&chosen, KIND_WORK) || class_list_has_kind(&chosen, KIND_SPAN);
	bool tasks = class_list_has_kind(&chosen, KIND_TASK);
	bool wakeups = class_list_has_kind(&chosen, KIND_WAKEUP);
	const struct {
		const char *name;
		bool is_on;
	} flags[] = {
		{ "of_runtime", runtime },
		{ "of_delay", delay },
		{ "of_work", work },
		{ "of_hcalls", class_list_has_kind(&chosen, KIND_HCALL) },
		{ "of_tasks", tasks },
		{ "of_wakeups", wakeups },
		{ "of_waits", wakeups || (tasks && delay) },
	};

	for (size_t i = 0; i < ARRAY_SIZE(flags); i++)
		if (parameter_set(call, flags[i].name, integer_cell(flags[i].is_on), err) < 0)
			return -1;
	return parameter_set(call, "percents", text_cell(percents), err);
}
