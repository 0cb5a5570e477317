#include "store/read/events/all_events.h"

#include <stdlib.h>

#include "store/read/events/event_table.h"
#include "store/read/events/field_text.h"

enum column {
	COLUMN_TIME,
	COLUMN_CPU,
	COLUMN_TID,
	COLUMN_COMM,
	COLUMN_EVENT,
	COLUMN_TEXT,
	COLUMN_TASK,
	COLUMN_STACK,
	COLUMN_SEQ,
	COLUMN_COUNT
};

#define COLUMNS                                                                                    \
	"(ts INTEGER, cpu INTEGER, tid INTEGER, comm TEXT, event TEXT, text TEXT, task INTEGER, "  \
	"stack INTEGER, seq INTEGER)"

/* What a comparison with each column becomes in the query of one ev_ table. ?1 is its event. */
static const char *const compared_as[COLUMN_COUNT] = {
	[COLUMN_TIME] = "ts",  [COLUMN_CPU] = "common_cpu",   [COLUMN_TID] = "common_tid",
	[COLUMN_EVENT] = "?1", [COLUMN_TASK] = "common_task", [COLUMN_SEQ] = "common_seq",
};

struct events_table {
	sqlite3_vtab base;
	sqlite3 *db;
	const struct symtab *symbols;
};

/* The context of one stream. */
struct merged_type {
	const char *name;
	bool has_text;
	struct field_layout fields;
};

/* A join starts it again for each outer row, with the same plan and other values. */
struct events_cursor {
	sqlite3_vtab_cursor base;
	const char *plan; /* for which the streams were prepared */
	struct event_merge merge;
	struct field_printer printer;
	sqlite3_stmt *comm;
	struct buffer text;
	struct arena arena;
};

static int connect_events(sqlite3 *db, void *symbols, int count, const char *const *words,
			  sqlite3_vtab **result, char **message)
{
	int status = sqlite3_declare_vtab(db, "CREATE TABLE x " COLUMNS);

	(void)count, (void)words, (void)message;
	if (status == SQLITE_OK) {
		struct events_table *table = allocate(1, sizeof(*table));

		*table = (struct events_table){ .db = db, .symbols = symbols };
		*result = &table->base;
	}
	return status;
}

static int disconnect_events(sqlite3_vtab *table)
{
	free(table);
	return SQLITE_OK;
}

/* Gives NULL for a comparison that is left to SQLite. */
static const char *operator_of(sqlite3_index_info *plan, int at)
{
	const struct sqlite3_index_constraint *offer = &plan->aConstraint[at];

	if (!offer->usable || offer->iColumn < 0 || !compared_as[offer->iColumn] ||
	    sqlite3_stricmp(sqlite3_vtab_collation(plan, at), "BINARY") != 0)
		return NULL;
	return offer->op == SQLITE_INDEX_CONSTRAINT_EQ	 ? "="
	       : offer->iColumn == COLUMN_EVENT		 ? NULL
	       : offer->op == SQLITE_INDEX_CONSTRAINT_GT ? ">"
	       : offer->op == SQLITE_INDEX_CONSTRAINT_GE ? ">="
	       : offer->op == SQLITE_INDEX_CONSTRAINT_LT ? "<"
	       : offer->op == SQLITE_INDEX_CONSTRAINT_LE ? "<="
							 : NULL;
}

/* Time never runs back, so the order of the trace is also that of ts. */
static bool is_order_of_trace(const sqlite3_index_info *plan)
{
	for (int i = 0; i < plan->nOrderBy; i++)
		if ((plan->aOrderBy[i].iColumn != COLUMN_TIME &&
		     plan->aOrderBy[i].iColumn != COLUMN_SEQ) ||
		    plan->aOrderBy[i].desc != plan->aOrderBy[0].desc)
			return false;
	return plan->nOrderBy;
}

/* The plan's text is the conditions of each stream's query. Its number is 1 for the latest first.
 */
