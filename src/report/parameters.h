/* The named values that a query sees: `max-stack` or `max_stack` is :max_stack in its SQL. */
#pragma once

#include "base/containers/array.h"
#include "output/cell.h"

struct parameter {
	const char *name;
	struct cell value;
};

struct parameter_table {
	struct parameter *items;
	size_t count, capacity;
};

/* Zeroed, it has none. Names and text are not copied. */
struct parameters {
	struct parameter_table options;
	struct parameter_table overrides; /* the user's own, and only SQL sees them */
};

/* In a name, - and _ are the same. */
bool parameter_names_equal(const char *a, const char *b);
/* Adds a parameter, or replaces its value. */
void parameter_table_put(struct parameter_table *table, const char *name, struct cell value);
/* Gives NULL if there is no such parameter, and a NULL cell if it is known but was not given. */
const struct cell *parameter_table_get(const struct parameter_table *table, const char *name);
/* The same as SQL sees it, where an override goes before an option. */
const struct cell *parameters_get(const struct parameters *parameters, const char *name);
/* Tells whether @value, which may be NULL, is given and is not 0. */
bool value_is_on(const struct cell *value);
void parameters_free(struct parameters *parameters);
