/* The classes that explain, hist, diff and check know: kernel work, and a few more. */
#pragma once

#include "analyze/options.h"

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
