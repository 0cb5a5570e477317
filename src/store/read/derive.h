/*
 * Tables that a stored database lacks, worked out from its events. The file is not changed: its ev_
 * tables go through the model and the producers as a trace would, and the rows are copied into TEMP
 * tables. The model numbers tasks, sources and call chains afresh, so each column that is declared
 * with REFERENCES is translated to the database's own ids.
 */
#pragma once

#include "store/read/database.h"

/* Chooses a table to derive. It gets a TEMP table, which has rows if it is in the needs. */
typedef bool (*derive_test)(const struct database *database, const struct load_options *options,
			    const struct schema_table *table);

/* Chooses what is newer than the database, and the spans if --pair asks for others. */
bool derive_is_missing(const struct database *database, const struct load_options *options,
		       const struct schema_table *table);

/*
 * Totals cover options->selection. Sources and classes that are new to the database are added to
 * TEMP copies of their tables. The derived facts are in no block.
 */
int derive_tables(const struct database *database, const struct input *input,
		  const struct load_options *options, const struct needs *needs,
		  derive_test derives, struct error *err);
