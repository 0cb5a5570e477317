#include "analyze/options/invocation.h"

#include <stdlib.h>

static bool same_name(const char *a, const char *b)
{
	for (; *a && (*a == '-' ? '_' : *a) == (*b == '-' ? '_' : *b); a++)
		b++;
	return !*a && !*b;
}

static struct parameter *find(const struct invocation *call, const char *name)
{
	for (size_t i = 0; i < call->parameters.count; i++)
		if (same_name(call->parameters.items[i].name, name))
			return &call->parameters.items[i];
	return NULL;
}

int parameter_set(struct invocation *call, const char *name, struct cell value, struct error *err)
{
	struct parameter *parameter = find(call, name);

	if (!parameter && !(parameter = array_push(&call->parameters)))
		return error_no_memory(err);
	*parameter = (struct parameter){ name, value };
	return 0;
}

const struct cell *parameter_find(const struct invocation *call, const char *name)
{
	const struct parameter *parameter = find(call, name);

	return parameter && parameter->value.type != CELL_NULL ? &parameter->value : NULL;
}

const struct cell *parameter_for_sql(const struct invocation *call, const char *name)
{
	for (size_t i = call->users_parameters.count; i-- > 0;)
		if (same_name(call->users_parameters.items[i].name, name))
			return &call->users_parameters.items[i].value;
	return parameter_find(call, name);
}

const char *parameter_text(const struct invocation *call, const char *name)
{
	const struct cell *value = parameter_find(call, name);

	return value && value->type == CELL_TEXT ? value->bytes : NULL;
}

int64_t parameter_integer(const struct invocation *call, const char *name, int64_t otherwise)
{
	const struct cell *value = parameter_find(call, name);

	return value && value->type == CELL_INTEGER ? value->integer : otherwise;
}

bool parameter_is_on(const struct invocation *call, const char *name)
{
	return parameter_find(call, name) && parameter_integer(call, name, 1);
}

struct row_style invocation_row_style(const struct invocation *call)
{
	const char *format = parameter_text(call, "format");

	return (struct row_style){
		.format = !format || !strcmp(format, "text") ? ROWS_TEXT
			  : !strcmp(format, "csv")	     ? ROWS_CSV
							     : ROWS_JSON,
		.formula_guard = !parameter_is_on(call, "no_formula_guard"),
	};
}

void invocation_free(struct invocation *call)
{
	free(call->operands.items);
	free(call->parameters.items);
	free(call->users_parameters.items);
	arena_free(&call->arena);
}
