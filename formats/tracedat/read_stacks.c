/*
 * ftrace writes an event's stack as a further event, kernel_stack and perhaps user_stack, on the
 * same CPU. Only the events of an interrupt can come between the two.
 */
#include "formats/tracedat/read.h"

#define FARTHEST_SEARCH 256

void tracedat_find_stack_types(struct tracedat_file *dat)
{
	const struct type_table *type_table = &dat->trace->type_table;

	for (size_t i = 0; i < type_table->types.count; i++) {
		if (event_type_is(type_table->types.items[i], "ftrace:kernel_stack"))
			dat->kernel_stack = type_table->types.items[i];
		if (event_type_is(type_table->types.items[i], "ftrace:user_stack"))
			dat->user_stack = type_table->types.items[i];
	}
}

/* Gives how many kinds of interrupt deep the event is. All formats have flags in one place. */
static int context_of(const struct field *common_flags, const uint8_t *payload, uint32_t size)
{
	struct event event = { .payload = payload, .payload_size = size };
	int64_t flags = MAX(field_integer(common_flags, &event), 0);

	return (int)event_flags_context((unsigned)flags);
}

static int add_frames(struct tracedat_file *dat, uint16_t id, const struct ring_event *found,
		      struct event_stack *stack, struct error *err)
{
	const struct event_type *type = type_table_tracepoint(&dat->trace->type_table, id, err);

	if (!type)
		return -1;

	const struct field *callers = event_type_field(type, "caller", FIELD_BYTES);
	struct event event = { .payload = found->payload, .payload_size = found->size };
	uint64_t most =
		(uint64_t)field_integer(event_type_field(type, "size", FIELD_INTEGER), &event);
	uint32_t word = dat->trace->type_table.long_size;
	uint64_t end_mark = word == 4 ? UINT32_MAX : UINT64_MAX;

	/* The format declares 8 frames, however many there are. */
	for (uint32_t at = callers ? callers->offset : found->size;
	     at + word <= found->size && most && stack->depth < LIMIT_STACK_DEPTH;
	     at += word, most--) {
		uint64_t address = load_unsigned(found->payload + at, word, dat->swap);

		if (!address || address == end_mark)
			break;
		dat->stack[stack->depth++] = address;
	}
	stack->addresses = dat->stack;
	if (type == dat->kernel_stack)
		stack->kernel_depth = stack->depth;
	return 0;
}

int tracedat_attach_stack(struct tracedat_file *dat, struct tracedat_stream *stream,
			  struct event *event, struct error *err)
{
	const struct field *flags = event->type->common_flags;
	struct ring_walker walker = stream->walker;
	bool in_next_block = false;

	if (event->type == dat->kernel_stack || event->type == dat->user_stack)
		return 0;
	for (int steps = 0; steps < FARTHEST_SEARCH; steps++) {
		struct ring_event next;
		int64_t lost;
		enum ring_step step = ring_next(&walker, &stream->instance->layout, &next, &lost);

		if (step == RING_STEP_END && !in_next_block) {
			if (tracedat_stream_read_ahead(dat, stream, err) < 0)
				return -1;
			if (!stream->has_next_block || stream->next_block_follows_damage)
				break;
			ring_start(&walker, stream->next_block.data, stream->next_block.size);
			in_next_block = true;
			continue;
		}
		if (step != RING_STEP_EVENT || next.size < 2)
			break;

		uint16_t id = load_u16(next.payload, dat->swap);
		bool is_user = dat->user_stack && id == dat->user_stack->id;
		bool is_stack = tracedat_is_stack(dat, &next);

		if (!is_stack && !stream->has_stacks)
			break;
		stream->has_stacks = true;

		int deeper = context_of(flags, next.payload, next.size) -
			     context_of(flags, event->payload, event->payload_size);

		if (deeper > 0)
			continue;
		if (deeper < 0 || !is_stack || (!is_user && event->stack.depth))
			break;
		if (add_frames(dat, id, &next, &event->stack, err) < 0)
			return -1;
		if (is_user)
			break;
	}
	return 0;
}
