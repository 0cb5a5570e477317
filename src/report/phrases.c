#include "report/phrases.h"

#include "output/template.h"
#include "report/statement.h"

#define MOST_VALUES 16
#define TEMPLATES_OF_KEY                                                                           \
	"SELECT template FROM temp.phrases WHERE key = ?1 AND template NOT NULL ORDER BY rowid"

struct named_values {
	const char *names[MOST_VALUES];
	struct cell cells[MOST_VALUES];
	size_t count;
};

/* Gives 1 if it wrote @text to @sink, 0 if @text uses a NULL value, or -1. */
static int fill(struct sink *sink, const char *text, const struct named_values *values,
		struct error *err)
{
	SCOPED(template_free) struct template template = { 0 };

	if (template_compile(&template, text, values->names, values->count, err) < 0)
		return -1;
	for (size_t i = 0; i < template.parts.count; i++) {
		int column = template.parts.items[i].column;

		if (column >= 0 && values->cells[column].type == CELL_NULL)
			return 0;
	}
	template_put(&template, sink, values->cells);
	return sink->failed ? error_set(err, "a phrase is over %u bytes long", SINK_SIZE) : 1;
}

static void finalize_query(void *query)
{
	sqlite3_finalize(query);
}

static void give_phrase(sqlite3_context *context, int count, sqlite3_value **arguments)
{
	struct named_values values = { .count = (size_t)count / 2 };
	struct error err;
	struct sink sink;

	if (count % 2 == 0 || values.count > MOST_VALUES) {
		sqlite3_result_error(context, "phrase() takes a key and up to 16 named values", -1);
		return;
	}
	for (size_t i = 0; i < values.count; i++) {
		values.names[i] = (const char *)sqlite3_value_text(arguments[1 + 2 * i]) ?: "";
		values.cells[i] = value_cell(arguments[2 + 2 * i]);
	}

	/* SQLite keeps the query while this argument is constant, as a name nearly always is. */
	int keeper = count > 1;
	sqlite3_stmt *kept = sqlite3_get_auxdata(context, keeper);
	sqlite3_stmt *templates =
		kept ?: sql_prepare(sqlite3_context_db_handle(context), &err, TEMPLATES_OF_KEY);
	int status = templates ? 0 : -1;

	if (templates)
		sqlite3_bind_value(templates, 1, arguments[0]);
	/* With no descriptor, the text stays in the sink's buffer. */
	sink_start(&sink, -1, "phrase");
	for (int more; status == 0 && (more = sql_step(templates, &err)) != 0;)
		status = more < 0 ? -1 : fill(&sink, sql_text(templates, 0), &values, &err);
	sqlite3_reset(templates);
	if (templates && !kept)
		sqlite3_set_auxdata(context, keeper, templates, finalize_query);
	if (status > 0)
		sqlite3_result_text(context, sink.data, (int)sink.size, SQLITE_TRANSIENT);
	else if (status < 0)
		sqlite3_result_error(context, err.message, -1);
}

void phrases_register(sqlite3 *db)
{
	if (sqlite3_create_function(db, "phrase", -1, SQLITE_UTF8, NULL, give_phrase, NULL, NULL))
		memory_exhausted();
}
