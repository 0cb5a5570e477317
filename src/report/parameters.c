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

int parameter_table_put(struct parameter_table *table, const char *name, struct cell value,
			struct error *err)
{
	struct parameter *parameter = find(table, name);

	if (!parameter && !(parameter = array_push(table)))
		return error_no_memory(err);
	*parameter = (struct parameter){ name, value };
	return 0;
}

const struct cell *parameter_table_get(const struct parameter_table *table, const char *name)
{
	const struct parameter *parameter = find(table, name);

	return parameter ? &parameter->value : NULL;
}

const struct cell *parameters_get(const struct parameters *parameters, const char *name)
{
	const struct cell *value = parameter_table_get(&parameters->overrides, name);

	return value ? value : parameter_table_get(&parameters->options, name);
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
