/* The classes of kernel work that -k names. */
#pragma once

#include <stdbool.h>

#include "base/error.h"

#define MOST_CLASS_PATTERNS 10

struct event_class {
	const char *name;
	/* Globs of tracepoints. In "a|b", b is taken only if the kernel lacks a. */
	const char *patterns[MOST_CLASS_PATTERNS + 1];
};

extern const struct event_class event_classes[];
extern const size_t event_class_count;

/* Sets the bit of the class called @name. "all" sets every bit, and "none" no bit. */
int event_classes_select(const char *name, uint32_t *classes, struct error *err);
bool event_classes_include(const char *tracepoint);
