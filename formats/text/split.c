/* Cuts the text of an event into the values of its fields. */
#include "formats/text/types.h"

/* The kernel's limit is 15, but trace-cmd may print a name as a list of 16 bytes. */
#define LONGEST_COMM 72
#define LONGEST_KEY 64
/* Prose may hold any number of different keys. */
#define MOST_FIELDS_FROM_PROSE 64

struct splitter {
	struct text_types *types;
	struct text_type *type;
	struct text_values *values;
	const char *end;
	struct error *err;
};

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

/* Gives the place after the match, or NULL. Text takes as much as it can. */
static const char *match(struct splitter *splitter, const struct piece *piece, uint32_t depth,
			 const char *at)
{
	for (const char *wanted = piece->text.start; wanted < piece->text.end; wanted++, at++)
		if (*at != *wanted)
			return NULL;
	if (piece->field < 0) {
		splitter->values->count = depth;
		return !*at || is_blank(*at) ? at : NULL;
	}

	enum value_kind kind = splitter->type->fields.items[piece->field].kind;
	struct text_value *value = &splitter->values->items[depth];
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
			       ? match(splitter, piece + 1, depth + 1, at)
			       : NULL;
	}

	size_t size = (size_t)(splitter->end - at);

	for (size = (kind == VALUE_COMM ? MIN(size, LONGEST_COMM) : size) + 1; size--;) {
		const char *rest =
			at[size] == next ? match(splitter, piece + 1, depth + 1, at + size) : NULL;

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
static int add_value(struct splitter *splitter, struct substring key, enum value_kind kind,
		     struct substring text)
{
	struct text_values *values = splitter->values;
	int field = text_field_add(splitter->types, splitter->type, key, kind, splitter->err);

	if (field < 0)
		return -1;
	kind = splitter->type->fields.items[field].kind;
	if (kind == VALUE_SYMBOL)
		text = bare_symbol(text);
	if (!has_value(values, field) && text_value_is_valid(kind, text))
		values->items[values->count++] = (struct text_value){ (uint32_t)field, text };
	return 0;
}

static int add_text(struct splitter *splitter, const char *body)
{
	return add_value(splitter, substring_of("text"), VALUE_TEXT, substring_of(body));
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

static int split_pairs(struct splitter *splitter, const char *at, bool is_prose)
{
	for (struct substring key = find_key(at), next; substring_size(key); key = next) {
		const char *start = key.end + 1;
		const char *quote = *start == '"' ? strchr(start + 1, '"') : NULL;
		bool is_name = substring_has(key, "comm") || substring_has(key, "name");

		next = find_key(quote ? quote : start + strcspn(start, " \t"));
		if (is_prose && splitter->type->fields.count >= MOST_FIELDS_FROM_PROSE &&
		    text_field_index(splitter->type, key) < 0)
			continue;
		if (add_value(splitter, key, is_name ? VALUE_TEXT : VALUE_ANY,
			      tidy_value((struct substring){ start, next.start },
					 key.start > at && key.start[-1] == '[')) < 0)
			return -1;
	}
	return 0;
}

int text_split_fields(struct text_types *types, struct text_type *type, const char *body,
		      struct text_values *values, struct error *err)
{
	struct splitter splitter = { types, type, values, body + strlen(body), err };
	const struct piece *last = NULL;

	for (size_t i = 0; type->patterns[i]; i++) {
		const char *rest = match(&splitter, last = type->patterns[i], 0, body);

		if (rest && type->keeps_text && add_text(&splitter, body) < 0)
			return -1;
		if (rest)
			return *rest && split_pairs(&splitter, rest, false) < 0 ? -1 : 1;
	}

	bool is_prose = find_key(body).start != body;

	values->count = 0;
	if ((is_prose && add_text(&splitter, body) < 0) ||
	    split_pairs(&splitter, body, is_prose) < 0)
		return -1;
	for (; last && last->field >= 0; last++)
		if (!has_value(values, last->field))
			return 0;
	return 1;
}

int text_split_arguments(struct text_types *types, struct text_type *type, const char *body,
			 struct text_values *values, struct error *err)
{
	struct splitter splitter = { types, type, values, NULL, err };

	values->count = 0;
	while (*body != ')') {
		struct substring key = { body, skip_word(body) };
		const char *start = after_prefix(key.end, ": ");

		if (!start || !substring_size(key) || substring_size(key) > LONGEST_KEY)
			return 0;
		if (add_value(&splitter, key, VALUE_HEX,
			      (struct substring){ start, start + strcspn(start, ",) ") }) < 0)
			return -1;
		body = start + strcspn(start, ",)");
		if (*body == ',')
			body = skip_blanks(body + 1);
	}
	return 1;
}

int text_values_add(struct text_types *types, struct text_type *type, const char *name,
		    enum value_kind kind, struct substring text, struct text_values *values,
		    struct error *err)
{
	struct splitter splitter = { types, type, values, NULL, err };

	return substring_size(text) ? add_value(&splitter, substring_of(name), kind, text) : 0;
}
