#include <ctype.h>
#include <fnmatch.h>
#include <string.h>

#include "store/functions/functions.h"
#include "store/functions/table_function.h"
#include "store/restate/tokens.h"
#include "store/schema.h"

#define ALL_COLUMNS UINT64_MAX
/* With all tables empty, only a statement that makes up its own rows takes more steps than this. */
#define MOST_PROBE_STEPS 100000

/* This stands for a declared table in the probe, or with `in_part` for the view _loaded_TABLE. */
struct probed_table {
	struct table_function function;
	struct needs *needs;
	const struct schema_table *table;
	bool in_part;
};

/* Whoever asks what tables there are must find them all. */
static const char *const schema_words[] = {
	"sqlite_schema", "sqlite_master", "sqlite_dbpage", "dbstat", "pragma",
};
/* This pragma tells nothing of the tables. */
#define VERSION_PRAGMA "pragma_user_version"

static struct interned *add_name(struct needs *needs, const char *name, size_t size)
{
	char lower[SQL_LONGEST_NAME];

	return intern(&needs->names, lower, sql_fold_name(lower, name, size));
}

bool needs_names(const struct needs *needs, const char *name)
{
	char lower[SQL_LONGEST_NAME];

	return intern_find(&needs->names, lower, sql_fold_name(lower, name, strlen(name)));
}

bool needs_table(const struct needs *needs, const char *table)
{
	return needs->everything || needs_names(needs, table);
}

bool needs_whole_table(const struct needs *needs, const char *table)
{
	const struct interned *name = intern_find(&needs->names, table, strlen(table));

	return needs->everything || (name && name->data);
}

bool needs_view(const struct needs *needs, const struct schema_view *view)
{
	return !needs->has_all_sql || map_get(&needs->named_views, (uintptr_t)view);
}

/* Bit N of @columns stands for column N. */
static bool refers_to(const struct schema_table *table, uint64_t columns, const char *other)
{
	for (size_t i = 0; i < table->column_count; i++)
		if (columns >> MIN(i, 63) & 1 && table->columns[i].references &&
		    !strcmp(table->columns[i].references, other))
			return true;
	return false;
}

static bool depends_on(const struct schema_table *table, uint64_t columns,
		       const struct schema_table *other)
{
	char pattern[SQL_LONGEST_NAME];

	if (other->is_numbered_on_demand && refers_to(table, columns, other->name))
		return true;
	for (const char *at = table->needs; at && *at; at += strspn(at, " ")) {
		size_t size = strcspn(at, " ");

		pattern[sql_fold_name(pattern, at, size)] = '\0';
		if (!fnmatch(pattern, other->name, 0))
			return true;
		at += size;
	}
	return false;
}

bool needs_sources_of(const struct needs *needs, const struct schema_table *table)
{
	return needs->everything || map_get(&needs->read_for_sources, (uintptr_t)table);
}

size_t needs_leading_columns(const struct needs *needs, const struct schema_table *facts)
{
	size_t count = facts->column_count;

	if (!needs->has_all_sql || needs->reads_unprobed || needs->everything ||
	    needs->names_main || needs->unresolved.size || needs->users_sql.size)
		return count;
	while (count && !(needs->columns.of_facts[facts->fact_kind] >> (count - 1) & 1))
		count--;
	return count;
}

/* A name's `data` is set once its table is needed whole, which also ends a cycle of needs. */
static void add_table(struct needs *needs, const struct schema_table *table, uint64_t columns,
		      bool in_part)
{
	struct interned *name = add_name(needs, table->name, strlen(table->name));

	if (refers_to(table, columns, "sources"))
		map_put(&needs->read_for_sources, (uintptr_t)table, needs);
	if (table->is_facts)
		needs->columns.of_facts[table->fact_kind] |= columns;
	if (in_part || (name->data && !columns))
		return;
	name->data = name;
	for (const struct schema_table *other = schema_tables; other->name; other++)
		if (depends_on(table, columns, other))
			add_table(needs, other, 0, false);
}

/* Every ev_ table has a column that refers to `stacks`. */
static void add_event_table(struct needs *needs, const char *name, size_t size)
{
	needs->names_events = true;
	add_name(needs, name, size);
	needs_add(needs, "stacks");
}

void needs_add(struct needs *needs, const char *name)
{
	const struct schema_table *table = schema_find_table(name);

	if (table)
		add_table(needs, table, ALL_COLUMNS, false);
	else
		add_event_table(needs, name, strlen(name));
	if (sqlite3_stricmp(name, ALL_EVENTS) != 0)
		return;
	needs_add(needs, EVERY_EVENT_TABLE);
	needs_add(needs, "kernel_strings");
	needs_add(needs, "symbols");
}

