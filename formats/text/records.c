/*
 * Puts events and gaps into the spool.
 *
 * An event stays open until the next one starts, because the lines below it may add frames or more
 * of its message. A gap stays open too, in the buffer that it belongs to, until that buffer's next
 * event gives its end. Its start depends on the cause. A buffer that reports a loss may have lost
 * anything since its own last event. Missing lines, on the other hand, are later than the line
 * before them whatever their CPU, because the tools merge all CPUs by time.
 *
 *   line                        what goes into the spool
 *   [000] 10: a
 *   [001] 12: b                 a
 *   CPU:0 [LOST 5 EVENTS]       b
 *   [000] 20: c
 *   [000] 25: d                 a gap on CPU 0 from 10 to 20, and c
 *   (the text is cut here)      d, and gaps on CPUs 0 and 1 from 25 to the end
 */
#include <inttypes.h>

#include "formats/text/read.h"

static uint16_t find_origin(struct text_file *text, struct substring name)
{
	uint32_t id = substring_size(name)
			      ? intern(&text->instances, name.start, substring_size(name))->id
			      : 0;

	if (id >= LIMIT_INSTANCES)
		error_format_final(text->fault, "more instances than the limit of %d",
				   LIMIT_INSTANCES);
	return (uint16_t)id;
}

static void open_gap(struct text_cpu *cpu, enum gap_cause cause, int64_t start, int64_t count)
{
	if (!cpu->has_gap)
		cpu->gap = (struct event_gap){ GAP_OPEN_END, NO_VALUE, cause };
	if (count != NO_VALUE)
		cpu->gap.count = MIN(MAX(cpu->gap.count, 0) + count, LIMIT_TIME);
	cpu->gap_start = cpu->has_gap ? MIN(cpu->gap_start, start) : start;
	cpu->has_gap = true;
	memset(cpu->stack_owners, 0, sizeof(cpu->stack_owners));
}

struct text_cpu *text_cpu(struct text_file *text, const struct line_head *head)
{
	struct trace_info *info = &text->trace->info;
	uint16_t origin = find_origin(text, head->instance);
	uint64_t key = (uint64_t)origin << 32 | (uint32_t)head->cpu;
	struct text_cpu *cpu = map_get(&text->cpus_by_key, key);

	if (cpu)
		return cpu;
	if (head->cpu >= LIMIT_CPUS)
		error_format_final(text->fault, "CPU %" PRId32 " is past the limit of %d",
				   head->cpu, LIMIT_CPUS);
	cpu = arena_alloc(&text->trace->arena, sizeof(*cpu));
	*cpu = (struct text_cpu){ .number = head->cpu, .origin = origin };
	map_put(&text->cpus_by_key, key, cpu);
	*array_push(&text->cpus) = cpu;
	if (text->is_damaged)
		open_gap(cpu, GAP_DAMAGED, text->damage_start, NO_VALUE);
	info->cpu_count = MAX(info->cpu_count, (uint32_t)head->cpu + 1);
	return cpu;
}

/* Adds a record that has no frames and no values. */
static void add_record(struct text_file *text, struct text_record record)
{
	record.header.size = sizeof(record);
	buffer_put(spool_add(&text->spool, &record.header), &record, sizeof(record));
}

static void add_gap(struct text_file *text, int32_t cpu, int64_t start, struct event_gap gap)
{
	add_record(text, (struct text_record){
				 .header = { .time = MIN(start, gap.end), .comes_last = true },
				 .kind = EVENT_GAP,
				 .cpu = cpu,
				 .tid = -1,
				 .pid = -1,
				 .gap = gap,
			 });
}

void text_note_loss(struct text_file *text, const struct line_head *head, int64_t count)
{
	struct text_cpu *cpu = text_cpu(text, head);

	text_close_event(text);
	open_gap(cpu, cpu->has_events ? GAP_LOST : GAP_OVERWRITTEN, cpu->last, count);
}

void text_note_damage(struct text_file *text)
{
	text_close_event(text);

	/* If the lines so far were out of order, the missing ones may be as far out. */
	int64_t whole_until = text->latest - text->longest_step_back;

	for (size_t i = 0; i < text->cpus.count; i++) {
		struct text_cpu *cpu = text->cpus.items[i];

		open_gap(cpu, GAP_DAMAGED, MAX(cpu->last, whole_until), NO_VALUE);
	}
	if (!text->is_damaged)
		text->damage_start = whole_until;
	text->is_damaged = true;
}

