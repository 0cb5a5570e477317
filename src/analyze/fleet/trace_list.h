/* The traces that a command line names, with each folder replaced by the traces in it. */
#pragma once

#include "analyze/options/invocation.h"
#include "report/filters.h"

/*
 * Lists the operands from the @first on, or else -i. It gives 1 for several files or a folder, 0
 * if the command is to open its one input as usual, or -1.
 *
 * A folder gives its regular files and those of its subfolders, in the order of their names. Hidden
 * entries are left out, as are exports, a second path to one file, and -o if that is a folder, CSV
 * or JSON. A folder from `perf record --threads` is one trace.
 */
int trace_list_read(struct word_list *paths, struct invocation *call, size_t first,
		    struct error *err);
