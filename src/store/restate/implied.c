#include "store/restate/implied.h"

#include <ctype.h>
#include <string.h>

#include "store/restate/tokens.h"
#include "store/schema.h"

#define OVERLAP "$A <= $C AND $A <= $D AND $B <= $C AND $B <= $D"
/* The sum stays an integer, since a float would round a large time. */
#define PLUS(operand) " + CAST(" operand " AS INTEGER) + 1"
#define MINUS(operand) " - CAST(" operand " AS INTEGER) - 1"

/*
 * In a form, < also stands for <=, and > for >=. The variables are:
 *
 *   $A to $D   arithmetic on names and numbers, which calls no function
 *   $x         one name or number
 *   $t         a column of time
 *   $s $l $e   the start, the length and the end of a row of one of our views
 */
static const struct rule {
	const char *form, *implies;
} rules[] = {
	{ "$s + $l > $A", "$e >= $A" },
	{ "$A < $s + $l", "$e >= $A" },
	{ "$s + $l < $A", "$e <= $A" },
	{ "$A > $s + $l", "$e <= $A" },
	{ "$A BETWEEN $B AND $s + $l", "$e >= $A" },
	{ "$s + $l BETWEEN $A AND $B", "$e BETWEEN $A AND $B" },
	{ "max ( $A , $B ) < min ( $C , $D )", OVERLAP },
	{ "min ( $C , $D ) > max ( $A , $B )", OVERLAP },
	{ "min ( $C , $D ) - max ( $A , $B ) > 0", OVERLAP },
	{ "NOT ( $A < $B OR $C > $D )", "$A >= $B AND $C <= $D" },
	{ "NOT ( $A > $B OR $C < $D )", "$A <= $B AND $C >= $D" },
	{ "NOT ( $A < $B OR $C < $D )", "$A >= $B AND $C >= $D" },
	{ "NOT ( $A > $B OR $C > $D )", "$A <= $B AND $C <= $D" },
	{ "$t - $x < $A", "$t <= $x" PLUS("$A") },
	{ "$x - $t < $A", "$t >= $x" MINUS("$A") },
	{ "$t - $x BETWEEN $A AND $B", "$t BETWEEN $x - 2" PLUS("$A") " AND $x" PLUS("$B") },
	{ "$x - $t BETWEEN $A AND $B", "$t BETWEEN $x" MINUS("$B") " AND $x + 2" MINUS("$A") },
	{ "abs ( $t - $x ) < $A", "$t BETWEEN $x" MINUS("$A") " AND $x" PLUS("$A") },
	{ "abs ( $x - $t ) < $A", "$t BETWEEN $x" MINUS("$A") " AND $x" PLUS("$A") },
};

/* In these views, start_ns plus that column is end_ns, unless it is NULL. */
static const struct length {
	const char *column, *views;
} lengths[] = {
	{ "duration_ns", "timeline task_states hcalls" },
	{ "runtime_ns", "kwork spans" },
	{ "delay_ns", "waits wakeups delays" },
	{ "run_ns", "slices" },
};

/* The text of each variable, by its letter. */
struct bindings {
	struct token of['z' + 1];
};

struct rewriter {
	sqlite3 *db;
	const char *rest; /* what has not been copied to `changed` */
	struct buffer *changed;
};

/* Gives the token after what the variable @letter matches at @at, or NULL. */
static const struct token *match_variable(char letter, const struct token *at)
{
	bool is_arithmetic = isupper((unsigned char)letter);

	for (;; at += 2) {
		at += is_arithmetic && token_is(at, "-");
		if (!token_is_word(at) || token_is(at, "NOT") ||
		    (letter == 't' && !token_is_time(at)))
			return NULL;
		if (!is_arithmetic || !token_is(at + 1, "+ - * /"))
			return at + 1;
	}
}

static bool matches(const char *form, const struct token *at, const struct token *end,
		    struct bindings *found)
{
	SCOPED(scoped_free) token_list parts = tokens_of(form);
	const struct token *part = parts.items;

	for (const struct token *next; part->size && at < end; part++, at = next) {
		next = at + 1;
		if (*part->text == '$') {
			next = match_variable(part->text[1], at);
			if (!next)
				return false;
			found->of[(int)part->text[1]] = (struct token){
				at->text, (size_t)(next[-1].text + next[-1].size - at->text)
			};
		} else if (strchr("<>", *part->text)
				   ? !token_is(at, *part->text == '<' ? "< <=" : "> >=")
				   : at->size != part->size ||
					     sqlite3_strnicmp(at->text, part->text,
							      (int)at->size)) {
			return false;
		}
	}
	return !part->size && at == end;
}

static void put_filled(struct buffer *sql, const char *template, const struct bindings *found)
{
	buffer_put_text(sql, " AND ");
	for (const char *at = template; *at; at++) {
		if (*at != '$') {
			buffer_put(sql, at, 1);
		} else if (*++at == 'e') {
			const struct token *start = &found->of['s'];

			buffer_printf(sql, "%.*send_ns",
				      (int)(token_last_part(start).text - start->text),
				      start->text);
		} else {
			buffer_printf(sql, "(%.*s)", (int)found->of[(int)*at].size,
				      found->of[(int)*at].text);
		}
	}
	buffer_put_text(sql, " ");
}

/* How often a statement reads the start, the length and the end of the views of `length`. */
struct reads {
	const struct length *length;
	int starts, lengths, ends;
};

