/* Events and gaps into the spool. */
#include <inttypes.h>

#include "formats/text/read.h"

struct text_cpu *text_cpu(struct text_file *text, int32_t cpu, struct error *err)
{
	struct trace_info *info = &text->trace->info;

	if (cpu >= LIMIT_CPUS) {
		error_format_final(err, "CPU %" PRId32 " is past the limit of %d", cpu, LIMIT_CPUS);
		return NULL;
	}
	if (!array_extend_to(&text->cpus, (size_t)(cpu + 2))) {
		error_format_final(err, "out of memory");
		return NULL;
	}
	info->cpu_count = MAX(info->cpu_count, (uint32_t)(cpu + 1));
	return &text->cpus.items[cpu + 1];
}

static int add_gap(struct text_file *text, int32_t cpu, int64_t start, struct event_gap gap,
		   struct error *err)
{
	struct text_record record = {
		.header = { start, sizeof(record) }, .kind = EVENT_GAP, .cpu = cpu, .gap = gap
	};

	return spool_add(&text->spool, &record.header, err);
}

static void widen_gap(struct text_cpu *state, enum gap_cause cause, int64_t count)
{
	if (!state->has_gap)
		state->gap = (struct event_gap){ GAP_OPEN_END, NO_VALUE, cause };
	if (count != NO_VALUE)
		state->gap.count = MIN(MAX(state->gap.count, 0) + count, LIMIT_TIME);
	state->has_gap = true;
	memset(state->stack_owners, 0, sizeof(state->stack_owners));
}

int text_note_gap(struct text_file *text, int32_t cpu, enum gap_cause cause, int64_t count,
		  struct error *err)
{
	struct text_cpu *state = text_close_event(text, err) < 0 ? NULL : text_cpu(text, cpu, err);

	if (!state)
		return -1;
	if (cpu >= 0 || text->cpus.count == 1) {
		widen_gap(state, cause == GAP_LOST && !state->has_events ? GAP_OVERWRITTEN : cause,
			  count);
		return 0;
	}
	for (size_t i = 0; i < text->cpus.count; i++) {
		if (text->cpus.items[i].has_events) {
			widen_gap(&text->cpus.items[i], cause, count);
			count = NO_VALUE;
		}
	}
	return 0;
}

static bool is_placeholder(struct substring comm)
{
	size_t size = substring_size(comm);

	/* <...> and <123> from ftrace, :123 from perf. */
	return !size || substring_is(comm, "<...>") ||
	       (size > 1 && (*comm.start == '<' || *comm.start == ':') &&
		1 + strspn(comm.start + 1, DIGITS ">") == size);
}

static int note_task(struct text_file *text, const struct line_head *head, struct error *err)
{
	if (head->tid <= 0)
		return 0;

	struct saved_task *task = trace_save_task(text->trace, head->tid);

	if (!task)
		return error_no_memory(err);
	if (head->pid > 0)
		task->pid = head->pid;
	if (is_placeholder(head->comm) || (task->comm && substring_is(head->comm, task->comm)))
		return 0;
	task->comm = arena_copy(&text->trace->arena, head->comm.start, substring_size(head->comm));
	/* ftrace prints a task's last name on all its lines; perf prints its name at the time. */
	if (task->comm && head->style == STYLE_PERF)
		text->open.comm = substring_of(task->comm);
	return task->comm ? 0 : error_no_memory(err);
}

static int note_instance(struct text_file *text, struct substring name, struct error *err)
{
	if (!substring_size(name))
		return 0;

	const struct interned *instance =
		intern(&text->instances, name.start, substring_size(name));

	if (!instance)
		return error_no_memory(err);
	if (instance->id >= LIMIT_INSTANCES)
		return error_limit(err, "more instances than the limit of %d", LIMIT_INSTANCES);
	text->open.record.origin = (uint16_t)instance->id;
	return 0;
}

static void store_values(struct open_event *open, const struct text_values *values)
{
	open->values.size = open->message_at = 0;
	for (uint32_t i = 0; i < values->count; i++) {
		const struct text_value *value = &values->items[i];
		const struct text_field *field = &open->type->fields.items[value->field];
		struct stored_value stored = { (uint16_t)value->field,
					       (uint16_t)substring_size(value->text) };
		bool is_message = field->kind == VALUE_TEXT &&
				  (!strcmp(field->name, "buf") || !strcmp(field->name, "text"));

		open->message_at = is_message ? open->values.size + 1 : 0;
		buffer_put(&open->values, &stored, sizeof(stored));
		buffer_put(&open->values, value->text.start, stored.size);
	}
}

int text_open_event(struct text_file *text, const struct line_head *head, struct text_type *type,
		    struct error *err)
{
	struct open_event *open = &text->open;

	if (text_close_event(text, err) < 0 || !text_cpu(text, head->cpu, err))
		return -1;
	if (head->time != NO_VALUE) {
		text->time = head->time;
		++*(head->time_is_ticks ? &text->tick_count : &text->timed_count);
	}
	open->type = type;
	open->role = ROLE_EVENT;
	open->takes_frames = false;
	open->context = head_context(head->flags);
	open->comm = (struct substring){ 0 };
	open->frames.count = 0;
	open->record = (struct text_record){
		.header.time = text->time,
		.kind = EVENT_SAMPLE,
		.period = 1,
		.cpu = head->cpu,
		.tid = head->tid,
		.pid = head->pid,
		.type = (uint16_t)type->index,
		.value_count = (uint16_t)text->values.count,
		.flags = (uint8_t)MAX(head->flags, 0),
	};
	type->has_flags |= head->flags >= 0;
	text->event_count++;
	store_values(open, &text->values);
	if (note_task(text, head, err) < 0 || note_instance(text, head->instance, err) < 0)
		return -1;
	return text_values_note(&text->types, type, &text->values, err);
}

