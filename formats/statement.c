#include "formats/statement.h"

#include <inttypes.h>
#include <stdlib.h>

#include "formats/reader.h"

static const char *const task_words[] = {
	[TASKS_UNSTATED] = "unknown",
	[TASKS_ALL] = "all",
	[TASKS_SOME] = "some",
};

const char *const gap_cause_names[] = {
	[GAP_LOST] = "lost",	   [GAP_OVERWRITTEN] = "overwritten", [GAP_THROTTLED] = "throttled",
	[GAP_DAMAGED] = "damaged", [GAP_OFFLINE] = "offline",	      [GAP_SUSPENDED] = "suspended",
};

void statement_put_cover(struct buffer *out, const struct stated_cover *cover)
{
	if (cover->cpus) {
		buffer_put_text(out, "cpus ");
		cpu_list_print(cover->cpus, out);
		buffer_put_text(out, "\n");
	}
	buffer_printf(out, "tasks %s\n", task_words[cover->tasks]);
	for (size_t i = 0; i < cover->tids.count; i++)
		buffer_printf(out, "tid %" PRId32 "\n", cover->tids.items[i]);
	if (cover->follows_children)
		buffer_put_text(out, "children\n");
}

void statement_put_gap(struct buffer *out, const struct stated_gap *gap)
{
	buffer_printf(out, "gap %" PRId32 " %" PRId64 " %" PRId64 " %" PRId64 " %s\n", gap->cpu,
		      gap->start, gap->gap.end == GAP_OPEN_END ? -1 : gap->gap.end,
		      MAX(gap->gap.count, -1), gap_cause_names[gap->gap.cause]);
}

void statement_put_offline(struct buffer *out, int32_t cpu, int64_t time, bool is_offline)
{
	buffer_printf(out, "%s %" PRId32 " %" PRId64 "\n", is_offline ? "offline" : "online", cpu,
		      time);
}

void statement_put_gaps_are_complete(struct buffer *out)
{
	buffer_put_text(out, "gaps-complete\n");
}

/* Ends a line with @text, which may hold spaces. A statement has no way to quote a line break. */
static void put_last(struct buffer *out, const char *text)
{
	for (; *text; text++)
		buffer_put(out, *text == '\n' ? "?" : text, 1);
	buffer_put_text(out, "\n");
}

void statement_put_event(struct buffer *out, const char *name)
{
	buffer_put_text(out, "event ");
	put_last(out, name);
}

void statement_put_wall_clock(struct buffer *out, int64_t offset)
{
	buffer_printf(out, "wall-clock %" PRId64 "\n", offset);
}

void statement_put_boot_id(struct buffer *out, const char *boot_id)
{
	buffer_put_text(out, "boot-id ");
	put_last(out, boot_id);
}

void statement_put_period(struct buffer *out, int64_t start, int64_t end)
{
	buffer_printf(out, "period %" PRId64 " %" PRId64 "\n", start, end);
}

void statement_put_holder(struct buffer *out, int32_t cpu, int32_t tid)
{
	buffer_printf(out, "holder %" PRId32 " %" PRId32 "\n", cpu, tid);
}

void statement_put_cgroup(struct buffer *out, int32_t tid, const char *path)
{
	buffer_printf(out, "cgroup %" PRId32 " ", tid);
	put_last(out, path);
}

void statement_put_cgroups_are_late(struct buffer *out)
{
	buffer_put_text(out, "cgroups-late\n");
}

void statement_put_move(struct buffer *out, int32_t tid, int64_t time, const char *path)
{
	buffer_printf(out, "move %" PRId32 " %" PRId64 " ", tid, time);
	put_last(out, path ? path : "");
}

void statement_put_device(struct buffer *out, uint32_t device, const char *name)
{
	buffer_printf(out, "device %" PRIu32 " ", device);
	put_last(out, name);
}

void statement_put_idle_state(struct buffer *out, int32_t cpu, uint32_t index, const char *name)
{
	buffer_printf(out, "idle-state %" PRId32 " %" PRIu32 " ", cpu, index);
	put_last(out, name);
}

static uint64_t idle_state_key(int32_t cpu, uint32_t index)
{
	return (uint64_t)(cpu + 1) << 32 | index;
}

const char *stated_idle_state(const struct stated_machine *machine, int32_t cpu, uint32_t index)
{
	const char *name = map_get(&machine->idle_states, idle_state_key(cpu, index));

	return name ? name : map_get(&machine->idle_states, idle_state_key(-1, index));
}

