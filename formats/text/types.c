#include "formats/text/types.h"

#include <fnmatch.h>
#include <stdlib.h>

#include "catalog/catalog.h"

#define MOST_PIECES 10

int text_field_index(const struct text_type *type, struct substring name)
{
	for (size_t i = 0; i < type->fields.count; i++)
		if (type->fields.items[i].name[0] == *name.start &&
		    substring_is(name, type->fields.items[i].name))
			return (int)i;
	return -1;
}

int text_field_add(struct text_types *types, struct text_type *type, struct substring name,
		   enum value_kind kind, struct error *err)
{
	const size_t common_fields = 3;
	int index = text_field_index(type, name);

	if (index >= 0)
		return index;
	if (type->fields.count + common_fields >= LIMIT_FIELDS)
		return error_limit(err, "%s has more fields than the limit of %d", type->name,
				   LIMIT_FIELDS);

	const char *copy = arena_copy(&types->arena, name.start, substring_size(name));
	struct text_field *field = copy ? array_push(&type->fields) : NULL;

	if (!field)
		return error_no_memory(err);
	*field = (struct text_field){ .name = copy, .kind = kind };
	return (int)type->fields.count - 1;
}

/* @open is a hole's brace, in a piece that starts at @start. */
static struct substring name_of_hole(const char *start, const char *open)
{
	struct substring name = { open + 1, skip_word(open + 1) };

	if (*name.end == ':')
		return name;
	for (name.start = name.end = open - 1; name.start > start; name.start--)
		if (!is_word_character(name.start[-1]))
			break;
	return name;
}

static int add_pattern(struct text_types *types, struct text_type *type, size_t number,
		       const char *pattern, struct error *err)
{
	struct piece *piece = arena_alloc(&types->arena, MOST_PIECES * sizeof(*piece));

	if (!piece)
		return error_no_memory(err);
	type->patterns[number] = piece;
	for (const char *open; (open = strchr(pattern, '{')); piece++) {
		const char *close = open + strcspn(open, "}");

		piece->text = (struct substring){ pattern, open };
		piece->field = text_field_add(types, type, name_of_hole(pattern, open),
					      (enum value_kind)close[-1], err);
		if (piece->field < 0)
			return -1;
		pattern = close + 1;
	}
	*piece = (struct piece){ substring_of(pattern), -1 };
	return 0;
}

static bool pairs_by_cpu(const char *tracepoint)
{
	FOR_EACH_CLASS(class)
		FOR_EACH_RULE(rule, class)
			if (rule->scope == SCOPE_CPU && rule->begin && rule->end &&
			    (!fnmatch(rule->begin, tracepoint, 0) ||
			     !fnmatch(rule->end, tracepoint, 0)))
				return true;
	return !strcmp(tracepoint, "sched:sched_switch");
}

static int add_type(struct text_types *types, struct interned *entry, bool is_tracepoint,
		    struct error *err)
{
	if (types->list.count >= LIMIT_EVENT_TYPES)
		return error_limit(err, "more event types than the limit of %d", LIMIT_EVENT_TYPES);

	struct text_type *type = arena_alloc(&types->arena, sizeof(*type));
	const char *colon = is_tracepoint ? strchr(entry->bytes, ':') : NULL;

	if (!type || !array_extend_to(&types->list, types->list.count + 1))
		return error_no_memory(err);
	type->index = (uint32_t)types->list.count - 1;
	entry->data = types->list.items[type->index] = type;
	type->is_tracepoint = is_tracepoint;
	type->pairs_by_cpu = colon && pairs_by_cpu(entry->bytes);
	type->name = colon ? colon + 1 : entry->bytes;
	if (colon && !(type->system = arena_copy(&types->arena, entry->bytes,
						 (size_t)(colon - entry->bytes))))
		return error_no_memory(err);

	const struct event_patterns *known =
		is_tracepoint ? patterns_of(substring_of(type->name)) : NULL;

	type->keeps_text = known && known->keeps_text;
	for (size_t i = 0; known && known->patterns[i]; i++)
		if (add_pattern(types, type, i, known->patterns[i], err) < 0)
			return -1;
	return 0;
}

struct text_type *text_type_find(struct text_types *types, struct substring name,
				 bool is_tracepoint, struct error *err)
{
	struct interned *entry = intern(&types->by_name, name.start, substring_size(name));

	if (!entry) {
		error_format_final(err, "out of memory");
		return NULL;
	}
	return entry->data || add_type(types, entry, is_tracepoint, err) == 0 ? entry->data : NULL;
}

void text_types_free(struct text_types *types)
{
	for (size_t i = 0; i < types->list.count; i++)
		free(types->list.items[i]->fields.items);
	free(types->list.items);
	intern_free(&types->by_name);
	arena_free(&types->arena);
}
