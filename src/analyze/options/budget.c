#include "analyze/options/budget.h"

#include <stdlib.h>
#include <string.h>

#include "base/file.h"

#define LARGEST_BUDGET (1U << 20)

static int parse_line(struct budget *budget, const char *line, unsigned number, struct error *err)
{
	struct class_limit limit, *slot;
	int status = limit_parse(&limit, line, USE_MEASURES, &budget->arena, err);

	if (status <= 0)
		return status;
	if (!(slot = array_push(&budget->limits)))
		return error_no_memory(err);
	*slot = limit;
	slot->line = number;
	return 0;
}

static int parse_lines(struct budget *budget, const char *text, struct error *err)
{
	for (unsigned number = 1; *text; number++) {
		size_t size = strcspn(text, "\r\n");
		char *line = arena_copy(&budget->arena, text, size);

		if (!line)
			return error_no_memory(err);
		if (parse_line(budget, line, number, err) < 0)
			return error_prefix(err, "line %u", number);
		text += size;
		text += *text == '\r';
		text += *text == '\n';
	}
	return budget->limits.count ? 0
				    : error_set(err, "it has no limits. A limit is " LIMIT_FORM);
}

int budget_read(struct budget *budget, const char *path, struct error *err)
{
	struct buffer contents = { 0 };
	int status = read_path(path, LARGEST_BUDGET, &contents, err);

	if (status == 0) {
		const char *text = buffer_text(&contents);

		status = strlen(text) < contents.size
				 ? error_set(err,
					     "not a budget, which is UTF-8 text and goes before "
					     "the trace. If it is UTF-16, save it as UTF-8")
				 : parse_lines(budget, text, err);
		if (status < 0)
			error_format_prefix(err, "%s", path);
	}
	buffer_free(&contents);
	return status;
}

void budget_free(struct budget *budget)
{
	free(budget->limits.items);
	arena_free(&budget->arena);
}
