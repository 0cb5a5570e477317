/* Lists of classes: what -k takes, what `all` means, and the defaults. Both programs use these. */
#pragma once

#include "base/containers/buffer.h"
#include "catalog/catalog.h"

/* What the classes are wanted for, which decides the ones that may be named. */
enum class_use {
	USE_TIMELINE,  /* kernel work alone, as in top */
	USE_RUNS,      /* also the classes that hold no CPU, as in report and timehist */
	USE_DELAYS,    /* the same, as in latency, with only those that have a delay by default */
	USE_MEASURES,  /* every class, as in hist, diff and check */
	USE_WAITS,     /* those whose delay is a wait for a CPU, as in explain */
	USE_RECORDING, /* the recorder's -k */
	USE_TRIGGER,   /* those that the BPF programs can time */
};

/* Each class once, in the order that they were named. Zeroed, it is empty. */
struct class_list {
	const struct work_class *items[MOST_CLASSES];
	bool is_optional[MOST_CLASSES]; /* the kernel that is recorded may lack it */
	bool is_named[MOST_CLASSES];	/* by its own word, and not only by `all` */
	size_t count;
	bool said_all;
	const struct work_class *named_span; /* the last of KIND_SPAN that was named with no `?` */
};

bool class_serves(const struct work_class *class, enum class_use use);
/* The class that @word names, whatever its case; or NULL, with the choices in @err. */
const struct work_class *class_parse(const char *word, enum class_use use, struct error *err);
/* Appends the words that name a class for @use, with @separator between them. */
void class_put_choices(struct buffer *out, enum class_use use, const char *separator);

/*
 * Adds the classes of one -k: names or `all`, between commas or spaces. The recorder also takes
 * `none`, and a `?` after a class that the kernel may lack. Where tasks are not a class, `sched`
 * adds nothing, as in perf kwork. So the list may stay empty.
 */
int class_list_parse(struct class_list *list, const char *text, enum class_use use,
		     struct error *err);
/* Adds the classes that are used when there is no -k. */
void class_list_add_defaults(struct class_list *list, enum class_use use);
void class_list_add(struct class_list *list, const struct work_class *class, bool is_optional);
bool class_list_has_kind(const struct class_list *list, enum class_kind kind);
/* Appends the names as a JSON array, which is how SQL gets them. */
void class_list_put_json(const struct class_list *list, struct buffer *out);
/* Tells whether the word `all` stands for @class. */
bool class_is_in_all(const struct work_class *class, enum class_use use);
