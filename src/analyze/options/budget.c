#include "analyze/options/budget.h"

#include <string.h>

#include "base/files/file.h"

#define LARGEST_BUDGET (1U << 20)

static int parse_lines(struct budget *budget, const char *text, struct arena *arena,
		       struct error *err)
{
	for (unsigned number = 1; *text; number++) {
		size_t size = strcspn(text, "\r\n");
		const char *line = arena_copy(arena, text, size);
		struct class_limit limit;
		int found = limit_parse(&limit, line, USE_MEASURES, arena, err);

		if (found < 0)
			return error_prefix(err, "line %u", number);
		limit.line = number;
		if (found)
			*array_push(budget) = limit;
		text += size;
		text += *text == '\r';
		text += *text == '\n';
	}
	return budget->count ? 0 : error_set(err, "it has no limits. A limit is " LIMIT_FORM);
}

int budget_read(struct budget *budget, const char *path, struct arena *arena, struct error *err)
{
	SCOPED(buffer_free) struct buffer contents = { 0 };

	if (read_path(path, LARGEST_BUDGET, &contents, err) < 0)
		return -1;
	if (strlen(buffer_text(&contents)) < contents.size)
		return error_set(err,
				 "%s: not a budget, which is UTF-8 text and goes before "
				 "the trace. If it is UTF-16, save it as UTF-8",
				 path);
	if (parse_lines(budget, buffer_text(&contents), arena, err) < 0)
		return error_prefix(err, "%s", path);
	return 0;
}