/* Notes that @cpu recorded something at @time, which ends its gap if it has one. */
static void note_time(struct text_file *text, struct text_cpu *cpu, int64_t time)
{
	if (cpu->has_gap) {
		cpu->has_gap = false;
		cpu->gap.end = time;
		add_gap(text, cpu->number, cpu->gap_start, cpu->gap);
	}
	text->halving_count += time < cpu->last / 2;
	text->latest = MAX(text->latest, time);
	text->longest_step_back = MAX(text->longest_step_back, text->latest - time);
	cpu->first = cpu->has_events ? MIN(cpu->first, time) : time;
	cpu->last = time;
	cpu->has_events = true;
}

void text_add_task_record(struct text_file *text, const struct line_head *head,
			  struct text_record *record)
{
	text_close_event(text);
	record->header.time = head->time;
	record->cpu = -1;
	/* perf makes up records for the tasks that exist already, and gives them time and CPU 0. */
	if (head->time || record->kind == EVENT_SWITCH) {
		note_time(text, text_cpu(text, head), head->time);
		record->cpu = head->cpu;
	}
	text->task_record_count++;
	add_record(text, *record);
}

static bool is_placeholder(struct substring comm)
{
	size_t size = substring_size(comm);

	/* For a name that is not known, ftrace prints <...> or <123>, and perf prints :123. */
	return !size || substring_is(comm, "<...>") ||
	       (size > 1 && (*comm.start == '<' || *comm.start == ':') &&
		1 + strspn(comm.start + 1, DIGITS ">") == size);
}

