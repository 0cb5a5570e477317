/* Loads the traced kernel's symbols, and checks them against the functions in the trace. */
#pragma once

#include "model/model.h"
#include "symbols/kernel_symbols.h"

/* Works as kernel_symbols_load() does. Call it after the model has seen the events. */
int sources_load_symbols(const struct model *model, struct trace *trace,
			 const struct symbol_options *options, struct symtab *table,
			 struct error *warning, struct error *err);
