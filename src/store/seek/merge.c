#include "store/seek/merge.h"

#include <stdlib.h>
#include <string.h>

#include "base/containers/heap.h"
#include "store/read/events/event_text.h"
#include "store/seek/search.h"

struct part_search {
	const struct relation *part;
	struct row_search *search;
	bool is_parked;
};

struct merged_search {
	const struct relation *relation;
	struct request request;
	char *request_text;
	ARRAY(struct part_search) parts;
	merge_heap heap; /* the parts that stand on a row. The first has the current one. */
	struct event_printer *printer;
};

struct merged_search *merge_open(const struct relation *relation, const char *request,
				 struct error *err)
{
	struct merged_search *merge = allocate(1, sizeof(*merge));

	merge->relation = relation;
	merge->request = request_parse(request);
	merge->request_text = allocated(strdup(request));
	for (size_t i = 0; i < (relation->is_united ? relation->parts.count : 1); i++) {
		const struct relation *part =
			relation->is_united ? &relation->parts.items[i] : relation;
		struct row_search *search = search_open(part, &merge->request, err);

		if (!search) {
			merge_close(merge);
			return NULL;
		}
		*array_push(&merge->parts) = (struct part_search){ part, search, false };
	}
	return merge;
}

bool merge_serves(const struct merged_search *merge, const char *request)
{
	return !strcmp(merge->request_text, request);
}

static bool parks(const struct merged_search *merge, const struct part_search *one)
{
	return is_worth_parking(one->part->rough_count, merge->parts.count);
}

/* @one is parked, or has no more rows. */
static void shelve_if_due(const struct merged_search *merge, const struct part_search *one)
{
	if (one - merge->parts.items >= MOST_KEPT_STATEMENTS && parks(merge, one))
		search_shelve(one->search);
}

/* Sets the place of @item in the merge from the row that its part stands on, and may park it. */
static void place_row(const struct merged_search *merge, struct heap_item *item)
{
	const struct request *request = &merge->request;
	struct part_search *one = item->source;
	int64_t rank = relation_has_rowids(merge->relation)
			       ? search_integer(one->search, ROW_COLUMN)
			       : one - merge->parts.items;
	int64_t time = request->order == NO_ORDER ? 0 : search_integer(one->search, request->order);

	item->time = request->is_falling ? ~time : time;
	item->rank = request->ties_fall ? ~rank : rank;
	one->is_parked = parks(merge, one) && search_park(one->search);
	if (one->is_parked)
		shelve_if_due(merge, one);
}

/* Gives 1 once the first part of the heap stands on its row, 0 if there is none, or -1. */
static int take_turn(struct merged_search *merge, struct error *err)
{
	struct part_search *first = merge->heap.count ? merge->heap.items[0].source : NULL;

	if (!first || !first->is_parked)
		return first != NULL;
	first->is_parked = false;
	return search_next(first->search, err);
}

int merge_probe(struct merged_search *merge, sqlite3_value **values, struct error *err)
{
	merge->heap.count = 0;
	for (size_t i = 0; i < merge->parts.count; i++) {
		struct heap_item item = { .source = &merge->parts.items[i] };
		int status = search_probe(merge->parts.items[i].search, values, err);

		if (status < 0)
			return -1;
		if (status) {
			place_row(merge, &item);
			heap_push(&merge->heap, item);
		} else {
			shelve_if_due(merge, item.source);
		}
	}
	return take_turn(merge, err);
}

static const struct part_search *current(const struct merged_search *merge)
{
	return merge->heap.items[0].source;
}

int merge_next(struct merged_search *merge, struct error *err)
{
	int status = search_next(current(merge)->search, err);

	if (status < 0 || merge->heap.count == 1)
		return status;
	if (status) {
		place_row(merge, &merge->heap.items[0]);
		heap_sink(&merge->heap);
	} else {
		shelve_if_due(merge, current(merge));
		heap_pop(&merge->heap);
	}
	return take_turn(merge, err);
}

int merge_give(struct merged_search *merge, int column, sqlite3_context *context, struct error *err)
{
	const struct relation *whole = merge->relation;

	if (!relation_prints(whole, column)) {
		search_give(current(merge)->search, column, context);
		return 0;
	}
	if (!merge->printer &&
	    !(merge->printer = event_printer_open(whole->db, whole->symbols, err)))
		return -1;
	return event_printer_give(merge->printer, current(merge)->part->event_type,
				  merge_rowid(merge), context, err);
}

int64_t merge_rowid(const struct merged_search *merge)
{
	uint64_t rowid = (uint64_t)search_integer(current(merge)->search, ROW_COLUMN);

	if (!relation_has_rowids(merge->relation))
		rowid = rowid * merge->parts.count + (size_t)(current(merge) - merge->parts.items);
	return (int64_t)rowid;
}

void merge_close(struct merged_search *merge)
{
	for (size_t i = 0; i < merge->parts.count; i++)
		search_close(merge->parts.items[i].search);
	event_printer_close(merge->printer);
	free(merge->parts.items);
	free(merge->heap.items);
	free(merge->request_text);
	free(merge);
}
