/* Cuts a report down to the rows that a page can hold, whichever column a reader sorts it by. */
#pragma once

#include "store/sql.h"

/* A report with more rows than this keeps ROWS_AT_EACH_END from both ends of every column. */
#define MOST_WHOLE_ROWS 2000
#define ROWS_AT_EACH_END 200

struct row_counts {
	int64_t all, kept;
};

/* Runs @report, whose parameters are bound, into the TEMP table kept_rows. The order stays. */
int kept_rows_fill(sqlite3_stmt *report, struct row_counts *counts, struct error *err);
