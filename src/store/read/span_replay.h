/* The spans of a stored database that has none, or that has others than --pair now asks for. */
#pragma once

#include "store/read/database.h"

/* Whether span_replay() is what derives @table, if the database lacks it. */
bool is_span_table(const struct schema_table *table);
/* Feeds the span engine from the ev_ tables, and puts what it finds in TEMP tables. */
int span_replay(const struct database *database, const struct input *input,
		const struct load_options *options, const struct needs *needs, struct error *err);
