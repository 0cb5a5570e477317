#include "analyze/options/invocation.h"

#include <stdlib.h>

#include "base/utf8.h"

int parameter_set(struct invocation *call, const char *name, struct cell value, struct error *err)
{
	return parameter_table_put(&call->parameters.options, name, value, err);
}

int parameter_append(struct invocation *call, const char *name, const char *item, bool is_text,
		     struct error *err)
{
	const char *earlier = parameter_text(call, name), *quote = is_text ? "\"" : "";
	struct buffer repaired = { 0 }, escaped = { 0 };

	/* The loader repairs names too, so one matches however it is typed. */
	utf8_put_repaired(&repaired, item, strlen(item));
	for (item = buffer_text(&repaired); *item; item++)
		buffer_printf(&escaped,
			      strchr("\"\\", *item) || (unsigned char)*item < ' ' ? "\\u%04x"
										  : "%c",
			      *item);

	const char *list = arena_printf(
		&call->arena, "%.*s%c%s%s%s]", earlier ? (int)strlen(earlier) - 1 : 0,
		earlier ? earlier : "", earlier ? ',' : '[', quote, buffer_text(&escaped), quote);
	bool failed = repaired.failed || escaped.failed || !list;

	buffer_free(&repaired);
	buffer_free(&escaped);
	return failed ? error_no_memory(err) : parameter_set(call, name, text_cell(list), err);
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

int invocation_set_window(struct invocation *call, struct error *err)
{
	if (parameter_set(call, "from_ns", integer_cell(call->selection.from), err) < 0)
		return -1;
	return parameter_set(call, "to_ns", integer_cell(call->selection.to), err);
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
	free(call->commands.items);
	parameters_free(&call->parameters);
	arena_free(&call->arena);
}
