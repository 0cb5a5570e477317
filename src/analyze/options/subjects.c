#include "analyze/options/subjects.h"

#include "base/suggest.h"
#include "catalog/classes.h"

static const struct subject_class beyond_kernel_work[] = {
	{ "hcall", .has_runtime = true },
	{ "task", .has_runtime = true, .has_delay = true },
	{ "wakeup", .has_delay = true },
};

bool subject_class_at(size_t index, struct subject_class *class)
{
	for (size_t i = 0; i < RUN_CLASS_ROWS; i++) {
		const struct run_class *row = &run_classes[i];

		if (run_class_find(row->name) == row && !index--) {
			*class = (struct subject_class){ row->name, true, row->raise != NULL };
			return true;
		}
	}
	if (index >= ARRAY_SIZE(beyond_kernel_work))
		return false;
	*class = beyond_kernel_work[index];
	return true;
}

int subject_class_find(const char *name, struct subject_class *class, struct error *err)
{
	struct suggestion suggestion = { .typed = name };

	for (size_t i = 0; subject_class_at(i, class); i++)
		if (!strcmp(class->name, name))
			return 0;
	for (size_t i = 0; subject_class_at(i, class); i++)
		suggestion_offer(&suggestion, class->name);
	suggestion_explain(&suggestion, "class", err);
	return -1;
}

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
	const char *list = parameter_text(call, "kwork");

	if (is_chosen(call, name))
		return 0;
	list = list ? arena_printf(&call->arena, "%.*s,\"%s\"]", (int)strlen(list) - 1, list, name)
		    : arena_printf(&call->arena, "[\"%s\"]", name);
	return list ? parameter_set(call, "kwork", text_cell(list), err) : error_no_memory(err);
}

static int add_all(struct invocation *call, struct error *err)
{
	struct subject_class class;

	for (size_t i = 0; subject_class_at(i, &class); i++)
		if (subjects_add(call, class.name, err) < 0)
			return -1;
	return parameter_set(call, "all_classes", integer_cell(1), err);
}

static int add_word(struct invocation *call, const char *word, struct error *err)
{
	struct subject_class class;

	if (!strcmp(word, "all"))
		return add_all(call, err);
	/* sched is the recorder's word for the events of tasks. */
	if (subject_class_find(strcmp(word, "sched") != 0 ? word : "task", &class, err) < 0)
		return WRONG_USAGE;
	return subjects_add(call, class.name, err);
}

int parse_subjects_option(struct invocation *call, const struct option_spec *option,
			  const char *text, struct error *err)
{
	int status = parameter_set(call, "kwork", text_cell(NULL), err);

	(void)option;
	for (char *rest = arena_strdup(&call->arena, text); status == 0 && rest;) {
		const char *word = strsep(&rest, ", ");

		if (*word)
			status = add_word(call, word, err);
	}
	if (status == 0 && !parameter_find(call, "kwork"))
		return usage_error(err, "-k names no class");
	return status;
}

int subjects_prepare(struct invocation *call, bool runtime, bool delay, const char *percents,
		     struct error *err)
{
	bool work = parameter_find(call, "pair");
	bool tasks = is_chosen(call, "task"), wakeups = is_chosen(call, "wakeup");

	for (size_t i = 0; i < RUN_CLASS_ROWS; i++)
		work |= is_chosen(call, run_classes[i].name);

	const struct {
		const char *name;
		bool is_on;
	} flags[] = {
		{ "of_runtime", runtime },
		{ "of_delay", delay },
		{ "of_work", work },
		{ "of_hcalls", is_chosen(call, "hcall") },
		{ "of_tasks", tasks },
		{ "of_wakeups", wakeups },
		{ "of_waits", wakeups || (tasks && delay) },
	};

	for (size_t i = 0; i < ARRAY_SIZE(flags); i++)
		if (parameter_set(call, flags[i].name, integer_cell(flags[i].is_on), err) < 0)
			return -1;
	return parameter_set(call, "percents", text_cell(percents), err);
}
