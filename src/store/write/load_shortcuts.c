/* Decides what work the model may leave out, because no needed table would show it. */
#include "store/write/loader.h"

/* Gives the table of facts that fills @table, or NULL if there is none or @table is not needed. */
static const struct schema_table *needed_facts(const struct loader *loader,
					       const struct schema_table *table)
{
	const struct schema_table *facts = table->summed ? table->summed : table;

	return facts->is_facts && needs_table(loader->needs, table->name) ? facts : NULL;
}

bool loader_wants_class_trackers(const struct loader *loader)
{
	if (!loader->options->hides_source_ids)
		return true;
	for (const struct schema_table *table = schema_tables; table->name; table++) {
		const struct schema_table *facts = needed_facts(loader, table);

		if (facts && (facts->fact_kind == FACT_SPAN || facts->fact_kind == FACT_ABSENCE))
			return true;
	}
	return false;
}

static const struct event_type *find_softirq_raise(const struct type_table *type_table)
{
	for (size_t i = 0; i < type_table->types.count; i++)
		if (event_type_is(type_table->types.items[i], class_find("softirq")->rules->raise))
			return type_table->types.items[i];
	return NULL;
}

/* Tables are taken to need everything, unless they are named here. */
void loader_choose_shortcuts(struct loader *loader)
{
	struct unheeded_events *unheeded = &loader->trace->merge.unheeded;
	bool needs_raises = false, needs_runs = false;

	if (!loader->options->hides_source_ids || loader->options->added_class)
		return;
	for (const struct schema_table *table = schema_tables; table->name; table++) {
		if (!needed_facts(loader, table) || table->sum == sum_slice ||
		    table->sum == sum_wait || table->sum == sum_charge || table->sum == sum_hcall)
			continue;
		if (table->is_facts &&
		    (table->fact_kind == FACT_SAMPLE || table->fact_kind == FACT_COUNTER))
			continue;
		if (table->is_facts && table->fact_kind == FACT_SWITCH &&
		    !needs_sources_of(loader->needs, table))
			continue;
		needs_runs = true;
		needs_raises |= table->sum != sum_run && table->sum != sum_stretch &&
				table->sum != sum_span;
	}
	loader->model->skips_runs = !needs_runs && loader->model->skips_class_trackers;
	loader->model->skips_softirq_delays = !needs_raises;
	if (loader->wants_events || loader->watchers.count)
		return;
	/* A second reading draws conclusions from the pauses between events. */
	if (!needs_raises && !loader->model->is_second_reading && unheeded->is_allowed)
		unheeded->type = find_softirq_raise(&loader->trace->type_table);
}
