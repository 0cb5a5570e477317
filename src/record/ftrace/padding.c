#include "record/ftrace/padding.h"

#include <stdlib.h>

#include "catalog/catalog.h"
#include "event/event_type.h"
#include "formats/tracedat/ring.h"

struct byte_range {
	uint32_t offset, size;
};

struct event_padding {
	uint32_t fields_end;
	ARRAY(struct byte_range) holes;
	ARRAY(struct byte_range) texts; /* of a fixed size, and stale after the NUL */
	ARRAY(uint32_t) locations;	/* of the words that place data after the fields */
};

static void event_padding_free(struct event_padding *event)
{
	if (!event)
		return;
	free(event->holes.items);
	free(event->texts.items);
	free(event->locations.items);
	free(event);
}

/* Gives NULL unless the fields tell of every byte that is in use. */
static struct event_padding *find_padding(const struct event_type *type)
{
	struct event_padding *event = allocate(1, sizeof(*event));

	for (uint32_t i = 0; i < type->field_count; i++) {
		const struct field *field = &type->fields[i];

		if (field->offset < event->fields_end ||
		    (field->place != FIELD_FIXED && field->place != FIELD_DATA_LOC)) {
			event_padding_free(event);
			return NULL;
		}
		if (field->offset > event->fields_end)
			*array_push(&event->holes) =
				(struct byte_range){ event->fields_end,
						     field->offset - event->fields_end };
		/* A task's name is copied whole, and so is the same each time. */
		if (field->place == FIELD_DATA_LOC)
			*array_push(&event->locations) = field->offset;
		else if (field->kind == FIELD_TEXT && !strstr(field->name, "comm"))
			*array_push(&event->texts) =
				(struct byte_range){ field->offset, field->size };
		event->fields_end = field->offset + field->size;
	}
	return event;
}

/* Other events may keep binary data in an array of char, or write past their last field. */
static bool is_understood(const struct event_type *type)
{
	return strcmp(type->system, "ftrace") != 0 && catalog_has_event(type->full_name);
}

void padding_learn(struct padding *padding, const struct tracing_metadata *meta)
{
	SCOPED(type_table_free) struct type_table table = { .long_size = meta->abi.long_size };
	struct error ignored;

	for (size_t i = 0; i < meta->formats.count; i++) {
		const struct format_text *format = &meta->formats.items[i];

		type_table_add_format(&table, format->system, (const char *)format->text.data,
				      format->text.size, &ignored);
	}
	array_extend_to(&padding->by_id, table.by_id.count);
	for (size_t i = 0; i < table.types.count; i++) {
		const struct event_type *type = table.types.items[i];

		if (is_understood(type) &&
		    type_table_use_tracepoint(&table, (uint16_t)type->id, &ignored) &&
		    type->field_count)
			padding->by_id.items[type->id] = find_padding(type);
	}
}

static void clear_event(const struct event_padding *event, uint8_t *payload, uint32_t size)
{
	uint32_t end = event->fields_end;

	for (size_t i = 0; i < event->holes.count; i++)
		memset(payload + event->holes.items[i].offset, 0, event->holes.items[i].size);
	for (size_t i = 0; i < event->texts.count; i++) {
		const struct byte_range *room = &event->texts.items[i];
		size_t length = strnlen((const char *)payload + room->offset, room->size);

		memset(payload + room->offset + length, 0, room->size - length);
	}
	for (size_t i = 0; i < event->locations.count; i++) {
		uint32_t location = load_u32(payload + event->locations.items[i], false);

		end = MAX(end, (location & 0xffff) + (location >> 16));
	}
	if (end < size)
		memset(payload + end, 0, size - end);
}

/* Most events have no padding, and this spares them all work. */
static bool is_tight(const struct event_padding *event, uint32_t size)
{
	return size == event->fields_end && !(event->holes.count | event->texts.count);
}

void padding_clear(const struct padding *padding, struct buffer *pages, const struct trace_abi *abi)
{
	const struct ring_layout layout = { abi->page_size, abi->long_size, false };
	struct ring_walker walker;
	struct ring_event event;
	int64_t lost;

	ring_start(&walker, pages->data, pages->size);
	for (enum ring_step step;
	     (step = ring_next(&walker, &layout, &event, &lost)) != RING_STEP_END;) {
		if (step != RING_STEP_EVENT || event.size < sizeof(uint16_t))
			continue;

		uint16_t id = load_u16(event.payload, false);
		const struct event_padding *known =
			id < padding->by_id.count ? padding->by_id.items[id] : NULL;

		if (known && !is_tight(known, event.size) && event.size >= known->fields_end)
			clear_event(known, pages->data + (event.payload - pages->data), event.size);
	}
}

void padding_free(struct padding *padding)
{
	for (size_t i = 0; i < padding->by_id.count; i++)
		event_padding_free(padding->by_id.items[i]);
	free(padding->by_id.items);
}
