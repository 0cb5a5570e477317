#include "base/suggest.h"

#include <ctype.h>
#include <string.h>

#define LONGEST_WORD 63
#define LONGEST_LIST 300

/* Counts the insertions, deletions, changes and swaps of neighbours that turn @a into @b. */
static size_t edit_distance(const char *a, const char *b)
{
	size_t rows = strnlen(a, LONGEST_WORD), columns = strnlen(b, LONGEST_WORD);
	uint8_t cost[LONGEST_WORD + 1][LONGEST_WORD + 1] = { { 0 } };

	for (size_t i = 0; i <= rows; i++) {
		for (size_t j = 0; j <= columns; j++) {
			int best = (int)(i + j);

			if (i && j)
				best = MIN(MIN(cost[i - 1][j], cost[i][j - 1]) + 1,
					   cost[i - 1][j - 1] + (tolower((unsigned char)a[i - 1]) !=
								 tolower((unsigned char)b[j - 1])));
			if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
				best = MIN(best, cost[i - 2][j - 2] + 1);
			cost[i][j] = (uint8_t)best;
		}
	}
	return cost[rows][columns];
}

void suggestion_offer(struct suggestion *suggestion, const char *word)
{
	size_t size = strlen(suggestion->typed), distance = edit_distance(suggestion->typed, word);

	if (size >= 3 && !strncmp(suggestion->typed, word, size))
		distance = MIN(distance, 2);
	if (distance <= (size > 3 ? 2U : 1U) &&
	    (!suggestion->best || distance < suggestion->distance)) {
		suggestion->best = word;
		suggestion->distance = distance;
	}
	buffer_printf(&suggestion->all, "%s%s", suggestion->all.size ? ", " : "", word);
}

void suggestion_explain(struct suggestion *suggestion, const char *kind, struct error *err)
{
	if (suggestion->best)
		error_format(err, "unknown %s '%s'; did you mean '%s'?", kind, suggestion->typed,
			     suggestion->best);
	else if (suggestion->all.size && suggestion->all.size <= LONGEST_LIST)
		error_format(err, "unknown %s '%s'; choose from %s", kind, suggestion->typed,
			     buffer_text(&suggestion->all));
	else
		error_format(err, "unknown %s '%s'", kind, suggestion->typed);
	buffer_free(&suggestion->all);
}

int suggest_row(const void *rows, size_t count, size_t stride, const char *typed, const char *kind,
		struct error *err)
{
	const char *const *names = rows;
	struct suggestion suggestion = { .typed = typed };

	stride /= sizeof(*names);
	for (size_t i = 0; i < count; i++)
		if (!strcmp(names[i * stride], typed))
			return (int)i;
	for (size_t i = 0; i < count; i++)
		suggestion_offer(&suggestion, names[i * stride]);
	suggestion_explain(&suggestion, kind, err);
	return -1;
}
