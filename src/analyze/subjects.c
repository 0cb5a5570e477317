#include "analyze/subjects.h"

#include "base/suggest.h"
#include "model/classes.h"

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

/* @list is the inside of a JSON array. NULL after a failure. */
static const char *with_class(struct arena *arena, const char *list, const char *name)
{
	const char *quoted = list ? arena_printf(arena, "\"%s\"", name) : NULL;

	if (!quoted)
		return NULL;
	return strstr(list, quoted) ? list
				    : arena_printf(arena, "%s%s%s", list, *list ? "," : "", quoted);
}

int parse_subjects_option(struct invocation *call, const struct option_spec *option,
			  const char *text, struct error *err)
{
	struct subject_class class;
	const char *list = "";

	(void)option;
	for (char *rest = arena_strdup(&call->arena, text); rest;) {
		const char *word = strsep(&rest, ", ");

		if (!strcmp(word, "all")) {
			for (size_t i = 0; subject_class_at(i, &class); i++)
				list = with_class(&call->arena, list, class.name);
			if (parameter_set(call, "all_classes", integer_cell(1), err) < 0)
				return -1;
		} else if (*word) {
			/* The recorder's word for the events of tasks. */
			if (subject_class_find(strcmp(word, "sched") ? word : "task", &class, err) <
			    0)
				return WRONG_USAGE;
			list = with_class(&call->arena, list, class.name);
		}
	}
	if (list && !*list)
		return usage_error(err, "-k names no class");
	if (!list || !(list = arena_printf(&call->arena, "[%s]", list)))
		return error_no_memory(err);
	return parameter_set(call, "kwork", text_cell(list), err);
}
