/* Puts the sort keys that the user chose in place of a query's default order. */
#include "base/suggest.h"
#include "report/query.h"

/* The marks are comments, so that the statement runs as it is in any SQLite client. */
#define ORDER_START "/*sort*/"
#define ORDER_END "/*end*/"

static void replace_orders(struct query *query, struct section *section, const char *order)
{
	const char *start, *end;

	while ((start = strstr(section->sql, ORDER_START)) && (end = strstr(start, ORDER_END)))
		section->sql =
			arena_printf(&query->arena, "%.*s %s %s", (int)(start - section->sql),
				     section->sql, order, end + strlen(ORDER_END));
}

size_t section_size_before_order(const struct section *section)
{
	const char *order = strstr(section->sql, "ORDER BY " ORDER_START);

	return order ? (size_t)(order - section->sql) : 0;
}

int query_sort(struct query *query, const char *chosen, struct error *err)
{
	const struct sort_key *keys = query->sort_keys.items;
	SCOPED(buffer_free) struct buffer order = { 0 };
	char *rest = arena_strdup(&query->arena, chosen);

	if (!query->sort_keys.count)
		return error_usage(err, "this query declares no keys for -s");
	for (const char *name; (name = strtok_r(rest, ", ", &rest));) {
		int key = suggest_row(keys, query->sort_keys.count, sizeof(*keys), name, "sort key",
				      err);

		if (key < 0)
			return error_as_usage(err);
		buffer_printf(&order, "%s%s", order.size ? ", " : "", keys[key].sql);
	}
	if (!order.size)
		return error_usage(err, "-s names no key");
	if (strstr(buffer_text(&order), ORDER_START))
		return error_set(err, "a sort key holds " ORDER_START);
	for (size_t i = 0; i < query->sections.count; i++)
		replace_orders(query, &query->sections.items[i], buffer_text(&order));
	return 0;
}
