#include "html/detail.h"

#include <limits.h>
#include <stdlib.h>

#include "base/util.h"

static int compare_marks(const void *a, const void *b)
{
	const struct detail_mark *left = a, *right = b;

	return (left->time > right->time) - (left->time < right->time);
}

void detail_mark(struct detail *detail, int64_t from, int64_t to)
{
	*array_push(&detail->marks) = (struct detail_mark){ .time = from };
	*array_push(&detail->marks) = (struct detail_mark){ .time = to - 1 };
}

void detail_count(struct detail *detail, int64_t end)
{
	struct detail_mark *marks = detail->marks.items;

	if (!detail->stretch_count)
		qsort(marks, detail->marks.count, sizeof(*marks), compare_marks);
	while (detail->marks_passed < detail->marks.count && marks[detail->marks_passed].time < end)
		marks[detail->marks_passed++].stretch = detail->stretch_count;
	if (detail->stretch_count++ % CHAR_BIT == 0)
		*array_push(&detail->kept) = 0;
}

static int64_t stretch_at(const struct detail *detail, int64_t time)
{
	const struct detail_mark sought = { .time = time };
	const struct detail_mark *mark = bsearch(&sought, detail->marks.items, detail->marks_passed,
						 sizeof(sought), compare_marks);

	return mark ? mark->stretch : detail->stretch_count;
}

struct stretch_range detail_range(const struct detail *detail, int64_t from, int64_t to)
{
	return (struct stretch_range){ stretch_at(detail, from),
				       MIN(stretch_at(detail, to - 1) + 1, detail->stretch_count) };
}

int64_t detail_keep(struct detail *detail, struct stretch_range range, int64_t most)
{
	int64_t added = 0;

	for (int64_t i = range.first; i < range.end && added <= most; i++)
		added += !detail_is_kept(detail, i);
	if (added > most)
		return 0;
	for (int64_t i = range.first; i < range.end; i++)
		detail->kept.items[i / CHAR_BIT] |= (uint8_t)(1U << i % CHAR_BIT);
	return added;
}

bool detail_is_kept(const struct detail *detail, int64_t stretch)
{
	return detail->kept.items[stretch / CHAR_BIT] >> stretch % CHAR_BIT & 1;
}

void detail_free(struct detail *detail)
{
	free(detail->marks.items);
	free(detail->kept.items);
}
