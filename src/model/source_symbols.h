/* The traced kernel's symbols, checked against the functions that the trace points to. */
#pragma once

#include "model/model.h"
#include "symbols/kernel_symbols.h"

/* As kernel_symbols_load(), after the model has seen the events. */
int sources_load_symbols(const struct model *model, struct trace *trace,
			 const struct symbol_options *options, struct symtab *table,
			 struct error *warning, struct error *err);
