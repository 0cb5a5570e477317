#include "report/query.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/embedded.h"
#include "report/directive.h"
#include "report/users_files.h"
#include "store/sql.h"

#define MOST_NESTED_INCLUDES 6

struct query_parser {
	struct query *query;
	const struct parameters *parameters;
	struct section section; /* the one being read, and `sql` has its text so far */
	bool section_is_active;
	struct buffer sql;
	bool is_skipping; /* after a `begin` whose conditions do not hold */
	size_t kept_size; /* This much of `sql` came before that `begin`. */
	bool has_directives;
	unsigned depth;
	const char *users_path; /* while a file of `include-users` is read */
};

const char *query_builtin_text(const char *name)
{
	char path[256];

	snprintf(path, sizeof(path), BUILTIN_QUERIES "%s.sql", name);
	return embedded_text(path);
}

const char *query_name_of(const char *path, const char *folder, struct arena *arena)
{
	size_t skipped = strlen(folder), size = strlen(path) - MIN(strlen(path), strlen(".sql"));

	if (strncmp(path, folder, skipped) != 0 || strcmp(path + size, ".sql") != 0)
		return NULL;
	return arena_copy(arena, path + skipped, size - skipped);
}

/* Ends the fragment of a statement that `begin` started, and starts one that is skipped or kept. */
static void next_fragment(struct query_parser *parser, bool is_skipped)
{
	/* The line breaks stay, so that an error still names its line. */
	for (size_t i = parser->kept_size; parser->is_skipping && i < parser->sql.size; i++)
		parser->sql.data[i] = parser->sql.data[i] == '\n' ? '\n' : ' ';
	parser->kept_size = parser->sql.size;
	parser->is_skipping = is_skipped;
}

static void end_section(struct query_parser *parser)
{
	next_fragment(parser, false);

	struct query *query = parser->query;
	const char *sql = buffer_text(&parser->sql);
	bool has_statement = *sql_skip_comments(sql);

	query->has_statement |= has_statement;
	if (parser->section_is_active && has_statement) {
		/* A user's addition prints nothing, so that it cannot spoil the report's rows. */
		if (parser->users_path && parser->section.kind <= SECTION_TEXT)
			parser->section.kind = SECTION_SETUP;
		parser->section.path = parser->users_path;
		parser->section.is_plain = !parser->has_directives;
		parser->section.sql = arena_strdup(&query->arena, sql);
		*array_push(&query->sections) = parser->section;
	}
	parser->sql.size = 0;
	parser->section = (struct section){ SECTION_ROWS };
	parser->section_is_active = true;
}

/*
 * `a` holds if that parameter is on, `a?` if it has any value, and `a=b` if its value is the text
 * b. Changes @condition.
 */
static bool condition_holds(const struct parameters *parameters, char *condition)
{
	bool asks_if_given = strchr(condition, '?') && !strchr(condition, '=');
	const struct cell *value =
		parameters_get(parameters, strsep(&condition, asks_if_given ? "?" : "="));

	if (asks_if_given)
		return value && value->type != CELL_NULL;
	if (!condition)
		return value_is_on(value);
	return value && value->type == CELL_TEXT && value->size == strlen(condition) &&
	       !memcmp(value->bytes, condition, value->size);
}

