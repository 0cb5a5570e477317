/* The stored view `events` is for stock SQLite. Here, a seeking table hides it. */
#include "base/utf8.h"
#include "store/schema_load.h"
#include "store/write/loader.h"

#define ALL_EVENTS_HEAD                                                                            \
	"AS -- Every event of every kind, inside the window.\n"                                    \
	"WITH e(ts, cpu, tid, event, task, stack, seq) AS NOT MATERIALIZED (\n  "
/* The first of the united queries gives the columns their types. */
#define NO_INTEGER "CAST(0 AS INTEGER)"
#define NO_EVENTS                                                                                  \
	"SELECT " NO_INTEGER ", " NO_INTEGER ", " NO_INTEGER ", '', " NO_INTEGER ", " NO_INTEGER   \
	", " NO_INTEGER " WHERE 0"
#define ALL_EVENTS_TAIL                                                                            \
	")\nSELECT\n"                                                                              \
	"  ts, -- When.\n"                                                                         \
	"  cpu, -- Where.\n"                                                                       \
	"  tid, -- In which thread.\n"                                                             \
	"  CAST((SELECT comm FROM tasks WHERE id = task) AS TEXT) AS comm, -- Its latest name.\n"  \
	"  CAST(event AS TEXT) AS event, -- As in event_types.\n"                                  \
	"  CAST(NULL AS TEXT) AS text, -- Its fields as the kernel prints them. That takes "       \
	"kwork-analyze or the extension.\n"                                                        \
	"  task, -- The row in tasks.\n"                                                           \
	"  stack, -- The call chain.\n"                                                            \
	"  seq -- Its common_seq in its ev_ table, which is the order of the trace.\n"             \
	"FROM e"

static void put_events_of(struct buffer *sql, const char *table, const char *event)
{
	char *select = allocated(sqlite3_mprintf("SELECT ts, common_cpu, common_tid, %Q, "
						 "common_task, common_stack, common_seq FROM %s",
						 event, table));

	utf8_put_repaired(sql, select, strlen(select));
	sqlite3_free(select);
}

static void define_all_events(struct buffer *sql, const void *subject)
{
	const struct loader *loader = subject;
	size_t count = 0;

	buffer_put_text(sql, ALL_EVENTS_HEAD "SELECT * FROM (" NO_EVENTS);
	for (size_t i = 0; i < loader->events.count; i++) {
		if (!loader->events.items[i].table)
			continue;
		buffer_put_text(sql, ++count % MOST_UNITED ? "\n  UNION ALL "
							   : ")\n  UNION ALL SELECT * FROM (");
		put_events_of(sql, loader->events.items[i].table_name,
			      loader->trace->type_table.types.items[i]->full_name);
	}
	buffer_put_text(sql, ")" ALL_EVENTS_TAIL);
}

void declare_all_events(struct loader *loader)
{
	table_file_declare_unchecked(&loader->file, ALL_EVENTS, define_all_events, loader, 0);
}
