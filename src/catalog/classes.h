/* The kinds of kernel work. A new one is a row in classes.c and one more in RUN_CLASS_ROWS. */
#pragma once

#include "base/map.h"
#include "model/facts.h"

#define RUN_CLASS_ROWS 11

/* Events are system:name, and may hold one `*`. Any of the strings after `prefix` may be NULL. */
struct run_class {
	const char *name;   /* several rows may share one */
	const char *prefix; /* before a source's name in text reports */
	const char *raise, *entry, *exit;
	enum raise_rule raise_rule;
	enum level level;
	bool per_task; /* entry and exit are matched by task, not by CPU */

	/* Fields. A source with no name or function is named after its entry event. */
	const char *key; /* the same in the raise, the entry and the exit */
	const char *number;
	const char *name_field;
	const char *function;
	const char *handled;
	const char *duration;		 /* where one event reports the run after its end */
	const char *const *number_names; /* unless the event's format names the numbers */
};

extern const struct run_class run_classes[RUN_CLASS_ROWS];

#define SOURCE_CACHE_SIZE 64

/* What the model keeps for each row. */
struct class_state {
	struct map raises;
	struct source *recent[SOURCE_CACHE_SIZE];
};

/* The first row of that name, or NULL. */
const struct run_class *run_class_find(const char *name);