static int plan_events(sqlite3_vtab *table, sqlite3_index_info *plan)
{
	sqlite3_str *conditions = sqlite3_str_new(NULL);
	int count = 0;

	(void)table;
	plan->estimatedCost = 1e8;
	sqlite3_str_appendall(conditions, "?1 NOT NULL");
	for (int i = 0; i < plan->nConstraint; i++) {
		const char *comparison = operator_of(plan, i);
		int column = plan->aConstraint[i].iColumn;

		if (!comparison)
			continue;
		plan->aConstraintUsage[i].argvIndex = ++count;
		sqlite3_str_appendf(conditions, " AND %s %s ?%d", compared_as[column], comparison,
				    count + 1);
		plan->estimatedCost /= column == COLUMN_TIME || column == COLUMN_SEQ ? 300 : 4;
	}
	plan->estimatedRows = (sqlite3_int64)plan->estimatedCost + 1;
	plan->orderByConsumed = is_order_of_trace(plan);
	plan->idxNum = plan->orderByConsumed && plan->aOrderBy[0].desc;
	plan->idxStr = allocated(sqlite3_str_finish(conditions));
	plan->needToFreeIdxStr = true;
	return SQLITE_OK;
}

static int open_events(sqlite3_vtab *table, sqlite3_vtab_cursor **cursor)
{
	(void)table;
	*cursor = allocate(1, sizeof(struct events_cursor));
	return SQLITE_OK;
}

static int close_events(sqlite3_vtab_cursor *base)
{
	struct events_cursor *cursor = (struct events_cursor *)base;

	event_merge_free(&cursor->merge);
	field_printer_free(&cursor->printer);
	sqlite3_finalize(cursor->comm);
	buffer_free(&cursor->text);
	arena_free(&cursor->arena);
	free(cursor);
	return SQLITE_OK;
}

static int prepare_streams(struct events_cursor *cursor, const char *plan, bool is_backward,
			   struct error *err)
{
	const struct events_table *table = (struct events_table *)cursor->base.pVtab;
	SCOPED_STATEMENT *types = sql_prepare(
		table->db, err,
		"SELECT id, coalesce(event, ''), table_name, print_format, is_tracepoint "
		"FROM main.event_types WHERE count");
	int status;

	event_merge_free(&cursor->merge);
	cursor->merge = (struct event_merge){ .is_backward = is_backward };
	if (!cursor->comm &&
	    (!(cursor->comm =
		       sql_prepare(table->db, err, "SELECT comm FROM main.tasks WHERE id = ?")) ||
	     field_printer_start(&cursor->printer, table->db, table->symbols, err) < 0))
		return -1;
	while ((status = sql_step(types, err)) > 0) {
		struct merged_type *type = arena_alloc(&cursor->arena, sizeof(*type));
		sqlite3_stmt *rows = sql_prepare(
			table->db, err, "SELECT * FROM \"%w\" WHERE %s ORDER BY common_seq %s",
			sql_text(types, 2), plan, is_backward ? "DESC" : "");

		type->name = arena_strdup(&cursor->arena, sql_text(types, 1));
		type->has_text = sqlite3_column_int(types, 4);
		event_merge_add(&cursor->merge, rows, type);
		if (!rows || field_printer_describe(&cursor->printer, sql_integer(types, 0),
						    sql_text(types, 3), &type->fields, err) < 0)
			return -1;
		sqlite3_bind_text(rows, 1, type->name, -1, SQLITE_STATIC);
	}
	cursor->plan = plan;
	return status;
}

static int fail(sqlite3_vtab_cursor *cursor, const struct error *err)
{
	sqlite3_free(cursor->pVtab->zErrMsg);
	cursor->pVtab->zErrMsg = sqlite3_mprintf("%s", err->message);
	return SQLITE_ERROR;
}

