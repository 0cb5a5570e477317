#include "report/parameters.h"

#include <stdlib.h>

bool parameter_names_equal(const char *a, const char *b)
{
	for (; *a && (*a == '-' ? '_' : *a) == (*b == '-' ? '_' : *b); a++)
		b++;
	return !*a && !*b;
}

static struct parameter *find(const struct parameter_table *table, const char *name)
{
	for (size_t i = 0; i < table->count; i++)
		if (parameter_names_equal(table->items[i].name, name))
			return &table->items[i];
	return NULL;
}

void parameter_table_put(struct parameter_table *table, const char *name, struct cell value)
{
	struct parameter *parameter = find(table, name) ?: array_push(table);

	*parameter = (struct parameter){ name, value };
}

const struct cell *parameter_table_get(const struct parameter_table *table, const char *name)
{
	const struct parameter *parameter = find(table, name);

	return parameter ? &parameter->value : NULL;
}

const struct cell *parameters_get(const struct parameters *parameters, const char *name)
{
	return parameter_table_get(&parameters->overrides, name)
		       ?: parameter_table_get(&parameters->options, name);
}

bool value_is_on(const struct cell *value)
{
	return value && value->type != CELL_NULL && (value->type != CELL_INTEGER || value->integer);
}

void parameters_free(struct parameters *parameters)
{
	free(parameters->options.items);
	free(parameters->overrides.items);
}