/* All must hold. A `!` before one asks for the opposite. */
static bool conditions_hold(const struct parameters *parameters, char *conditions)
{
	for (char *word; *(word = directive_next_word(&conditions));)
		if (condition_holds(parameters, word + (*word == '!')) == (*word == '!'))
			return false;
	return true;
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

/* Includes the files in this @subfolder of the user's folders. Those files cannot do so again. */
static int include_users(struct query_parser *parser, const char *subfolder, struct error *err)
{
	struct arena *arena = &parser->query->arena;

	if (parser->query->skips_users_files || parser->users_path)
		return 0;

	SCOPED(scoped_free)
	struct word_list names = users_file_names(arena_printf(arena, "%s/", subfolder), arena);

	for (size_t i = 0; i < names.count; i++) {
		const char *path = users_file_find(names.items[i], arena) ?: names.items[i];
		const char *text = users_file_read(path, arena, err);

		if (!text)
			return -1;
		parser->users_path = path;
		if (parse_text(parser, text, err) < 0)
			return error_prefix(err, "%s", path);
		parser->users_path = NULL;
	}
	return 0;
}

/* Each need is a part that refuses a trace without it. */
static int include_needs(struct query_parser *parser, char *needs, struct error *err)
{
	for (const char *need; *(need = directive_next_word(&needs));) {
		char name[64];

		snprintf(name, sizeof(name), "parts/need-%s", need);
		if (!query_builtin_text(name))
			return error_set(err,
					 "unknown need '%s'; `queries` lists them as parts/need-*",
					 need);
		if (include(parser, name, err) < 0)
			return -1;
	}
	return 0;
}

/* Gives NULL if @word is no directive of the layout. */
static const char **layout_template(struct layout *layout, const char *word)
{
	return !strcmp(word, "head")	? &layout->head
	       : !strcmp(word, "row")	? &layout->row
	       : !strcmp(word, "foot")	? &layout->foot
	       : !strcmp(word, "group") ? &layout->group
					: NULL;
}

static int start_section(struct query_parser *parser, struct directive *directive, bool holds,
			 struct error *err)
{
	const char *word = directive->word;
	static const char *const kinds[] = {
		[SECTION_ROWS] = "rows",	 [SECTION_TEXT] = "text",
		[SECTION_SETUP] = "setup",	 [SECTION_ERROR] = "error",
		[SECTION_WARNING] = "warning",	 [SECTION_NOTE] = "note",
		[SECTION_HEADLINE] = "headline",
	};
	bool is_text = value_is_on(parameter_table_get(&parser->parameters->options, "text"));

	for (size_t kind = 0; kind < ARRAY_SIZE(kinds); kind++) {
		if (!strcmp(word, kinds[kind])) {
			parser->section.kind = kind;
			if (!strcmp(directive_next_word(&directive->rest), "if"))
				parser->section.if_table = directive_next_word(&directive->rest);
			parser->section_is_active = holds && (kind != SECTION_TEXT || is_text);
			return 0;
		}
	}
	return error_set(err, "unknown directive '%s'", word);
}

static int take_directive(void *context, struct directive *directive, struct error *err)
{
	struct query_parser *parser = context;
	struct query *query = parser->query;
	struct layout *layout = &parser->section.layout;
	const char *word = directive->word, **template = layout_template(layout, word);
	bool holds = conditions_hold(parser->parameters, directive->conditions);

	parser->has_directives = true;
	if (template == &layout->group && holds)
		layout->group_column = directive_next_word(&directive->rest);
	if (template)
		return holds ? directive_append_text(template, directive->rest, &query->arena, err)
			     : 0;
	if (!strcmp(word, "begin") || !strcmp(word, "end")) {
		next_fragment(parser, !holds);
		return 0;
	}
	if (!strcmp(word, "presorted")) {
		parser->section.is_presorted |= holds && query->is_built_in;
		return 0;
	}
	if (!strcmp(word, "sort") && holds) {
		const char *name = directive_next_word(&directive->rest);

		*array_push(&query->sort_keys) = (struct sort_key){ name, directive->rest };
	}
	if (!strcmp(word, "classes") && holds)
		query->default_classes = directive->rest;
	if (!strcmp(word, "sort") || !strcmp(word, "classes") ||
	    directive_declares_command(directive))
		return 0;
	end_section(parser);

	int status;

	if (!strcmp(word, "include"))
		status = holds ? include(parser, directive_next_word(&directive->rest), err) : 0;
	else if (!strcmp(word, "include-users"))
		status = holds ? include_users(parser, directive_next_word(&directive->rest), err)
			       : 0;
	else if (!strcmp(word, "needs"))
		status = holds ? include_needs(parser, directive->rest, err) : 0;
	else
		status = start_section(parser, directive, holds, err);
	parser->section.first_line = directive->line;
	return status;
}

static int parse_text(struct query_parser *parser, const char *text, struct error *err)
{
	parser->section.first_line = 1;
	if (directives_read(text, &parser->query->arena, &parser->sql, take_directive, parser,
			    err) < 0)
		return -1;
	end_section(parser);
	return 0;
}

int query_parse(struct query *query, const char *text, const struct parameters *parameters,
		struct error *err)
{
	struct query_parser parser = { query, parameters, .section_is_active = true };

	query->has_statement = false;

	int status = parse_text(&parser, text, err);

	buffer_free(&parser.sql);
	return status;
}

/* Tells whether @sql starts with :name, and does more with it than to ask if it is NULL. */
static bool is_name_comparison(const char *sql)
{
	if (!strchr(":@$", *sql) || strncmp(sql + 1, "name", 4) != 0 ||
	    isalnum((unsigned char)sql[5]) || sql[5] == '_')
		return false;
	sql = sql_skip_comments(sql + 5);
	return strncasecmp(sql, "IS NULL", 7) != 0 && strncasecmp(sql, "IS NOT NULL", 11) != 0 &&
	       strncasecmp(sql, "NOT NULL", 8) != 0;
}

bool query_compares_name(const struct query *query)
{
	for (size_t i = 0; i < query->sections.count; i++) {
		for (const char *at = query->sections.items[i].sql; *(at = sql_skip_comments(at));
		     at++) {
			if (is_name_comparison(at))
				return true;
			if (*at == '\'' && strchr(at + 1, '\''))
				at = strchr(at + 1, '\'');
		}
	}
	return false;
}

void query_free(struct query *query)
{
	free(query->sections.items);
	free(query->sort_keys.items);
	arena_free(&query->arena);
}
