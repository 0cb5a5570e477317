/* What the numbers in the maps stand for. */
#pragma once

#include "formats/summary/summary.h"
#include "record/bpf/probes.h"
#include "record/host/symbols.h"
#include "symbols/symtab.h"

/* Set `probes`, and leave the rest zero. */
struct source_names {
	const struct probes *probes;
	struct symtab symbols;
	bool has_read_symbols;
	module_list modules;
	union handler_name handler;
};

/* Reads the kernel's symbols if any class needs them, and again once a module has been loaded. */
void names_update_symbols(struct source_names *names);
/* Sets the class, name, number and address of @row, until the next call. */
void names_describe(struct source_names *names, const struct row_key *key, struct summary_row *row);
void names_free(struct source_names *names);
