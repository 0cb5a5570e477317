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

int text_field_add(struct text_type *type, struct substring name, enum value_kind kind)
{
	const size_t common_fields = 3;
	int index = text_field_index(type, name);

	if (index >= 0)
		return index;
	if (type->fields.count + common_fields >= LIMIT_FIELDS)
		error_format_final(type->owner->fault, "%s has more fields than the limit of %d",
				   type->name, LIMIT_FIELDS);
	*array_push(&type->fields) =
		(struct text_field){ .name = substring_copy(&type->owner->arena, name),
				     .kind = kind };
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

static const struct piece *compile_pattern(struct text_type *type, const char *pattern)
{
	struct piece *pieces = arena_alloc(&type->owner->arena, MOST_PIECES * sizeof(*pieces));
	struct piece *piece = pieces;

	for (const char *open; (open = strchr(pattern, '{')); piece++) {
		const char *close = open + strcspn(open, "}");

		piece->text = (struct substring){ pattern, open };
		piece->field = text_field_add(type, name_of_hole(pattern, open),
					      (enum value_kind)close[-1]);
		pattern = close + 1;
	}
	*piece = (struct piece){ substring_of(pattern), -1 };
	return pieces;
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

static struct text_type *add_type(struct text_types *types, const char *full_name,
				  bool is_tracepoint)
{
	struct text_type *type = arena_alloc(&types->arena, sizeof(*type));
	const char *colon = is_tracepoint ? strchr(full_name, ':') : NULL;

	if (types->list.count >= LIMIT_EVENT_TYPES)
		error_format_final(types->fault, "more event types than the limit of %d",
				   LIMIT_EVENT_TYPES);
	type->owner = types;
	type->index = (uint32_t)types->list.count;
	*array_push(&types->list) = type;
	type->is_tracepoint = is_tracepoint;
	type->name = colon ? colon + 1 : full_name;
	if (colon) {
		type->system = arena_copy(&types->arena, full_name, (size_t)(colon - full_name));
		type->pairs_by_cpu = pairs_by_cpu(full_name);
	}

	const struct event_patterns *known = is_tracepoint ? patterns_of(type->name) : NULL;

	type->keeps_text = known && known->keeps_text;
	for (size_t i = 0; known && known->patterns[i]; i++)
		type->patterns[i] = compile_pattern(type, known->patterns[i]);
	return type;
}

struct text_type *text_type_find(struct text_types *types, struct substring name,
				 bool is_tracepoint)
{
	struct interned *entry = intern(&types->by_name, name.start, substring_size(name));

	if (!entry->data)
		entry->data = add_type(types, entry->bytes, is_tracepoint);
	return entry->data;
}

void text_types_free(struct text_types *types)
{
	for (size_t i = 0; i < types->list.count; i++)
		free(types->list.items[i]->fields.items);
	free(types->list.items);
	intern_free(&types->by_name);
	arena_free(&types->arena);
}
