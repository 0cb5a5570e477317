/*
 * Chooses which of one CPU's stretches the page keeps, without holding them in memory.
 *
 * The times of interest are marked first. Then the stretches are counted in time order, and each
 * mark learns the number of the stretch that it lies in. A range between two marks is thus a range
 * of numbers, whose cost is known before any of it is written.
 *
 *   stretches  0: 100-130   1: 130-150   2: 150-160   3: 160-200
 *   marks            120                       155
 *
 * Here the range from 120 to 155 is the stretches 0 to 2. One that two ranges share costs once.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/containers/array.h"

struct detail_mark {
	int64_t time, stretch;
};

/* A zeroed one is empty. Call the functions in the order in which they are declared. */
struct detail {
	ARRAY(struct detail_mark) marks;
	size_t marks_passed;
	int64_t stretch_count;
	ARRAY(uint8_t) kept; /* a bit for each stretch */
};

/* The stretches from `first` up to `end`, which is not one of them. */
struct stretch_range {
	int64_t first, end;
};

/* Marks the range of time from @from up to @to. */
void detail_mark(struct detail *detail, int64_t from, int64_t to);
/* Counts the next stretch, which ends at @end. */
void detail_count(struct detail *detail, int64_t end);
/* Gives the stretches that overlap a range that was marked. */
struct stretch_range detail_range(const struct detail *detail, int64_t from, int64_t to);
/* Keeps all of @range if that adds at most @most stretches, and gives how many it added. */
int64_t detail_keep(struct detail *detail, struct stretch_range range, int64_t most);
bool detail_is_kept(const struct detail *detail, int64_t stretch);
void detail_free(struct detail *detail);
