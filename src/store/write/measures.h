/* The tables of facts, and what is summed from each. */
#pragma once

#include "model/facts.h"
#include "store/write/totals.h"

/* After its `id`, a table has the members of the fact's struct. */
struct fact_table {
	const char *name;
	uint32_t integer_count, text_count;
};

#define MOST_FACT_INTEGERS 24

extern const struct fact_table fact_tables[FACT_KINDS];

struct measure {
	const char *name; /* of its table of totals */
	enum fact_kind kind;
	/* Reads the fact's integers only, so that a stored row can stand in for it. */
	void (*add)(struct totals *totals, const void *fact);
};

#define MEASURE_COUNT 8

extern const struct measure measures[MEASURE_COUNT];