static int count_read(void *context, int action, const char *table, const char *column,
		      const char *schema, const char *view)
{
	struct reads *reads = context;

	(void)schema, (void)view;
	if (action == SQLITE_READ &&
	    token_is(&(struct token){ table, strlen(table) }, reads->length->views)) {
		reads->starts += !strcmp(column, "start_ns");
		reads->lengths += !strcmp(column, reads->length->column);
		reads->ends += !strcmp(column, "end_ns");
	}
	return SQLITE_OK;
}

static struct reads reads_with(const struct rewriter *job, const struct length *length,
			       const char *addition)
{
	struct reads reads = { .length = length };
	struct error ignored;

	sqlite3_set_authorizer(job->db, count_read, &reads);
	sqlite3_finalize(sql_prepare(job->db, &ignored, "%s%s%s", buffer_text(job->changed),
				     addition, job->rest));
	sqlite3_set_authorizer(job->db, NULL, NULL);
	return reads;
}

/* The user may have a stored or a TEMP table under one of our newer names. */
static bool are_ours(sqlite3 *db, const char *views)
{
	struct error ignored;

	for (const struct schema_view *view = schema_views; view->name; view++)
		if (sql_mentions(views, view->name) &&
		    (schema_view_is_users(db, view) ||
		     sql_exists(db, &ignored,
				"SELECT 1 FROM temp.sqlite_schema WHERE name LIKE %Q AND "
				"sql NOT LIKE 'CREATE VIRTUAL %%' AND NOT instr(sql, rtrim(%Q, '; "
				"' || char(10)))",
				view->name, view->definition)))
			return false;
	return true;
}

/* The names may be those of a subquery's columns, which can hold anything, so SQLite is asked. */
static bool adds_up_to_end(const struct rewriter *job, const struct bindings *found)
{
	const struct token *start = &found->of['s'], *length = &found->of['l'];
	struct token start_name = token_last_part(start), name = token_last_part(length);
	size_t prefix = start->size - start_name.size, i = 0;

	while (i < ARRAY_SIZE(lengths) && !token_is(&name, lengths[i].column))
		i++;
	if (i == ARRAY_SIZE(lengths) || !token_is(&start_name, "start_ns") ||
	    prefix != length->size - name.size || strncmp(start->text, length->text, prefix) != 0 ||
	    !are_ours(job->db, lengths[i].views))
		return false;

	SCOPED(buffer_free) struct buffer probe = { 0 };

	put_filled(&probe, "$s + $l + $e", found);

	struct reads old = reads_with(job, &lengths[i], "");
	struct reads new = reads_with(job, &lengths[i], buffer_text(&probe));

	return new.starts > old.starts &&new.lengths > old.lengths &&new.ends > old.ends;
}

static void add_implied(struct rewriter *job, const struct token *first, const struct token *end)
{
	bool has_time = false;

	for (const struct token *at = first; at < end; at++)
		has_time |= token_is_time(at);
	for (size_t i = 0; has_time && i < ARRAY_SIZE(rules); i++) {
		const char *place = end[-1].text + end[-1].size;
		struct bindings found = { 0 };

		if (!matches(rules[i].form, first, end, &found))
			continue;
		buffer_put(job->changed, job->rest, (size_t)(place - job->rest));
		job->rest = place;
		if (!found.of['s'].size || adds_up_to_end(job, &found))
			put_filled(job->changed, rules[i].implies, &found);
	}
}

static const struct token *end_of_condition(const struct token *at)
{
	int open_betweens = 0;

	for (; at->size; at = token_after(at)) {
		open_betweens += token_is(at, "BETWEEN") - token_is(at, "AND");
		if (open_betweens < 0 ||
		    token_is(at,
			     ") , OR WHERE GROUP HAVING WINDOW ORDER LIMIT UNION EXCEPT INTERSECT "
			     "JOIN LEFT RIGHT FULL INNER CROSS NATURAL"))
			break;
	}
	return at;
}

/*
 * Finds each condition that only AND, OR and brackets join to the clause at @at. There it makes no
 * difference whether one is false or NULL, as it would under a NOT. Its first token goes into
 * @starts, at the place of the token that follows it.
 */
static void find_conditions(const struct token *tokens, const struct token *at,
			    const struct token **starts)
{
	for (int depth = 0;; at++) {
		const struct token *end = end_of_condition(at);

		if (token_is(at, "(") && token_after(at) == end &&
		    !token_is(at + 1, "SELECT WITH VALUES")) {
			depth++;
			continue;
		}
		starts[end - tokens] = at;
		for (at = end; depth && token_is(at, ")"); at++)
			depth--;
		if (!token_is(at, "AND OR"))
			return;
	}
}

void implied_restate(sqlite3 *db, const char *sql, struct buffer *changed)
{
	SCOPED(scoped_free) token_list tokens = tokens_of(sql);
	SCOPED(scoped_free) const struct token **starts = allocate(tokens.count, sizeof(void *));
	struct rewriter job = { db, sql, changed };

	for (size_t i = 0; i < tokens.count; i++) {
		if (token_is(&tokens.items[i], "WHERE ON"))
			find_conditions(tokens.items, &tokens.items[i + 1], starts);
		if (starts[i])
			add_implied(&job, starts[i], &tokens.items[i]);
	}
	buffer_put_text(changed, job.rest);
}
