#include "report/query_sort.h"

#include "base/suggest.h"

/* Comments, so that the file runs as it is in any SQLite client. */
#define ORDER_START "/*sort*/"
#define ORDER_END "/*end*/"

int sort_keys_add(struct sort_keys *sort, const char *name, const char *sql, struct error *err)
{
	struct sort_key *key = array_push(&sort->keys);

	if (key)
		*key = (struct sort_key){ name, sql };
	return key ? 0 : error_no_memory(err);
}

static int put_key(const struct sort_keys *sort, const char *name, struct buffer *order,
		   struct error *err)
{
	struct suggestion suggestion = { .typed = name };

	for (size_t i = 0; i < sort->keys.count; i++) {
		if (!strcmp(sort->keys.items[i].name, name)) {
			buffer_printf(order, "%s%s", order->size ? ", " : "",
				      sort->keys.items[i].sql);
			return 0;
		}
	}
	for (size_t i = 0; i < sort->keys.count; i++)
		suggestion_offer(&suggestion, sort->keys.items[i].name);
	suggestion_explain(&suggestion, "sort key", err);
	return WRONG_USAGE;
}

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

int sort_keys_apply(const struct sort_keys *sort, const char *chosen, struct query *query,
		    struct error *err)
{
	struct buffer order = { 0 };
	int status = 0;

	if (!sort->keys.count)
		return usage_error(err, "this query declares no keys for -s");
	for (char *rest = arena_strdup(&query->arena, chosen); status == 0 && rest;) {
		const char *name = strsep(&rest, ", ");

		if (*name)
			status = put_key(sort, name, &order, err);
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
