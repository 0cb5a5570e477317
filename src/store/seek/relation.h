/*
 * A relation is the plain query behind a seeking table, with what is known of its times. The query
 * has one column more than the table: column 0 is the rowid of the stored row that each row shows.
 * Everything in this folder numbers the columns in that way.
 */
#pragma once

#include "base/containers/arena.h"
#include "base/containers/array.h"
#include "base/containers/buffer.h"
#include "store/sql.h"
#include "symbols/symtab.h"

#define ROW_COLUMN 0
/* No field of an event can have this name. registry.awk uses it too. */
#define ROW_COLUMN_NAME "row id"

/* This and a column's name make the name of its hidden twin. See minimum.h. */
#define TWIN_SUFFIX "_for_min"

/* This SQL holds for the rows of an ev_ table that --time and -C select. */
#define EVENT_IN_SELECTION                                                                         \
	"ts BETWEEN (SELECT from_ns FROM selection) AND (SELECT to_ns FROM selection) AND "        \
	"((SELECT all_cpus FROM selection) OR common_cpu IN selected_cpus)"

/*
 * This SQL gives the text of that condition for the selection as it is now. With numbers in place
 * of subqueries, thousands of tables take far less time and memory.
 */
#define EVENT_CONDITION_NOW                                                                        \
	"(SELECT 'ts BETWEEN ' || from_ns || ' AND ' || to_ns || "                                 \
	"iif(all_cpus, '', ' AND common_cpu IN selected_cpus') FROM selection)"

/*
 * To open a cursor, SQLite walks all those that are open. So in a merge of thousands of tables, one
 * with few rows is parked: its statement is reset until the turn of its next row comes.
 */
static inline bool is_worth_parking(int64_t rows, size_t tables)
{
	return rows < (int64_t)(tables / 16);
}

/* A statement takes some 6 KB. So parked tables past this many are shelved: they give it up. */
#define MOST_KEPT_STATEMENTS 1024

/* The rows come from @db, which need not be where the seeking table is. */
struct row_source {
	sqlite3 *db;
	const struct symtab *symbols; /* as for functions_register() */
};

struct relation_column {
	const char *name;
	const char *type;      /* as declared, or "" */
	const char *collation; /* NULL unless it is a column of a table */
	bool is_integer, is_text;
	bool is_time; /* Its values lie within the times that the stored row touches. */
	bool is_never_null;
};

struct relation {
	sqlite3 *db;
	const struct symtab *symbols;
	const char *query;
	ARRAY(struct relation_column) columns;
	int id_column; /* It shows the rowid. If no other does, this is ROW_COLUMN. */
	int64_t rough_count;

	/* These say where the rows of a time are. Each is NULL if it does not apply. */
	const char *stored;	 /* the table that has the rowids */
	const char *rising_time; /* a column of that table which never falls as the rowid rises */
	const char *totals;	 /* the totals whose rows in `blocks` describe that table */
	bool is_of_facts; /* So a TEMP object of the same name may stand in for that table. */

	/* A union reads its parts, and not `query`. They borrow its columns and its arena. */
	bool is_united;
	ARRAY(struct relation) parts;
	/* A part of `events` has these in place of a query, since there may be thousands. */
	int64_t event_type;
	const char *event;
	/* The query leaves out the text of `events`, which is printed on demand. Else this is 0. */
	int printed_column;

	struct arena arena;
};

static inline bool relation_prints(const struct relation *relation, int column)
{
	return column != ROW_COLUMN && column == relation->printed_column;
}

/* The parts of a union may each have the same rowid, unless a column shows it. */
static inline bool relation_has_rowids(const struct relation *relation)
{
	return !relation->is_united || relation->id_column != ROW_COLUMN;
}

/*
 * Describes the view or table @name of @source. One that declares no way to seek is read as it is.
 * Call relation_free() even after a failure.
 */
int relation_find(struct relation *relation, struct row_source source, const char *name,
		  struct error *err);
void relation_put_query(const struct relation *relation, struct buffer *sql);
/* Appends the CREATE TABLE statement that declares a virtual table with the same columns. */
void relation_put_declaration(const struct relation *relation, struct buffer *sql);
/* Gives the column behind SQLite's column @declared, which may be a twin, or -1 for the rowid. */
int relation_column_at(const struct relation *relation, int declared);
void relation_free(struct relation *relation);
