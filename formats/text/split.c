/* Cuts the text of an event into the values of its fields. */
#include "formats/text/types.h"

/* The kernel's limit is 15, but trace-cmd may print a name as a list of 16 bytes. */
#define LONGEST_COMM 72
#define LONGEST_KEY 64
/* Prose may hold any number of different keys. */
#define MOST_FIELDS_FROM_PROSE 64

static struct substring bare_symbol(struct substring text)
{
	for (const char *at = text.start + 1; at < text.end; at++)
		if (*at == '+' || *at == '/' || *at == ' ')
			return (struct substring){ text.start, at };
	return text;
}

/* Gives the end of a value that has no blanks, which the pattern follows with @next. */
static const char *end_of_word(const char *at, char next)
{
	if (*at == '(')
		at++;
	while (*at && !is_blank(*at) && *at != next)
		at++;
	return at;
}

static const char *skip_module(const char *at)
{
	const char *end = after_prefix(at, " [") ? skip_word(at + 2) : at;

	return end > at && *end == ']' ? end + 1 : at;
}

/* Matches from @at, in a body that lasts to @end. Text takes as much as it can. Gives the place
 * after the match, or NULL. */
static const char *match(struct text_values *values, const struct piece *piece, uint32_t depth,
			 const char *at, const char *end)
{
	for (const char *wanted = piece->text.start; wanted < piece->text.end; wanted++) {
		if (*wanted == '~')
			at = skip_blanks(at);
		else if (*at++ != *wanted)
			return NULL;
	}
	if (piece->field < 0) {
		values->count = depth;
		return !*at || is_blank(*at) ? at : NULL;
	}

	enum value_kind kind = values->type->fields.items[piece->field].kind;
	struct text_value *value = &values->items[depth];
	char next = *piece[1].text.start;

	value->field = (uint32_t)piece->field;
	if (kind != VALUE_TEXT && kind != VALUE_COMM) {
		at = skip_blanks(at);
		value->text = (struct substring){ at, end_of_word(at, next) };
		at = value->text.end;
		if (kind == VALUE_SYMBOL) {
			value->text = bare_symbol(value->text);
			at = skip_module(at);
		}
		return text_value_is_valid(kind, value->text)
			       ? match(values, piece + 1, depth + 1, at, end)
			       : NULL;
	}

	size_t size = (size_t)(end - at);

	for (size = (kind == VALUE_COMM ? MIN(size, LONGEST_COMM) : size) + 1; size--;) {
		const char *rest = at[size] == next
					   ? match(values, piece + 1, depth + 1, at + size, end)
					   : NULL;

		if (rest) {
			value->text = (struct substring){ at, at + size };
			return rest;
		}
	}
	return NULL;
}

static bool has_value(const struct text_values *values, int field)
{
	for (uint32_t i = 0; i < values->count; i++)
		if (values->items[i].field == (uint32_t)field)
			return true;
	return false;
}

/* A value that its field cannot hold, or that comes second, is left out. */
static void add_value(struct text_values *values, struct substring key, enum value_kind kind,
		      struct substring text)
{
	int field = text_field_add(values->type, key, kind);

	kind = values->type->fields.items[field].kind;
	if (kind == VALUE_SYMBOL)
		text = bare_symbol(text);
	if (field < LIMIT_FIELDS && !has_value(values, field) && text_value_is_valid(kind, text))
		values->items[values->count++] = (struct text_value){ (uint32_t)field, text };
}

void text_values_add(struct text_values *values, const char *name, enum value_kind kind,
		     struct substring text)
{
	if (substring_size(text))
		add_value(values, substring_of(name), kind, text);
}

/* Finds the next KEY= that starts a word. If there is none, the result is empty and at the end. */
static struct substring find_key(const char *at)
{
	const char *start = at, *sign;

	for (; (sign = strchr(at, '=')); at = sign + 1) {
		struct substring key = { sign, sign };

		while (key.start > at && is_word_character(key.start[-1]))
			key.start--;
		if (substring_size(key) && substring_size(key) <= LONGEST_KEY &&
		    !is_digit(*key.start) && sign[1] != '=' &&
		    (key.start == start || strchr(" \t[", key.start[-1])))
			return key;
	}
	at += strlen(at);
	return (struct substring){ at, at };
}

/* Drops the punctuation between two pairs, any quotes, and the unit after a number. */
static struct substring tidy_value(struct substring text, bool is_bracketed)
{
	text = substring_trim(text);
	if (substring_size(text) > 1 && text.end[-1] == '[')
		text = substring_trim((struct substring){ text.start, text.end - 1 });
	if (substring_size(text) && text.end[-1] == (is_bracketed ? ']' : ','))
		text.end--;
	if (substring_size(text) >= 2 && *text.start == '"' && text.end[-1] == '"')
		return (struct substring){ text.start + 1, text.end - 1 };

	const char *unit = text.start + strspn(text.start, DIGITS);

	if (unit > text.start && unit < text.end && skip_module(unit) == text.end)
		text.end = unit;
	return text;
}

static void split_pairs(struct text_values *values, const char *at, bool is_prose)
{
	for (struct substring key = find_key(at), next; substring_size(key); key = next) {
		const char *start = key.end + 1;
		const char *quote = *start == '"' ? strchr(start + 1, '"') : NULL;
		bool is_name = substring_has(key, "comm") || substring_has(key, "name");

		next = find_key(quote ? quote : start + strcspn(start, " \t"));
		if (is_prose && values->type->fields.count >= MOST_FIELDS_FROM_PROSE &&
		    text_field_index(values->type, key) < 0)
			continue;
		add_value(values, key, is_name ? VALUE_TEXT : VALUE_ANY,
			  tidy_value((struct substring){ start, next.start },
				     key.start > at && key.start[-1] == '['));
	}
}

bool text_split_fields(struct text_values *values, const char *body)
{
	const struct text_type *type = values->type;
	struct substring whole = substring_of(body);
	const struct piece *last = NULL;

	for (size_t i = 0; type->patterns[i]; i++) {
		const char *rest = match(values, last = type->patterns[i], 0, body, whole.end);

		if (!rest)
			continue;
		if (type->keeps_text)
			text_values_add(values, "text", VALUE_TEXT, whole);
		if (*rest)
			split_pairs(values, rest, false);
		return true;
	}

	bool is_prose = find_key(body).start != body;

	values->count = 0;
	if (is_prose)
		text_values_add(values, "text", VALUE_TEXT, whole);
	split_pairs(values, body, is_prose);
	for (; last && last->field >= 0; last++)
		if (!has_value(values, last->field))
			return false;
	return true;
}

bool text_split_arguments(struct text_values *values, const char *body)
{
	while (*body != ')') {
		struct substring key = { body, skip_word(body) };
		const char *start = after_prefix(key.end, ": ");

		if (!start || !substring_size(key) || substring_size(key) > LONGEST_KEY)
			return false;
		add_value(values, key, VALUE_HEX,
			  (struct substring){ start, start + strcspn(start, ",) ") });
		body = start + strcspn(start, ",)");
		if (*body == ',')
			body = skip_blanks(body + 1);
	}
	return true;
}