void statement_put_machine(struct buffer *out, const struct stated_machine *machine)
{
	if (machine->has_wall_clock)
		statement_put_wall_clock(out, machine->wall_clock_offset);
	if (machine->boot_id)
		statement_put_boot_id(out, machine->boot_id);
	if (machine->cgroups_are_late)
		statement_put_cgroups_are_late(out);
	FOR_EACH_ENTRY(entry, &machine->cgroups)
		statement_put_cgroup(out, (int32_t)entry->key, entry->value);
	FOR_EACH_ENTRY(entry, &machine->devices)
		statement_put_device(out, (uint32_t)entry->key, entry->value);
	FOR_EACH_ENTRY(entry, &machine->idle_states)
		statement_put_idle_state(out, (int32_t)(entry->key >> 32) - 1, (uint32_t)entry->key,
					 entry->value);
}

struct statement_reader {
	struct trace *trace;
	char *rest;	    /* of the line, or NULL at its end */
	bool is_bad;	    /* a word was missing or out of range */
	struct map offline; /* CPU to 1 + the index of the gap that its return will end */
};

static const char *take_word(struct statement_reader *reader)
{
	return reader->rest ? strsep(&reader->rest, " ") : "";
}

/* Takes a number from @least up to, but not including, @limit. */
static int64_t take_number(struct statement_reader *reader, int64_t least, int64_t limit)
{
	int64_t value;

	if (parse_integer(take_word(reader), &value) && value >= least && value < limit)
		return value;
	reader->is_bad = true;
	return least;
}

/* Gives the place of the next word among @words. A word from a later version counts as 0. */
static unsigned take_choice(struct statement_reader *reader, const char *const *words, size_t count)
{
	const char *word = take_word(reader);

	for (unsigned i = 0; i < count; i++)
		if (!strcmp(word, words[i]))
			return i;
	return 0;
}

static void take_gap(struct statement_reader *reader)
{
	int32_t cpu = (int32_t)take_number(reader, -1, LIMIT_CPUS);
	int64_t start = take_number(reader, 0, LIMIT_TIME);
	int64_t end = take_number(reader, -1, LIMIT_TIME);
	int64_t count = take_number(reader, -1, INT64_C(1) << 48);
	struct event_gap gap = { end < 0 ? GAP_OPEN_END : end, count < 0 ? NO_VALUE : count,
				 take_choice(reader, gap_cause_names,
					     ARRAY_SIZE(gap_cause_names)) };

	reader->is_bad |= gap.end < start;
	if (!reader->is_bad)
		*array_push(&reader->trace->stated_gaps) = (struct stated_gap){ start, cpu, gap };
}

static void take_hotplug(struct statement_reader *reader, bool is_offline)
{
	struct trace *trace = reader->trace;
	int32_t cpu = (int32_t)take_number(reader, 0, LIMIT_CPUS);
	int64_t time = take_number(reader, 0, LIMIT_TIME);
	uintptr_t open = (uintptr_t)map_get(&reader->offline, (uint64_t)cpu);

	if (reader->is_bad)
		return;
	if (is_offline && !open) {
		*array_push(&trace->stated_gaps) =
			(struct stated_gap){ time, cpu, { GAP_OPEN_END, NO_VALUE, GAP_OFFLINE } };
		map_put(&reader->offline, (uint64_t)cpu, (void *)trace->stated_gaps.count);
	} else if (!is_offline && open) {
		struct stated_gap *gap = &trace->stated_gaps.items[open - 1];

		gap->gap.end = MAX(time, gap->start);
		map_remove(&reader->offline, (uint64_t)cpu);
	}
}

static void take_cpus(struct statement_reader *reader)
{
	struct cpu_list cpus;

	reader->is_bad = !parse_cpu_list(take_word(reader), &cpus);
	if (!reader->is_bad)
		trace_state_cpus(reader->trace, &cpus);
}

/* Gives a lasting copy of the rest of the line. */
static char *take_rest(struct statement_reader *reader)
{
	return arena_strdup(&reader->trace->arena, reader->rest ? reader->rest : "");
}

static void take_name(struct statement_reader *reader, struct map *names, uint64_t key)
{
	if (!reader->is_bad)
		map_put(names, key, take_rest(reader));
}

/* Each save of a ring states them anew. If two differ, nothing here tells when the task moved. */
static void take_cgroup(struct statement_reader *reader, struct stated_machine *machine)
{
	uint64_t tid = (uint64_t)take_number(reader, 0, INT32_MAX);
	const char *earlier = map_get(&machine->cgroups, tid);

	if (earlier && reader->rest && !strcmp(earlier, reader->rest))
		return;
	if (earlier)
		reader->rest = NULL;
	take_name(reader, &machine->cgroups, tid);
}

