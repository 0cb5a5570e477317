/*
 * The classes: everything that -k can name. A class is one row in catalog.c. What the recorder
 * enables, how events pair, the BPF hooks, triggers, -k, help and completion all follow from it.
 */
#pragma once

#include "base/util.h"
#include "catalog/hcall_names.h"

enum class_kind {
	KIND_WORK,   /* its spans are runs: they hold a CPU, and so are part of the timeline */
	KIND_SPAN,   /* its spans hold no CPU. They may overlap, and are shown only if asked for */
	KIND_HCALL,  /* the same, with a table and a report of their own */
	KIND_TASK,   /* tasks' stays on a CPU, and their waits for one */
	KIND_WAKEUP, /* the waits that a wakeup began */
};

/* The context that code runs in. */
enum level {
	LEVEL_TASK,
	LEVEL_SOFTIRQ,
	LEVEL_HARDIRQ,
};

/* What a begin and its end have in common, besides the key. */
enum span_scope {
	SCOPE_CPU,
	SCOPE_TASK, /* the task may sleep and migrate in between */
	SCOPE_GLOBAL,
};

/* What a begin means while a span of the same key is open. */
enum span_repeat {
	REPEAT_REPLACES,  /* the open span has lost its end */
	REPEAT_CONTINUES, /* the open span goes on, from its first begin */
	REPEAT_NESTS,	  /* spans are calls: those of one scope end innermost first */
};

/* Where a span's delay starts. */
enum raise_rule {
	RAISE_NONE,
	RAISE_FIRST_ON_CPU, /* at the first raise since the previous begin on this CPU */
	RAISE_LATEST,	    /* at the latest raise of the same key, on any CPU */
	RAISE_EXPIRY,	    /* at the `expires` of the latest raise, on the timer's own clock */
};

/* How the events of one tracepoint or two become spans. Any string may be NULL. */
struct span_rule {
	/*
	 * Events, as system:name with at most one `*`. With `end` alone, that event reports a whole
	 * span and has its `duration`. With `begin` alone, the span has no length.
	 */
	const char *begin, *end, *raise;
	enum span_scope scope;
	enum span_repeat repeat;
	enum raise_rule raise_rule;
	/*
	 * The fields that must be equal, as in "dev+sector". "id=nr" is the begin's id and the
	 * end's nr. The key of kernel work or of an hcall is one integer.
	 */
	const char *key;

	/* What names the source. With none of these, it is named after the begin. */
	const char *name;	/* a constant; a `name_field` adds a colon and its value */
	const char *name_field; /* a field with text, or with the address of a kernel string */
	const char *function;	/* a field with a function's address */
	const struct named_number *number_names; /* unless the event's format names the numbers */

	/* More fields. */
	const char *number;
	const char *duration;
	const char *result; /* of the end. For kernel work, whether the handler claimed it */
	struct {
		const char *field;
		int64_t bits;
	} no_result_if; /* any of these bits is set in this field of the end */

	/* Totals leave out the time in which a span is inside another of the same source. */
	bool sums_recursion_once;
	/* BPF finds the function in the tracepoint's second argument, not inside its first. */
	bool function_is_argument;
	/* The recorder leaves these events out, since those of another rule tell the same. */
	bool is_only_read;
	/* For a hypervisor's side of an hcall, which -k does not record: its sources' class. */
	const char *host_class;
};

struct work_class {
	const char *name;
	const char *prefix; /* stands before a source's name in text reports */
	enum class_kind kind;
	enum level level;	     /* of kernel work */
	bool is_default;	     /* reports show it when there is no -k */
	bool is_recorded_by_default; /* matters for KIND_SPAN, since all other kinds are */
	/*
	 * A tracker in src/model/classes makes its spans. Its rules then give only their events and
	 * how they pair. A trace has the class if it has the `begin` and `end` of any one of them.
	 */
	bool has_tracker;
	bool sums_over_cpus;	   /* a report has one row for all CPUs */
	const char *recorder_name; /* if the recorder's -k has another word for it */
	/* Globs of more events to record, up to a NULL. "a|b" takes b only if there is no a. */
	const char *const *more_events;
	const struct span_rule *rules;
	size_t rule_count;
};

extern const struct work_class catalog[];
extern const size_t catalog_size;

/* Lists of classes have room for this many, which the build checks. */
#define MOST_CLASSES 64
#define MOST_KEY_FIELDS 8
#define PAIR_CLASS "pair"

/* NOLINTBEGIN(bugprone-macro-parentheses): `each` is the name of a new variable. */
#define FOR_EACH_CLASS(each)                                                                       \
	for (const struct work_class *each = catalog; each < catalog + catalog_size; each++)
#define FOR_EACH_RULE(each, of)                                                                    \
	for (const struct span_rule *each = (of)->rules;                                           \
	     each && each < (of)->rules + (of)->rule_count; each++)
/* NOLINTEND(bugprone-macro-parentheses) */

/* The first class that goes by @name here or in the recorder, or NULL. */
const struct work_class *class_find(const char *name);
bool class_has_runtime(const struct work_class *class);
bool class_has_delay(const struct work_class *class);
/* The word by which the recorder's -k knows it. */
const char *class_recorder_name(const struct work_class *class);
/* The glob at @index among those that the recorder enables for @class, or NULL after the last. */
const char *class_event(const struct work_class *class, size_t index);
/* Whether the recorder enables @tracepoint for some class. */
bool catalog_has_event(const char *tracepoint);
