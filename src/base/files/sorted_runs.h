/*
 * Sorts more records than memory should hold. They are sorted a part at a time. All parts but the
 * last go to a temporary file, and are merged as they are read back.
 */
#pragma once

#include "base/containers/array.h"
#include "base/files/file.h"

/* Set the two widths and leave the rest zero. */
struct sorted_runs {
	size_t width;	      /* A record is this many int64_t. */
	size_t key_width;     /* Records are in the order of this many, from the first on. */
	struct file file;     /* It is open if it has a size. */
	ARRAY(int64_t) added; /* the part that sorted_runs_add() is filling */
	ARRAY(struct sorted_run) heap;
	int64_t *windows;
	size_t window_size; /* Each run in the file has this many bytes of `windows`. */
	bool has_given;
};

static inline int compare_records(const int64_t *a, const int64_t *b, size_t key_width)
{
	for (size_t i = 0; i < key_width; i++)
		if (a[i] != b[i])
			return a[i] < b[i] ? -1 : 1;
	return 0;
}

/* Takes one record, in any order. sorted_runs_finish() then starts the reading. */
int sorted_runs_add(struct sorted_runs *runs, const void *record, struct error *err);
int sorted_runs_finish(struct sorted_runs *runs, struct error *err);

/* The next two serve, in place of those, a caller that holds and sorts the parts itself. */

/* Writes @count > 0 sorted records to the file. */
int sorted_runs_spill(struct sorted_runs *runs, const void *records, size_t count,
		      struct error *err);
/* Starts the reading. The last @count sorted records are read where they are. */
int sorted_runs_merge(struct sorted_runs *runs, const void *records, size_t count,
		      struct error *err);

/* Gives 1 with the next record, which lasts until the next call; 0 at the end; or -1. */
int sorted_runs_next(struct sorted_runs *runs, const int64_t **record, struct error *err);
void sorted_runs_free(struct sorted_runs *runs);