void needs_add_in_part(struct needs *needs, const char *name)
{
	needs->reads_unprobed |= schema_find_table(name)->is_facts;
	add_table(needs, schema_find_table(name), 0, true);
}

static void note_read(const struct table_function *function, uint64_t columns)
{
	const struct probed_table *probed = (const struct probed_table *)function;

	add_table(probed->needs, probed->table, columns, probed->in_part);
}

static void add_to_probe(struct needs *needs, const struct schema_table *table, bool in_part)
{
	struct probed_table *probed = arena_alloc(&needs->arena, sizeof(*probed));
	const char *name = in_part ? arena_printf(&needs->arena, LOADED_PREFIX "%s", table->name)
				   : table->name;

	*probed = (struct probed_table){
		{ name, table->definition, .on_plan = note_read }, needs, table, in_part
	};
	table_function_register(needs->probe, &probed->function);
}

/* The function's own SQL might fail in the probe, and `reads` tells what it needs. */
static void silence_in_probe(struct needs *needs, const struct table_function *function)
{
	struct table_function *silent = arena_alloc(&needs->arena, sizeof(*silent));

	*silent = *function;
	silent->call = NULL;
	table_function_register(needs->probe, silent);
}

static int give_up(void *context)
{
	(void)context;
	return true;
}

sqlite3 *needs_probe(struct needs *needs)
{
	if (needs->probe)
		return needs->probe;
	needs->probe = sql_open_memory();
	functions_register(needs->probe, NULL);
	for (const struct table_function *const *function = table_functions; *function; function++)
		silence_in_probe(needs, *function);
	for (const struct schema_table *table = schema_tables; table->name; table++) {
		add_to_probe(needs, table, false);
		if (table->is_readable_in_part)
			add_to_probe(needs, table, true);
	}
	/* The runner of reports adds this function to its own connection. */
	sqlite3_overload_function(needs->probe, "phrase", -1);
	/* A name in double quotes must be a name. */
	sqlite3_db_config(needs->probe, SQLITE_DBCONFIG_DQS_DML, 0, NULL);
	sqlite3_progress_handler(needs->probe, MOST_PROBE_STEPS, give_up, NULL);
	return needs->probe;
}

static void add_named_views(struct needs *needs, const char *sql);

static void add_view(struct needs *needs, const struct schema_view *view)
{
	struct error ignored;

	if (map_get(&needs->named_views, (uintptr_t)view))
		return;
	map_put(&needs->named_views, (uintptr_t)view, needs);
	/* Whatever fails here fails again, with its message, when the input is opened. */
	schema_declare_view(needs_probe(needs), view, &ignored);
	add_named_views(needs, view->definition);
}

static void add_all_views(struct needs *needs)
{
	for (const struct schema_view *view = schema_views; view->name; view++)
		add_view(needs, view);
}

/* A name may stand in any kind of quotes, even in those of a string. */
static void add_named_views(struct needs *needs, const char *sql)
{
	SCOPED(scoped_free) token_list tokens = tokens_of(sql);

	for (const struct token *token = tokens.items; token->size; token++) {
		struct token name = token_last_part(token);

		if (!token_is_word(token) && token->size > 2)
			name = (struct token){ token->text + 1, token->size - 2 };
		for (const struct schema_view *view = schema_views; name.size > 1 && view->name;
		     view++)
			if (tolower((unsigned char)*name.text) == *view->name &&
			    token_is(&name, view->name))
				add_view(needs, view);
	}
}

/*
 * Prepares the statements in @sql, and runs those that give no rows, so that later ones find the
 * TEMP objects that they make. Gives the text from the first statement that fails, or else "".
 */
static const char *probe_statements(struct needs *needs, const char *sql)
{
	add_named_views(needs, sql);
	for (const char *rest; *sql; sql = rest) {
		sqlite3_stmt *statement;

		schema_yield_name(needs_probe(needs), sql);
		if (sqlite3_prepare_v2(needs->probe, sql, -1, &statement, &rest) != SQLITE_OK)
			break;
		if (statement && !sqlite3_column_count(statement))
			sqlite3_step(statement);
		if (sqlite3_finalize(statement) != SQLITE_OK)
			break;
	}
	return sql;
}

/*
 * The objects are the declared views, and the TEMP views and triggers of earlier statements. If the
 * probe cannot tell what one of them reads, then it needs what its definition mentions.
 */
