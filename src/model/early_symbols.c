#include "model/early_symbols.h"

static void *read_symbols(void *context)
{
	struct early_symbols *early = context;

	if (trace_try_kallsyms(early->trace, &early->table.text)) {
		symtab_parse_kallsyms(&early->table);
		symtab_sort(&early->table);
	}
	return NULL;
}

void early_symbols_consider(struct early_symbols *early, const struct model *model)
{
	if (early->is_started || !model->sources.has_addresses)
		return;
	early->is_started = true;
	early->trace = model->trace;
	early->is_running = pthread_create(&early->thread, NULL, read_symbols, early) == 0;
}

void early_symbols_take(struct early_symbols *early, struct symtab *table)
{
	if (!early->is_running)
		return;
	pthread_join(early->thread, NULL);
	early->is_running = false;
	*table = early->table;
}