static void note_task(struct text_file *text, const struct line_head *head)
{
	struct saved_task *task = trace_save_task(text->trace, head->tid);

	if (head->pid > 0)
		task->pid = head->pid;
	if (is_placeholder(head->comm) || (task->comm && substring_is(head->comm, task->comm)))
		return;
	task->comm = substring_copy(&text->trace->arena, head->comm);
	/* ftrace prints a task's last name on all its lines; perf prints its name at the time. */
	if (head->style == STYLE_PERF)
		text->open.new_comm = task->comm;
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

struct text_values *text_start_values(struct text_file *text, struct substring name,
				      bool is_tracepoint)
{
	text->values.type = text_type_find(&text->types, name, is_tracepoint);
	text->values.count = 0;
	return &text->values;
}

void text_open_event(struct text_file *text, const struct line_head *head)
{
	struct open_event *open = &text->open;
	struct text_type *type = text->values.type;

	text_close_event(text);
	if (head->time != NO_VALUE) {
		text->time = head->time;
		++*(head->time_is_ticks ? &text->tick_count : &text->timed_count);
	}
	open->type = type;
	open->cpu = text_cpu(text, head);
	open->role = ROLE_EVENT;
	open->takes_frames = false;
	open->new_comm = NULL;
	open->frames.count = 0;
	open->record = (struct text_record){
		.header.time = text->time,
		.kind = EVENT_SAMPLE,
		.period = 1,
		.cpu = head->cpu,
		.tid = head->tid,
		.pid = head->pid,
		.type = (uint16_t)type->index,
		.origin = open->cpu->origin,
		.value_count = (uint16_t)text->values.count,
		.flags = (uint8_t)MAX(head->flags, 0),
	};
	type->has_flags |= head->flags >= 0;
	text->event_count++;
	store_values(open, &text->values);
	text_values_note(&text->values);
	if (head->tid > 0)
		note_task(text, head);
}

void text_add_frame(struct text_file *text, uint64_t address, struct substring name, bool in_user)
{
	const char *offset = memmem(name.start, substring_size(name), "+0x", 3);
	struct text_frame *frame = array_push(&text->open.frames);

	if (text->open.frames.count > LIMIT_STACK_DEPTH)
		error_format_final(text->fault, "a stack deeper than the limit of %d",
				   LIMIT_STACK_DEPTH);
	if (offset)
		name.end = offset;
	frame->address = address;
	frame->in_user = in_user;
	if (substring_size(name) && !substring_is(name, "[unknown]"))
		frame->name = intern(&text->frame_names, name.start, substring_size(name))->bytes;
}

bool text_extend_message(struct text_file *text, const struct buffer *more)
{
	struct open_event *open = &text->open;
	struct stored_value stored;

	if (!open->type || !open->message_at || open->values.size + more->size > LIMIT_LINE_LENGTH)
		return false;
	memcpy(&stored, open->values.data + open->message_at - 1, sizeof(stored));
	stored.size = (uint16_t)(stored.size + more->size);
	memcpy(open->values.data + open->message_at - 1, &stored, sizeof(stored));
	buffer_put(&open->values, more->data, more->size);
	return true;
}

/*
 * ftrace prints a stack as a further event, after the event that owns it. Only the events of an
 * interrupt can come between the two, so each context of a CPU remembers its last event:
 *
 *   [000] ..... sched_waking    owns the task's context
 *   [000] d.h.. softirq_raise   owns the hard irq's context
 *   [000] d.h.. <stack trace>   goes to softirq_raise
 *   [000] ..... <stack trace>   goes to sched_waking
 */
static void link_stack(struct text_file *text, struct text_cpu *cpu)
{
	const struct open_event *open = &text->open;
	unsigned context = event_flags_context(open->record.flags);
	uint64_t *owner = &cpu->stack_owners[context], here = spool_size(&text->spool) + 1;

	for (unsigned deeper = context + 1; deeper < ARRAY_SIZE(cpu->stack_owners); deeper++)
		cpu->stack_owners[deeper] = 0;
	if (open->role == ROLE_EVENT) {
		*owner = here;
		return;
	}
	if (open->role == ROLE_DEFERRED_STACK) {
		map_put(&text->deferred_stacks, open->cookie, (void *)(uintptr_t)here);
		return;
	}

	/* Offsets are multiples of 8, so this bit is free to mark that the kernel's part came. */
	const uint64_t has_kernel_stack = 2;
	bool is_user = open->role == ROLE_USER_STACK;
	uint64_t links = (*owner & ~has_kernel_stack) - 1 + offsetof(struct text_record, stacks);

	if (!*owner || (!is_user && (*owner & has_kernel_stack)))
		return;
	*owner = is_user ? 0 : *owner | has_kernel_stack;
	spool_patch(&text->spool, links + is_user * sizeof(uint64_t), here);
}

/* Adds the record that gives the open event's task its new name. */
static void add_rename(struct text_file *text)
{
	struct text_record rename = text->open.record;

	rename.kind = EVENT_COMM;
	rename.comm = text->open.new_comm;
	rename.exec = false;
	add_record(text, rename);
}

void text_close_event(struct text_file *text)
{
	struct open_event *open = &text->open;
	struct text_record *record = &open->record;
	size_t frames_size = open->frames.count * sizeof(struct text_frame);
	size_t size = sizeof(*record) + frames_size + open->values.size;

	if (!open->type)
		return;
	open->type = NULL;
	note_time(text, open->cpu, record->header.time);
	if (open->new_comm)
		add_rename(text);
	link_stack(text, open->cpu);
	if (open->frames.count && open->role == ROLE_EVENT) {
		record->stacks[0] = spool_size(&text->spool) + 1;
		record->ip = open->frames.items[0].address;
		record->in_user = open->frames.items[0].in_user;
	}
	record->frame_count = (uint16_t)open->frames.count;
	record->header.size = (uint32_t)align_size(size);

	struct buffer *out = spool_add(&text->spool, &record->header);

	buffer_put(out, record, sizeof(*record));
	buffer_put(out, open->frames.items, frames_size);
	buffer_put(out, open->values.data, open->values.size);
	buffer_put_repeated(out, 0, record->header.size - size);
}

void text_finish_records(struct text_file *text)
{
	/* The header counts the overwritten events of all CPUs together. */
	int64_t count = text->overwritten_count ? (int64_t)text->overwritten_count : NO_VALUE;

	/* A text that is damaged before any event still gets a gap, for all CPUs. */
	if (text->is_damaged && !text->cpus.count)
		text_cpu(text, &LINE_HEAD_EMPTY);
	for (size_t i = 0; i < text->cpus.count; i++) {
		const struct text_cpu *cpu = text->cpus.items[i];

		if (cpu->has_gap)
			add_gap(text, cpu->number, cpu->gap_start, cpu->gap);
		if (text->is_overwritten && cpu->has_events) {
			add_gap(text, cpu->number, 0,
				(struct event_gap){ cpu->first, count, GAP_OVERWRITTEN });
			count = NO_VALUE;
		}
	}
}