static int next_event(sqlite3_vtab_cursor *cursor)
{
	struct error err;

	return event_merge_next(&((struct events_cursor *)cursor)->merge, &err) < 0
		       ? fail(cursor, &err)
		       : SQLITE_OK;
}

static int find_events(sqlite3_vtab_cursor *base, int is_backward, const char *plan, int count,
		       sqlite3_value **values)
{
	struct events_cursor *cursor = (struct events_cursor *)base;
	struct error err;

	if (plan != cursor->plan && prepare_streams(cursor, plan, is_backward, &err) < 0)
		return fail(base, &err);
	for (size_t i = 0; i < cursor->merge.streams.count; i++) {
		sqlite3_stmt *rows = cursor->merge.streams.items[i]->rows;

		sqlite3_reset(rows);
		for (int at = 0; at < count; at++)
			sqlite3_bind_value(rows, at + 2, values[at]);
	}
	return event_merge_start(&cursor->merge, &err) < 0 ? fail(base, &err) : next_event(base);
}

static int is_past_events(sqlite3_vtab_cursor *cursor)
{
	return !((struct events_cursor *)cursor)->merge.current;
}

static void give_comm(struct events_cursor *cursor, sqlite3_context *context, sqlite3_stmt *row)
{
	sql_bind_integer(cursor->comm, 1, column_from_end(row, TASK_FROM_END));
	if (sqlite3_step(cursor->comm) == SQLITE_ROW)
		sqlite3_result_value(context, sqlite3_column_value(cursor->comm, 0));
	sqlite3_reset(cursor->comm);
}

static int give_event_column(sqlite3_vtab_cursor *base, sqlite3_context *context, int column)
{
	static const int from_end[COLUMN_COUNT] = { [COLUMN_TASK] = TASK_FROM_END,
						    [COLUMN_STACK] = STACK_FROM_END,
						    [COLUMN_SEQ] = SEQ_FROM_END };
	struct events_cursor *cursor = (struct events_cursor *)base;
	const struct merged_type *type = cursor->merge.current->context;
	sqlite3_stmt *row = cursor->merge.current->rows;

	if (column == COLUMN_COMM) {
		give_comm(cursor, context, row);
	} else if (column == COLUMN_EVENT) {
		sqlite3_result_text(context, type->name, -1, SQLITE_TRANSIENT);
	} else if (column != COLUMN_TEXT) {
		int at = from_end[column] ? sqlite3_column_count(row) - from_end[column] : column;

		sqlite3_result_value(context, sqlite3_column_value(row, at));
	} else if (type->has_text) {
		cursor->text.size = 0;
		field_printer_put(&cursor->printer, &type->fields, row, &cursor->text);
		sqlite3_result_text(context, buffer_text(&cursor->text), -1, SQLITE_TRANSIENT);
	}
	return SQLITE_OK;
}

static int give_seq(sqlite3_vtab_cursor *cursor, sqlite3_int64 *rowid)
{
	*rowid = column_from_end(((struct events_cursor *)cursor)->merge.current->rows,
				 SEQ_FROM_END);
	return SQLITE_OK;
}

int all_events_declare(sqlite3 *db, const struct symtab *symbols, struct error *err)
{
	static const sqlite3_module module = {
		.xCreate = connect_events,
		.xConnect = connect_events,
		.xDisconnect = disconnect_events,
		.xDestroy = disconnect_events,
		.xBestIndex = plan_events,
		.xOpen = open_events,
		.xClose = close_events,
		.xFilter = find_events,
		.xNext = next_event,
		.xEof = is_past_events,
		.xColumn = give_event_column,
		.xRowid = give_seq,
	};

	if (schema_view_is_users(db, &all_events_view))
		return 0;
	if (sqlite3_create_module(db, "_all_events", &module, (void *)symbols))
		return sql_error(db, err);
	return sql_run(db, err,
		       "DROP VIEW IF EXISTS temp." ALL_EVENTS
		       "; CREATE VIRTUAL TABLE temp." ALL_EVENTS " USING _all_events");
}
