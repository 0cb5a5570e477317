#include <ctype.h>
#include <fnmatch.h>
#include <string.h>

#include "store/functions/functions.h"
#include "store/probe.h"

#define LONGEST_NAME 512
#define ALL_COLUMNS UINT64_MAX

/* These SQL functions run queries of their own, which the probe does not see. */
static const struct {
	const char *name, *query;
} function_reads[] = {
	{ "cpu_holders", "SELECT 1 FROM _loaded_blocks, timeline_facts, sources" },
	{ "ksym", "SELECT 1 FROM symbols" },
	{ "wait_chain",
	  "SELECT 1 FROM _loaded_blocks, run_facts, timeline_facts, wait_facts, sources" },
};

/* Whoever asks what tables there are must find them all. */
static const char *const schema_words[] = {
	"sqlite_schema", "sqlite_master", "sqlite_dbpage", "dbstat", "pragma",
};

static size_t lower_case(char *lower, const char *name, size_t size)
{
	size = MIN(size, LONGEST_NAME);
	for (size_t i = 0; i < size; i++)
		lower[i] = (char)tolower((unsigned char)name[i]);
	return size;
}

static struct interned *add_name(struct needs *needs, const char *name, size_t size)
{
	char lower[LONGEST_NAME];

	return intern(&needs->names, lower, lower_case(lower, name, size));
}

bool needs_names(const struct needs *needs, const char *name)
{
	char lower[LONGEST_NAME];

	return intern_find(&needs->names, lower, lower_case(lower, name, strlen(name)));
}

bool needs_table(const struct needs *needs, const char *table)
{
	return needs->everything || needs_names(needs, table);
}

static bool depends_on(const struct schema_table *table, uint64_t columns,
		       const struct schema_table *other)
{
	char pattern[LONGEST_NAME];

	for (size_t i = 0; other->is_numbered_on_demand && i < table->column_count; i++)
		if (columns >> MIN(i, 63) & 1 && table->columns[i].references &&
		    !strcmp(table->columns[i].references, other->name))
			return true;
	for (const char *at = table->needs; at && *at; at += strspn(at, " ")) {
		size_t size = strcspn(at, " ");

		pattern[lower_case(pattern, at, size)] = '\0';
		if (!fnmatch(pattern, other->name, 0))
			return true;
		at += size;
	}
	return false;
}

/* A name's `data` is set once its table is needed whole, which also ends a cycle of needs. */
static bool add_table(struct needs *needs, const struct schema_table *table, uint64_t columns,
		      bool in_part)
{
	struct interned *name = add_name(needs, table->name, strlen(table->name));

	if (!name || in_part || (name->data && !columns))
		return name;
	name->data = name;
	for (const struct schema_table *other = schema_tables; other->name; other++)
		if (depends_on(table, columns, other) && !add_table(needs, other, 0, false))
			return false;
	return true;
}

/* Every ev_ table has a column that refers to `stacks`. */
static bool add_event_table(struct needs *needs, const char *name, size_t size)
{
	needs->names_events = true;
	return add_name(needs, name, size) && needs_add(needs, "stacks");
}

bool needs_add(struct needs *needs, const char *name)
{
	const struct schema_table *table = schema_find_table(name);

	return table ? add_table(needs, table, ALL_COLUMNS, false)
		     : add_event_table(needs, name, strlen(name));
}

/* Adds what @name reads if the probe can tell, and else what its @definition mentions. */
static bool add_object(struct needs *needs, const char *name, const char *definition)
{
	char *query = sqlite3_mprintf("SELECT * FROM \"%w\"", name);
	bool ok = query;

	/* Each definition is read once, since it mentions itself. */
	if (ok && *probe_statements(needs->probe, query) &&
	    !intern_find(&needs->names, definition, strlen(definition)))
		ok = intern(&needs->names, definition, strlen(definition)) &&
		     needs_add_mentions(needs, definition);
	sqlite3_free(query);
	return ok;
}

/* These are the declared views, and the TEMP views and triggers that earlier statements made. */
static bool add_mentioned_objects(struct needs *needs, const char *sql)
{
	struct error ignored;
	sqlite3_stmt *objects = sql_prepare(needs_probe(needs, &ignored), &ignored,
					    "SELECT tbl_name, name, sql FROM temp.sqlite_schema "
					    "WHERE type IN ('view', 'trigger')");
	bool ok = objects;

	while (ok && sql_step(objects, &ignored) > 0)
		if (sql_mentions(sql, sql_text(objects, 0)))
			ok = add_object(needs, sql_text(objects, 1), sql_text(objects, 2));
	sqlite3_finalize(objects);
	return ok;
}

/* Notes what the probe does not show even of a statement that it can prepare. */
static bool add_unprobed(struct needs *needs, const char *sql)
{
	for (size_t i = 0; i < ARRAY_SIZE(schema_words); i++)
		needs->everything |= sql_find_word(sql, sql, schema_words[i]) != NULL;
	needs->names_main |= sql_mentions(sql, "main");
	for (size_t i = 0; i < ARRAY_SIZE(function_reads); i++)
		if (sql_mentions(sql, function_reads[i].name) &&
		    *probe_statements(needs->probe, function_reads[i].query))
			return false;
	return true;
}

bool needs_add_mentions(struct needs *needs, const char *sql)
{
	bool ok = add_mentioned_objects(needs, sql) && add_unprobed(needs, sql);
	char loaded[LONGEST_NAME];

	for (const struct schema_table *table = schema_tables; ok && table->name; table++) {
		sqlite3_snprintf(sizeof(loaded), loaded, LOADED_PREFIX "%s", table->name);
		if (sql_mentions(sql, table->name) || sql_mentions(sql, loaded))
			ok = add_table(needs, table, ALL_COLUMNS, !sql_mentions(sql, table->name));
	}
	for (const char *at = sql; ok && (at = sql_find_word(sql, at, "ev_")); at++)
		ok = add_event_table(needs, at, strspn(at, SQL_WORD_LETTERS));
	buffer_printf(&needs->unresolved, "%s\n", sql);
	buffer_text(&needs->unresolved);
	return ok && !needs->unresolved.failed;
}

bool needs_may_name(const struct needs *needs, const char *name)
{
	return needs->everything ||
	       (needs->unresolved.size && sql_mentions((const char *)needs->unresolved.data, name));
}

int needs_add_sql(struct needs *needs, const char *sql, struct error *err)
{
	if (!needs_probe(needs, err))
		return -1;

	const char *rest = probe_statements(needs->probe, sql);

	if (!add_unprobed(needs, sql) || (*rest && !needs_add_mentions(needs, rest)))
		return error_no_memory(err);
	return 0;
}

sqlite3 *needs_probe(struct needs *needs, struct error *err)
{
	if (!needs->probe)
		needs->probe = probe_open((struct probe_listener){ add_table, needs }, err);
	return needs->probe;
}

void needs_free(struct needs *needs)
{
	if (needs->probe)
		functions_release(needs->probe);
	sqlite3_close(needs->probe);
	intern_free(&needs->names);
	buffer_free(&needs->unresolved);
}