static void add_mentioned_objects(struct needs *needs, const char *sql)
{
	struct error ignored;
	SCOPED_STATEMENT *objects =
		sql_prepare(needs_probe(needs), &ignored,
			    "SELECT tbl_name, printf('SELECT * FROM \"%%w\"', name), sql "
			    "FROM temp.sqlite_schema WHERE type IN ('view', 'trigger')");

	while (sql_step(objects, &ignored) > 0) {
		const char *definition = sql_text(objects, 2);

		if (!sql_mentions(sql, sql_text(objects, 0)) ||
		    !*probe_statements(needs, sql_text(objects, 1)))
			continue;
		/* Each definition is read once, since it mentions itself. */
		if (!intern_find(&needs->names, definition, strlen(definition))) {
			intern(&needs->names, definition, strlen(definition));
			needs_add_mentions(needs, definition);
		}
	}
}

/* Notes what the probe does not show even of a statement that it can prepare. */
static void add_unprobed(struct needs *needs, const char *sql)
{
	for (size_t i = 0; i < ARRAY_SIZE(schema_words); i++)
		for (const char *at = sql; (at = sql_find_word(sql, at, schema_words[i])); at++)
			needs->everything |=
				strncasecmp(at, VERSION_PRAGMA, strlen(VERSION_PRAGMA)) != 0;
	needs->names_main |= sql_mentions(sql, "main");
	if (sql_mentions(sql, "ksym"))
		needs_add(needs, "symbols");
	for (const struct table_function *const *function = table_functions; *function; function++)
		if (sql_mentions(sql, (*function)->name)) {
			/* The function runs SQL of its own. */
			needs->reads_unprobed = true;
			add_all_views(needs);
			probe_statements(needs, (*function)->reads);
		}
}

static bool ends_with_word(const char *start, const char *end, const char *word)
{
	size_t size = word ? strlen(word) : 0;

	return size && (size_t)(end - start) >= size && !strncasecmp(end - size, word, size);
}

/* After a dot the word is a column, as in a.events, unless a schema stands before the dot. */
static bool names_all_events(const struct needs *needs, const char *sql)
{
	for (const char *at = sql; (at = sql_find_name(at, ALL_EVENTS)); at += strlen(ALL_EVENTS))
		if (at - sql < 2 || at[-1] != '.' || !strchr(SQL_WORD_LETTERS, at[-2]) ||
		    ends_with_word(sql, at - 1, "main") || ends_with_word(sql, at - 1, "temp") ||
		    ends_with_word(sql, at - 1, needs->attached_as))
			return true;
	return false;
}

void needs_add_mentions(struct needs *needs, const char *sql)
{
	char loaded[SQL_LONGEST_NAME];

	add_all_views(needs);
	add_mentioned_objects(needs, sql);
	add_unprobed(needs, sql);
	for (const struct schema_table *table = schema_tables; table->name; table++) {
		sqlite3_snprintf(sizeof(loaded), loaded, LOADED_PREFIX "%s", table->name);
		if (sql_mentions(sql, table->name) || sql_mentions(sql, loaded))
			add_table(needs, table, ALL_COLUMNS, !sql_mentions(sql, table->name));
	}
	for (const char *at = sql; (at = sql_find_word(sql, at, "ev_")); at++)
		add_event_table(needs, at, strspn(at, SQL_WORD_LETTERS));
	/* Notes and comments often have this word, and it would load far too much. */
	if (names_all_events(needs, sql) || strcasestr(sql, "'" ALL_EVENTS "'"))
		needs_add(needs, ALL_EVENTS);
	buffer_printf(&needs->unresolved, "%s\n", sql);
}

void needs_note_users_sql(struct needs *needs, const char *sql)
{
	buffer_printf(&needs->users_sql, "%s\n", sql);
}

bool needs_may_name(struct needs *needs, const char *name)
{
	return needs->everything ||
	       (needs->unresolved.size && sql_mentions(buffer_text(&needs->unresolved), name));
}

void needs_add_sql(struct needs *needs, const char *sql)
{
	const char *rest = probe_statements(needs, sql);

	add_unprobed(needs, sql);
	if (*rest)
		needs_add_mentions(needs, rest);
}

void needs_free(struct needs *needs)
{
	functions_close(needs->probe);
	arena_free(&needs->arena);
	intern_free(&needs->names);
	map_free(&needs->named_views);
	map_free(&needs->read_for_sources);
	buffer_free(&needs->unresolved);
	buffer_free(&needs->users_sql);
}
