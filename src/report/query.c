#include "report/query.h"

#include <stdio.h>
#include <stdlib.h>

#include "base/embedded.h"
#include "report/query_sort.h"

#define DIRECTIVE "--: "
#define MOST_NESTED_INCLUDES 4

struct query_parser {
	struct query *query;
	const struct invocation *call;
	struct sort_keys sort;
	struct section section; /* being read */
	bool section_is_active;
	struct buffer sql;
	unsigned depth;
};

const char *query_builtin_text(const char *name)
{
	char path[256];

	snprintf(path, sizeof(path), "queries/%s.sql", name);
	return embedded_text(path);
}

static bool has_statement(const char *sql)
{
	for (sql += strspn(sql, " \t\r\n"); !strncmp(sql, "--", 2); sql += strspn(sql, " \t\r\n"))
		sql += strcspn(sql, "\n");
	return *sql;
}

static int end_section(struct query_parser *parser, struct error *err)
{
	struct query *query = parser->query;
	const char *sql = buffer_text(&parser->sql);

	if (parser->section_is_active && has_statement(sql)) {
		struct section *section = array_push(&query->sections);

		if (!section || parser->sql.failed)
			return error_no_memory(err);
		*section = parser->section;
		if (!(section->sql = arena_strdup(&query->arena, sql + strspn(sql, " \t\r\n"))))
			return error_no_memory(err);
	}
	parser->sql.size = 0;
	parser->section = (struct section){ SECTION_ROWS };
	parser->section_is_active = true;
	return 0;
}

static char *next_word(char **line)
{
	char *word = *line + strspn(*line, " ");

	*line = word + strcspn(word, " ");
	if (**line)
		*(*line)++ = '\0';
	return word;
}

/* `[a !b]` holds if parameter a is on and b is not. */
static bool conditions_hold(const struct invocation *call, char **line)
{
	char *close = strchr(*line, ']'), *words = *line + 1;
	bool hold = true;

	if (**line != '[' || !close)
		return true;
	*close = '\0';
	*line = close + 1;
	for (const char *word; *(word = next_word(&words));) {
		const struct cell *value = parameter_for_sql(call, word + (*word == '!'));

		hold &= (value && (value->type != CELL_INTEGER || value->integer)) ==
			(*word != '!');
	}
	return hold;
}

/* Adds the "quoted text" in @line to @template. \n is a new line, and \R a rule of dashes. */
static int extend(struct query *query, const char **template, const char *line, struct error *err)
{
	const char *open = strchr(line, '"'), *close = strrchr(line, '"');
	struct buffer text = { 0 };

	if (open == close)
		return error_set(err, "no text in double quotes");
	buffer_put_text(&text, *template ? *template : "");
	for (const char *at = open + 1; at < close; at++) {
		char *end;

		if (*at != '\\' || at + 1 == close) {
			buffer_put(&text, at, 1);
		} else if (*++at == 'R') {
			buffer_put_repeated(&text, '-', strtoul(at + 1, &end, 10) % 1000);
			at = end - 1;
		} else {
			buffer_put(&text, *at == 'n' ? "\n" : at, 1);
		}
	}
	*template = arena_strdup(&query->arena, buffer_text(&text));

	bool failed = !*template || text.failed;

	buffer_free(&text);
	return failed ? error_no_memory(err) : 0;
}

static int parse_text(struct query_parser *parser, const char *text, struct error *err);

static int include(struct query_parser *parser, const char *name, struct error *err)
{
	const char *text = query_builtin_text(name);

	if (!text)
		return error_set(err, "no built-in query '%s'", name);
	if (parser->depth == MOST_NESTED_INCLUDES)
		return error_set(err, "includes nest too deep");
	parser->depth++;

	int status = parse_text(parser, text, err);

	parser->depth--;
	return status;
}

static int parse_directive(struct query_parser *parser, char *line, struct error *err)
{
	static const char *const kinds[] = {
		[SECTION_ROWS] = "rows",   [SECTION_TEXT] = "text",	  [SECTION_SETUP] = "setup",
		[SECTION_ERROR] = "error", [SECTION_WARNING] = "warning", [SECTION_NOTE] = "note",
	};
	bool holds = conditions_hold(parser->call, &line);
	struct layout *layout = &parser->section.layout;
	const char *word = next_word(&line);
	const char **template = !strcmp(word, "head")	 ? &layout->head
				: !strcmp(word, "row")	 ? &layout->row
				: !strcmp(word, "foot")	 ? &layout->foot
				: !strcmp(word, "group") ? &layout->group
							 : NULL;

	if (template == &layout->group && holds)
		layout->group_column = next_word(&line);
	if (template)
		return holds ? extend(parser->query, template, line, err) : 0;
	if (!strcmp(word, "sort")) {
		word = next_word(&line);
		return holds ? sort_keys_add(&parser->sort, word, line, err) : 0;
	}
	if (end_section(parser, err) < 0)
		return -1;
	if (!strcmp(word, "include"))
		return holds ? include(parser, next_word(&line), err) : 0;
	for (size_t kind = 0; kind < ARRAY_SIZE(kinds); kind++) {
		if (!strcmp(word, kinds[kind])) {
			parser->section.kind = kind;
			parser->section_is_active =
				holds &&
				(kind != SECTION_TEXT || parameter_is_on(parser->call, "text"));
			return 0;
		}
	}
	return error_set(err, "unknown directive '%s'", word);
}

static int parse_text(struct query_parser *parser, const char *text, struct error *err)
{
	if (!strncmp(text, "\xef\xbb\xbf", 3))
		text += 3;
	for (unsigned number = 1; *text; number++) {
		size_t size = strcspn(text, "\n");

		size += text[size] == '\n';
		if (!strncmp(text, DIRECTIVE, strlen(DIRECTIVE))) {
			char *line = arena_copy(&parser->query->arena, text, strcspn(text, "\r\n"));

			parser->query->has_directives = true;
			if (!line)
				return error_no_memory(err);
			if (parse_directive(parser, line + strlen(DIRECTIVE), err) < 0)
				return error_prefix(err, "line %u", number);
		} else {
			buffer_put(&parser->sql, text, size);
		}
		text += size;
	}
	return end_section(parser, err);
}

int query_parse(struct query *query, const char *text, const struct invocation *call,
		struct error *err)
{
	struct query_parser parser = { .query = query, .call = call, .section_is_active = true };
	const char *keys = parameter_text(call, "sort");
	int status = parse_text(&parser, text, err);

	if (status == 0 && keys)
		status = sort_keys_apply(&parser.sort, keys, query, err);
	free(parser.sort.keys.items);
	buffer_free(&parser.sql);
	return status;
}

void query_list_sort_keys(const char *text, struct buffer *keys)
{
	const char *const mark = "\n" DIRECTIVE "sort ";

	while (text && (text = strstr(text, mark))) {
		text += strlen(mark);
		buffer_printf(keys, "%s%.*s", keys->size ? ", " : "", (int)strcspn(text, " "),
			      text);
	}
}

void query_free(struct query *query)
{
	free(query->sections.items);
	arena_free(&query->arena);
}
