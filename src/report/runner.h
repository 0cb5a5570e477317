/*
 * Runs the sections of a query in order, on an open database. Every command that runs a query does
 * so here. The commands differ only in where the rows and the messages go.
 */
#pragma once

#include "report/filters.h"

/* Steps a statement of a `rows` section to its end. */
typedef int rows_taker(void *context, const struct section *section, sqlite3_stmt *statement,
		       struct error *err);

struct runner {
	sqlite3 *db;
	const struct parameters *parameters;
	struct filters *filters; /* It must be registered on `db`. Each run fills it. */

	/* The rows go to `take_rows` if that is set, and else to `sink` if that is. */
	struct sink *sink;
	struct row_style style;
	rows_taker *take_rows; /* With it, the `text` sections are left out. */
	/* It takes an error, warning or note. Any result but 0 ends the run, which returns it. */
	int (*take_message)(const struct runner *runner, enum section_kind kind, const char *text,
			    struct error *err);
	/* If set, it is called when a statement of a `rows` section has written no row. */
	void (*on_no_rows)(const struct runner *runner);
	void *owner, *context; /* for the callbacks */

	/* If set, only the errors are run, with the setup before them. */
	bool only_checks;
	/* It has the sections of which those being run may be edited copies, or is NULL. */
	const struct query *originals;
};

/* Gives 0, -1, or what `take_message` gave. */
int runner_run(const struct runner *runner, const struct query *query, struct error *err);
