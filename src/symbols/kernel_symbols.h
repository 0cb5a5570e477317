/* Finds the traced kernel's symbols, and never settles for another kernel's. */
#pragma once

#include "symbols/build_id.h"
#include "symbols/symtab.h"

/* Paths from the command line; NULL if not given. */
struct symbol_options {
	const char *kallsyms, *vmlinux, *symfs;
};

/* What the trace says about its kernel. */
struct traced_kernel {
	const char *release;
	struct build_id build_id;
	const char *anchor;	   /* a symbol, or NULL ... */
	uint64_t anchor_address;   /* ... and where it was */
	const uint64_t *functions; /* addresses that must each be the start of a function */
	size_t function_count;
};

static inline bool symbol_options_given(const struct symbol_options *options)
{
	return options->kallsyms || options->vmlinux || options->symfs;
}

/*
 * Fills and sorts @table. The caller has put the file given as --kallsyms in table->text, or
 * without that option the trace's own kallsyms, if any. The first of these is used: --kallsyms,
 * --vmlinux, the trace's own, a vmlinux under --symfs, and this machine's kernel if its build ID is
 * the traced one. Symbols that do not fit the trace leave the table empty, with a @warning.
 */
int kernel_symbols_load(struct symtab *table, const struct traced_kernel *kernel,
			const struct symbol_options *options, struct error *warning,
			struct error *err);
