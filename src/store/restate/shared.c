#include "store/restate/shared.h"

#include <string.h>

#include "store/restate/tokens.h"
#include "store/schema.h"

static bool has_times(const struct token *table)
{
	struct token name = token_last_part(table);

	if (!sqlite3_strnicmp(table->text, "main.", strlen("main.")))
		return false;
	for (const struct schema_view *view = schema_views; view->name; view++)
		if (view->seeking.query && token_is(&name, view->name))
			return true;
	return name.size > 3 && !sqlite3_strnicmp(name.text, "ev_", 3);
}

/* A function may be an aggregate, or give another value each time, so none may be called. */
static bool only_picks(const struct token *open)
{
	const struct token *close = token_after(open) - 1, *table = NULL;

	if (!token_is(open + 1, "SELECT"))
		return false;
	for (const struct token *at = open + 2; at < close; at++) {
		if (token_is(at, "SELECT DISTINCT JOIN GROUP ORDER LIMIT VALUES") ||
		    (token_is(at, "(") && !token_is(at - 1, "WHERE AND OR NOT IN ( , + - * /")))
			return false;
		if (token_is(at, "FROM"))
			table = at + 1;
	}
	return table && has_times(table) &&
	       (token_is(table + 1, "WHERE )") || token_is(table + 2, "WHERE )") ||
		(token_is(table + 1, "AS") && token_is(table + 3, "WHERE )")));
}

/* In any other join, a small copy is quicker to read for each row than the whole view. */
static bool joins_by_window(const struct token *at)
{
	int bounds = 0;

	for (; at->size; at++) {
		const struct token *sign = at + 1 + token_is(at + 1, ")");

		if (token_is_time(at) && token_is(sign, "< <= > >= BETWEEN") &&
		    token_is_time(sign + 1 + token_is(sign + 1, "(")))
			bounds += 1 + token_is(sign, "BETWEEN");
	}
	return bounds >= 2;
}

void shared_restate(sqlite3 *db, const char *sql, struct buffer *changed)
{
	SCOPED(scoped_free) token_list tokens = tokens_of(sql);
	bool pays = joins_by_window(tokens.items);

	(void)db;
	for (const struct token *at = tokens.items; pays && at->size; at++) {
		if (!token_is(at, "AS") || !token_is(at + 1, "(") || !only_picks(at + 1))
			continue;
		buffer_put(changed, sql, (size_t)(at[1].text - sql));
		buffer_put_text(changed, " NOT MATERIALIZED ");
		sql = at[1].text;
	}
	buffer_put_text(changed, sql);
}
