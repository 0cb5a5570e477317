/* A budget: a text file with one limit on each line. docs/budgets.md has the grammar. */
#pragma once

#include "base/arena.h"
#include "base/array.h"
#include "base/error.h"

struct limit {
	unsigned line;
	const char *text;		   /* its words, for the verdict */
	const char *class, *name, *metric; /* NULL for `lost` */
	const char *statistic;
	const char *percent; /* "99.9" for p99.9, else NULL */
	const char *comparison;
	double bound; /* nanoseconds, a count, a rate or a percentage */
};

struct budget {
	ARRAY(struct limit) limits;
	struct arena arena;
};

/* Fills the zeroed @budget with at least one limit. Always budget_free(). */
int budget_read(struct budget *budget, const char *path, struct error *err);
void budget_free(struct budget *budget);
