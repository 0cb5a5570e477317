#include "event/event_type.h"

#include <stdio.h>
#include <stdlib.h>

#include "base/limits.h"
#include "event/format_text.h"

struct event_type *type_table_add(struct type_table *type_table, const char *system,
				  const char *name, struct error *err)
{
	struct arena *arena = &type_table->arena;

	if (type_table->types.count >= LIMIT_EVENT_TYPES) {
		error_format_final(err, "more event types than the limit of %d", LIMIT_EVENT_TYPES);
		return NULL;
	}

	struct event_type *type = arena_alloc(arena, sizeof(*type));

	type->system = system ? arena_strdup(arena, system) : NULL;
	type->full_name =
		system ? arena_printf(arena, "%s:%s", system, name) : arena_strdup(arena, name);
	type->name = type->full_name + (system ? strlen(system) + 1 : 0);
	type->index = (uint32_t)type_table->types.count;
	*array_push(&type_table->types) = type;
	return type;
}

static struct event_type *add_tracepoint(struct type_table *type_table, const char *system,
					 const char *name, uint16_t id, struct error *err)
{
	struct event_type *type = type_table_add(type_table, system, name, err);

	if (type) {
		type->id = id;
		type->is_tracepoint = true;
		array_extend_to(&type_table->by_id, (size_t)id + 1);
		type_table->by_id.items[id] = type;
	}
	return type;
}

int type_table_add_format(struct type_table *type_table, const char *system, const char *text,
			  size_t size, struct error *err)
{
	char *copy = arena_copy(&type_table->arena, text, size);
	char *id_line = strncmp(copy, "name: ", 6) ? NULL : strchr(copy, '\n');

	if (!id_line || strncmp(id_line, "\nID: ", 5) != 0)
		return 0;

	unsigned long id = strtoul(id_line + 5, NULL, 10);

	if (id > UINT16_MAX || type_table_find(type_table, (uint16_t)id))
		return 0;
	*id_line = '\0';

	struct event_type *type = add_tracepoint(type_table, system, copy + 6, (uint16_t)id, err);

	*id_line = '\n';
	if (!type)
		return -1;
	type->format_text = copy;
	return 0;
}

struct event_type *type_table_use_tracepoint(struct type_table *type_table, uint16_t id,
					     struct error *err)
{
	struct event_type *type = type_table_find(type_table, id);

	if (!type) {
		char name[32];

		snprintf(name, sizeof(name), "tracepoint_%u", id);
		type = add_tracepoint(type_table, NULL, name, id, err);
		if (!type)
			return NULL;
	}
	if (type->format_text && !type->parsed && format_text_parse(type_table, type, err) < 0) {
		error_format_prefix(err, "format of %s", type->full_name);
		return NULL;
	}
	type->recorded = true;
	return type;
}

void type_table_free(struct type_table *type_table)
{
	free(type_table->types.items);
	free(type_table->by_id.items);
	arena_free(&type_table->arena);
}

bool event_type_is(const struct event_type *type, const char *full_name)
{
	const char *colon = strchr(full_name, ':');

	return !strcmp(type->full_name, type->system || !colon ? full_name : colon + 1);
}

const struct field *event_type_field(const struct event_type *type, const char *name,
				     enum field_kind kind)
{
	for (uint32_t i = 0; name && i < type->field_count; i++)
		if (type->fields[i].kind == kind && !strcmp(type->fields[i].name, name))
			return &type->fields[i];
	return NULL;
}

const char *field_bytes(const struct field *field, const struct event *event, size_t *size)
{
	*size = 0;
	if (!field_is_present(field, event) || !event->payload)
		return NULL;

	if (field->place == FIELD_MESSAGE) {
		*size = event->message.size;
		return event->message.text;
	}

	uint32_t offset = field->offset, length = field->size;

	if (field->place == FIELD_TO_END) {
		length = event->payload_size - offset;
	} else if (field->place != FIELD_FIXED) {
		uint32_t location = load_u32(event->payload + offset, field->swap);

		offset = (location & 0xffff) + (field->place == FIELD_REL_LOC ? offset + 4 : 0);
		length = location >> 16;
		if (offset + length > event->payload_size)
			return NULL;
	}

	const char *bytes = (const char *)event->payload + offset;

	*size = field->kind == FIELD_TEXT ? strnlen(bytes, length) : length;
	return bytes;
}
