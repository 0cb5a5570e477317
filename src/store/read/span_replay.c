#include "store/read/span_replay.h"

#include "model/spans/spans.h"
#include "store/read/derive.h"

bool is_span_table(const struct schema_table *table)
{
	const struct schema_table *facts = table->summed ? table->summed : table;

	return facts->is_facts && facts->fact_kind == FACT_SPAN;
}

static bool derives(const struct database *database, const struct load_options *options,
		    const struct schema_table *table)
{
	return is_span_table(table) && (options->added_class || table->version > database->version);
}

static bool has_event(const struct work_class *class, const struct event_type *type)
{
	FOR_EACH_RULE(rule, class)
		if (span_event_matches(type, rule->begin) || span_event_matches(type, rule->end) ||
		    span_event_matches(type, rule->raise))
			return true;
	return false;
}

static bool is_span_event(const struct load_options *options, const struct event_type *type)
{
	FOR_EACH_CLASS(class)
		if (class->kind == KIND_SPAN && has_event(class, type))
			return true;
	return options->added_class && has_event(options->added_class, type);
}

int span_replay(const struct database *database, const struct input *input,
		const struct load_options *options, const struct needs *needs, struct error *err)
{
	/* Where a recording shows part of the machine, all events tell what a span may have missed.
	 */
	sqlite3_stmt *query =
		sql_prepare(database->db, err,
			    "SELECT 1 FROM meta WHERE (key = 'recorded_cpus' AND value NOT NULL) "
			    "OR (key = 'recorded_tasks' AND value = 'some')");
	int is_partial = query ? sql_step(query, err) : -1;

	sqlite3_finalize(query);
	if (is_partial < 0)
		return -1;
	return derive_tables(database, input, options, needs,
			     (struct derivation){ derives, is_partial ? NULL : is_span_event },
			     err);
}
