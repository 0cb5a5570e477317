#include "record/bpf/names.h"

#include <stdlib.h>

void names_update_symbols(struct source_names *names)
{
	const struct hook_set *set = &names->probes->set;
	bool has_functions = false;

	for (size_t i = 1; i < set->kinds.count; i++)
		has_functions |= set->kinds.items[i].naming == NAMED_BY_FUNCTION;
	if (!has_functions || (!modules_update(&names->modules) && names->has_read_symbols))
		return;
	names->has_read_symbols = true;
	symtab_free(&names->symbols);
	symbols_read(&names->symbols.text, false);
	symtab_parse_kallsyms(&names->symbols);
	symtab_sort(&names->symbols);
}

static const char *find_name(struct source_names *names, const struct work_kind *kind,
			     const struct row_key *key)
{
	const struct hook_set *set = &names->probes->set;
	const struct symbol *symbol;

	switch (kind->naming) {
	case NAMED_BY_HANDLER:
		return probes_find_name(names->probes, key->what, &names->handler)
			       ? names->handler.text
			       : "";
	case NAMED_BY_FUNCTION:
		symbol = key->what ? symtab_find(&names->symbols, key->what) : NULL;
		return symbol ? symbol->name : "";
	case NAMED_BY_FORMAT:
		for (size_t i = 0; i < set->softirq_name_count; i++)
			if (set->softirq_names[i].value == key->number)
				return set->softirq_names[i].name;
		return "";
	case NAMED_BY_EVENT:
		return kind->event_stem;
	default:
		return "";
	}
}

void names_describe(struct source_names *names, const struct row_key *key, struct summary_row *row)
{
	const struct work_kind *kind = &names->probes->set.kinds.items[key->kind];

	row->class = kind->class;
	row->name = find_name(names, kind, key);
	row->number = kind->has_number ? key->number : NO_VALUE;
	row->address = kind->naming == NAMED_BY_FUNCTION ? key->what : 0;
}

void names_free(struct source_names *names)
{
	symtab_free(&names->symbols);
	free(names->modules.items);
}