static void take_move(struct statement_reader *reader)
{
	struct cgroup_move move = { .tid = (int32_t)take_number(reader, 0, INT32_MAX) };

	move.time = take_number(reader, 0, LIMIT_TIME);
	move.path = reader->rest && *reader->rest ? take_rest(reader) : NULL;
	if (!reader->is_bad)
		*array_push(&reader->trace->cgroup_moves) = move;
}

static void take_period(struct statement_reader *reader, struct stated_machine *machine)
{
	machine->period_start = take_number(reader, 0, LIMIT_TIME);
	machine->period_end = take_number(reader, machine->period_start, LIMIT_TIME);
	if (reader->is_bad)
		machine->period_end = 0;
}

static void take_holder(struct statement_reader *reader, struct stated_machine *machine)
{
	struct stated_holder holder = { .cpu = (int32_t)take_number(reader, 0, LIMIT_CPUS) };

	holder.tid = (int32_t)take_number(reader, 0, INT32_MAX);
	if (!reader->is_bad)
		*array_push(&machine->holders) = holder;
}

static void take_machine_line(struct statement_reader *reader, const char *kind)
{
	struct stated_machine *machine = &reader->trace->info.stated;

	if (!strcmp(kind, "wall-clock")) {
		machine->wall_clock_offset = take_number(reader, -LIMIT_TIME, LIMIT_TIME);
		machine->has_wall_clock = !reader->is_bad;
	} else if (!strcmp(kind, "boot-id")) {
		machine->boot_id = take_rest(reader);
	} else if (!strcmp(kind, "cgroup")) {
		take_cgroup(reader, machine);
	} else if (!strcmp(kind, "cgroups-late")) {
		machine->cgroups_are_late = true;
	} else if (!strcmp(kind, "period")) {
		take_period(reader, machine);
	} else if (!strcmp(kind, "holder")) {
		take_holder(reader, machine);
	} else if (!strcmp(kind, "move")) {
		take_move(reader);
	} else if (!strcmp(kind, "device")) {
		take_name(reader, &machine->devices, (uint64_t)take_number(reader, 0, UINT32_MAX));
	} else if (!strcmp(kind, "idle-state")) {
		int32_t cpu = (int32_t)take_number(reader, -1, LIMIT_CPUS);

		take_name(reader, &machine->idle_states,
			  idle_state_key(cpu, (uint32_t)take_number(reader, 0, UINT32_MAX)));
	}
}

/* Lines of other kinds come from a later version, and are skipped. */
static void take_line(struct statement_reader *reader)
{
	struct trace *trace = reader->trace;
	struct stated_cover *cover = &trace->info.cover;
	const char *kind = take_word(reader);

	if (!strcmp(kind, "gap"))
		take_gap(reader);
	else if (!strcmp(kind, "offline") || !strcmp(kind, "online"))
		take_hotplug(reader, !strcmp(kind, "offline"));
	else if (!strcmp(kind, "cpus"))
		take_cpus(reader);
	else if (!strcmp(kind, "tid"))
		trace_state_tid(trace, (int32_t)take_number(reader, 0, INT32_MAX));
	else if (!strcmp(kind, "tasks"))
		cover->tasks = take_choice(reader, task_words, ARRAY_SIZE(task_words));
	else if (!strcmp(kind, "event") && reader->rest)
		intern(&trace->stated_events, reader->rest, strlen(reader->rest));
	else
		take_machine_line(reader, kind);
	trace->has_own_cover |= !strcmp(kind, "tasks");
	cover->follows_children |= !strcmp(kind, "children");
	trace->stated_gaps_are_complete |= !strcmp(kind, "gaps-complete");
}

static int compare_gaps(const void *left, const void *right)
{
	const struct stated_gap *a = left, *b = right;

	if (a->start != b->start)
		return a->start < b->start ? -1 : 1;
	return a->cpu - b->cpu;
}

int statement_read(struct trace *trace, struct cursor *text, struct error *err)
{
	struct statement_reader reader = { .trace = trace };
	size_t size = cursor_left(text), number = 0;
	SCOPED(scoped_free)
	char *copy = allocated(strndup(size ? (const char *)cursor_bytes(text, size) : "", size));

	for (char *lines = copy; !reader.is_bad && (reader.rest = strsep(&lines, "\n")); number++)
		take_line(&reader);
	map_free(&reader.offline);
	if (trace->stated_gaps.count)
		qsort(trace->stated_gaps.items, trace->stated_gaps.count, sizeof(struct stated_gap),
		      compare_gaps);
	if (!reader.is_bad)
		return 0;
	trace->stated_gaps_are_complete = false;
	error_format(err, "line %zu of its list of CPUs, tasks and gaps is not understood", number);
	return trace_damage(trace, err);
}
