#include "analyze/options/invocation.h"

#include <stdlib.h>

#include "base/utf8.h"

void parameter_set(struct invocation *call, const char *name, struct cell value)
{
	parameter_table_put(&call->parameters.options, name, value);
}

void parameter_append(struct invocation *call, const char *name, const char *item, bool is_text)
{
	const char *earlier = parameter_text(call, name), *quote = is_text ? "\"" : "";
	SCOPED(buffer_free) struct buffer repaired = { 0 }, list = { 0 };

	if (earlier)
		buffer_put(&list, earlier, strlen(earlier) - strlen("]"));
	buffer_printf(&list, "%c%s", earlier ? ',' : '[', quote);
	/* The loader repairs names too, so one matches however it is typed. */
	utf8_put_repaired(&repaired, item, strlen(item));
	for (item = buffer_text(&repaired); *item; item++)
		buffer_printf(&list,
			      strchr("\"\\", *item) || (unsigned char)*item < ' ' ? "\\u%04x"
										  : "%c",
			      *item);
	parameter_set(call, name,
		      text_cell(arena_printf(&call->arena, "%s%s]", buffer_text(&list), quote)));
}

const struct cell *parameter_find(const struct invocation *call, const char *name)
{
	const struct cell *value = parameter_table_get(&call->parameters.options, name);

	return value && value->type != CELL_NULL ? value : NULL;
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
	return value_is_on(parameter_find(call, name));
}

void invocation_set_window(struct invocation *call)
{
	parameter_set(call, "from_ns", integer_cell(call->selection.from));
	parameter_set(call, "to_ns", integer_cell(call->selection.to));
	parameter_set(call, "earliest_ns",
		      integer_cell((call->selection.series ?: &call->selection)->from));
}

struct row_style invocation_row_style(const struct invocation *call)
{
	const char *format = parameter_text(call, "format");

	return (struct row_style){
		.format = !format || !strcmp(format, "text") ? ROWS_TEXT
			  : !strcmp(format, "csv")	     ? ROWS_CSV
							     : ROWS_JSON,
		.formula_guard = !parameter_is_on(call, "no_formula_guard"),
		.trace = call->one_of_several,
	};
}

void invocation_free(struct invocation *call)
{
	free(call->operands.items);
	free(call->attachments.items);
	free(call->commands.items);
	free(call->times.items);
	parameters_free(&call->parameters);
	arena_free(&call->arena);
}
