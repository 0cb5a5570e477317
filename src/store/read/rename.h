/* Names a stored database's addresses anew, from symbols that the user supplies. */
#pragma once

#include "store/schema.h"
#include "symbols/kernel_symbols.h"

/*
 * Fills @symbols, which ksym() reads, and hides `sources` and `stacks` behind TEMP copies. @warning
 * gets a message if the symbols are doubtful.
 */
int rename_addresses(sqlite3 *db, struct symtab *symbols, const struct symbol_options *options,
		     const struct needs *needs, struct error *warning, struct error *err);
