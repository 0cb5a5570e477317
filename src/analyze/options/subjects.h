/* The classes that explain, hist, diff and check know: kernel work, and a few more. */
#pragma once

#include "analyze/options/options.h"
#include "store/read/pairs.h"

struct subject_class {
	const char *name;
	bool has_runtime, has_delay;
};

/* False after the last. */
bool subject_class_at(size_t index, struct subject_class *class);
/* Gives 0, or -1 with the valid names in @err. */
int subject_class_find(const char *name, struct subject_class *class, struct error *err);

/* Classes between commas, or `all`, as a JSON array in the parameter `kwork`. */
option_parser parse_subjects_option;
/* Adds a class to that parameter, unless it is there. */
int subjects_add(struct invocation *call, const char *name, struct error *err);
/* Sets the parameters of parts/distributions.sql. @percents, such as "50,99.9", must last. */
int subjects_prepare(struct invocation *call, bool runtime, bool delay, const char *percents,
		     struct error *err);
