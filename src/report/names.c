#include "report/names.h"

#include <fnmatch.h>
#include <string.h>

/* Every label but that of a bare name has one of these, and so has every pattern. */
#define SPECIAL_SIGNS "*?[(:<"

static const char exact_name_sql[] =
	"SELECT 1 FROM (SELECT name FROM sources UNION ALL SELECT comm FROM tasks UNION ALL "
	"SELECT comm FROM aliases UNION ALL SELECT comm FROM task_names) WHERE name = %Q";

/*
 * A source's label may lack its prefix or its number, and after a prefix it may be a pattern, as in
 * (w)blk_*. sched-latency prints NAME:TID, or NAME:(COUNT) for several tasks of one name.
 */
static const char labels_sql[] =
	"WITH threads AS (SELECT comm, tid, label FROM tasks UNION "
	"SELECT a.comm, t.tid, a.label FROM aliases AS a JOIN tasks AS t ON t.id = a.task) "
	"SELECT name, num FROM sources WHERE ?1 IN (label, prefix || name, name || ':' || num) "
	"OR (prefix <> '' AND instr(?1, prefix) = 1 AND label GLOB ?1) "
	"UNION SELECT comm, tid FROM threads "
	"WHERE ?1 IN (label, printf('%%s[%%d]', comm, tid), printf('%%s:%%d', comm, tid)) "
	"UNION SELECT comm, NULL FROM threads "
	"WHERE instr(?1, comm) = 1 AND substr(?1, length(comm) + 1) GLOB ':([0-9]*)'";

static int add_labels(struct wanted_names *names, sqlite3 *db, const char *typed,
		      struct arena *arena, struct error *err)
{
	SCOPED_STATEMENT *rows = sql_prepare(db, err, labels_sql);
	int status;

	if (!rows)
		return -1;
	sqlite3_bind_text(rows, 1, typed, -1, SQLITE_STATIC);
	while ((status = sql_step(rows, err)) > 0)
		*array_push(names) = (struct wanted_name){
			.name = sql_text(rows, 0) ? arena_strdup(arena, sql_text(rows, 0)) : NULL,
			.number = sql_integer(rows, 1),
		};
	return status;
}

int name_is_in_trace(sqlite3 *db, const char *name, struct error *err)
{
	return sql_exists(db, err, exact_name_sql, name);
}

int wanted_names_add(struct wanted_names *names, sqlite3 *db, const char *typed,
		     struct arena *arena, struct error *err)
{
	size_t earlier = names->count;
	int is_exact = strpbrk(typed, SPECIAL_SIGNS) ? name_is_in_trace(db, typed, err) : 1;

	if (is_exact < 0 || (!is_exact && add_labels(names, db, typed, arena, err) < 0))
		return -1;

	/* A report may know names that the tables do not, so the text itself always matches. */
	const struct wanted_name plain = { typed, NO_VALUE, !is_exact && names->count == earlier };

	*array_push(names) = plain;
	return 0;
}

static bool matches(const struct wanted_name *wanted, const char *name, int64_t number)
{
	if (!name || !wanted->name)
		return name == wanted->name && number != NO_VALUE && number == wanted->number;
	if (number != NO_VALUE && wanted->number != NO_VALUE && number != wanted->number)
		return false;
	return !strcmp(wanted->name, name) ||
	       (wanted->is_pattern && !fnmatch(wanted->name, name, 0));
}

bool wanted_names_match(const struct wanted_names *names, const char *name, int64_t number)
{
	for (size_t i = 0; i < names->count; i++)
		if (matches(&names->items[i], name, number))
			return true;
	return false;
}
