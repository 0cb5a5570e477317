/* Puts the sort keys that the user chose in place of a query's default order. */
#include "base/suggest.h"
#include "report/query.h"

/* The marks are comments, so that the statement runs as it is in any SQLite client. */
#define ORDER_START "/*sort*/"
#define ORDER_END "/*end*/"

static int replace_orders(struct query *query, struct section *section, const char *order,
			  struct error *err)
{
	const char *start, *end;

	while ((start = strstr(section->sql, ORDER_START)) && (end = strstr(start, ORDER_END))) {
		section->sql =
			arena_printf(&query->arena, "%.*s %s %s", (int)(start - section->sql),
				     section->sql, order, end + strlen(ORDER_END));
		if (!section->sql)
			return error_no_memory(err);
	}
	return 0;
}

int query_sort(struct query *query, const char *chosen, struct error *err)
{
	const struct sort_key *keys = query->sort_keys.items;
	struct buffer order = { 0 };
	int status = 0;

	if (!query->sort_keys.count)
		return usage_error(err, "this query declares no keys for -s");
	for (char *rest = arena_strdup(&query->arena, chosen); status == 0 && rest;) {
		const char *name = strsep(&rest, ", ");

		if (!*name)
			continue;

		int key = suggest_row(keys, query->sort_keys.count, sizeof(*keys), name, "sort key",
				      err);

		if (key < 0)
			status = WRONG_USAGE;
		else
			buffer_printf(&order, "%s%s", order.size ? ", " : "", keys[key].sql);
	}
	if (status == 0 && !order.size)
		status = usage_error(err, "-s names no key");
	if (status == 0 && strstr(buffer_text(&order), ORDER_START))
		status = error_set(err, "a sort key holds " ORDER_START);
	for (size_t i = 0; status == 0 && i < query->sections.count; i++)
		status = replace_orders(query, &query->sections.items[i], buffer_text(&order), err);
	buffer_free(&order);
	return status;
}