bool text_extend_message(struct text_file *text, const struct buffer *more)
{
	struct open_event *open = &text->open;
	struct stored_value stored;

	if (!open->type || !open->message_at || open->values.failed ||
	    open->values.size + more->size > LIMIT_LINE_LENGTH)
		return false;
	memcpy(&stored, open->values.data + open->message_at - 1, sizeof(stored));
	stored.size += more->size;
	memcpy(open->values.data + open->message_at - 1, &stored, sizeof(stored));
	buffer_put(&open->values, more->data, more->size);
	return true;
}

/* ftrace prints a stack as a further event. Only an interrupt's events can come between the two. */
static int link_stack(struct text_file *text, struct text_cpu *cpu, struct error *err)
{
	const struct open_event *open = &text->open;
	uint64_t *owner = &cpu->stack_owners[open->context], here = spool_size(&text->spool) + 1;

	for (unsigned deeper = open->context + 1; deeper < ARRAY_SIZE(cpu->stack_owners); deeper++)
		cpu->stack_owners[deeper] = 0;
	if (open->role == ROLE_EVENT) {
		*owner = here;
		return 0;
	}

	/* Offsets are multiples of 8, so this bit is free to say that the kernel's part is there.
	 */
	const uint64_t has_kernel_stack = 2;
	bool is_user = open->role == ROLE_USER_STACK;
	uint64_t offset = (*owner & ~has_kernel_stack) - 1;

	if (!*owner || (!is_user && (*owner & has_kernel_stack)))
		return 0;
	*owner = is_user ? 0 : *owner | has_kernel_stack;
	return spool_patch(&text->spool,
			   offset + offsetof(struct text_record, stacks) +
				   is_user * sizeof(uint64_t),
			   here, err);
}

/* What goes out before the open event: the gap that it ends, and its task's new name. */
static int add_preface(struct text_file *text, struct text_cpu *cpu, struct error *err)
{
	const struct text_record *event = &text->open.record;
	int64_t time = event->header.time;

	if (cpu->has_gap) {
		cpu->has_gap = false;
		cpu->gap.end = time;
		if (add_gap(text, event->cpu, MIN(cpu->last, time), cpu->gap, err) < 0)
			return -1;
	}
	cpu->first = cpu->has_events ? MIN(cpu->first, time) : time;
	cpu->last = time;
	cpu->has_events = true;
	if (!text->open.comm.start)
		return 0;

	struct text_record rename = *event;

	rename.header.size = sizeof(rename);
	rename.kind = EVENT_COMM;
	rename.comm = text->open.comm.start;
	return spool_add(&text->spool, &rename.header, err);
}

int text_close_event(struct text_file *text, struct error *err)
{
	struct open_event *open = &text->open;
	struct buffer *bytes = &text->bytes;

	if (!open->type)
		return 0;
	open->type = NULL;

	struct text_cpu *cpu = &text->cpus.items[open->record.cpu + 1];
	size_t frames_size = open->frames.count * sizeof(struct text_frame);
	size_t size = sizeof(open->record) + frames_size + open->values.size;

	if (add_preface(text, cpu, err) < 0 || link_stack(text, cpu, err) < 0)
		return -1;
	if (open->frames.count && open->role == ROLE_EVENT) {
		open->record.stacks[0] = spool_size(&text->spool) + 1;
		open->record.ip = open->frames.items[0].address;
		open->record.in_user = open->frames.items[0].in_user;
	}
	open->record.frame_count = (uint16_t)open->frames.count;
	open->record.header.size = (uint32_t)roundup(size, 8);
	bytes->size = 0;
	buffer_put(bytes, &open->record, sizeof(open->record));
	buffer_put(bytes, open->frames.items, frames_size);
	buffer_put(bytes, open->values.data, open->values.size);
	buffer_put_repeated(bytes, 0, open->record.header.size - size);
	if (buffer_check(bytes, err) < 0 || buffer_check(&open->values, err) < 0)
		return -1;
	return spool_add(&text->spool, (const void *)bytes->data, err);
}

int text_finish_records(struct text_file *text, struct error *err)
{
	/* The header counts the overwritten events of all CPUs together. */
	int64_t count = text->overwritten_count ? (int64_t)text->overwritten_count : NO_VALUE;

	if (text_close_event(text, err) < 0)
		return -1;
	for (size_t i = 0; i < text->cpus.count; i++) {
		const struct text_cpu *cpu = &text->cpus.items[i];
		struct event_gap gap = { cpu->first, count, GAP_OVERWRITTEN };

		if (cpu->has_gap && add_gap(text, (int32_t)i - 1, cpu->last, cpu->gap, err) < 0)
			return -1;
		if (!text->is_overwritten || !cpu->has_events)
			continue;
		if (add_gap(text, (int32_t)i - 1, 0, gap, err) < 0)
			return -1;
		count = NO_VALUE;
	}
	return 0;
}
