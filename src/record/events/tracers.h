/* The ftrace tracers that some classes need, since no tracepoint gives their events. */
#pragma once

#include <stdbool.h>

struct tracer {
	const char *class_name;
	const char *name;
	const char *config;		/* the kernel's build option */
	const char *in_instances_since; /* a version of Linux */
	const char *events[3];		/* those that it writes itself, up to a NULL */
	bool takes_functions;
};

/* Gives the tracer that a class needs, or NULL. */
const struct tracer *tracer_of_class(const char *class_name);
/* Gives the one tracer that serves the classes of both, or NULL. @first may be NULL. */
const struct tracer *tracer_for_both(const struct tracer *first, const struct tracer *second);
/* @folder is tracefs or an instance. */
bool folder_has_tracer(const char *folder, const char *name);
