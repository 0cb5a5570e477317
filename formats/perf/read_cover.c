/*
 * Works out which CPUs and tasks a perf.data recorded. The evidence, strongest first:
 *
 * 1. kwork's own statement, which settles the matter.
 * 2. The id index, which gives the CPU and the thread that each counter was opened for.
 * 3. The CPU map and the thread map, which older versions of perf have without an index.
 * 4. Flags and records that only a counter of one task has, and simpleperf's facts.
 * 5. The command line.
 *
 * A cgroup or a filter narrows a counter that was opened for all tasks, and only the command line
 * tells of those. So "all tasks" is stated only if the whole command line was understood.
 */
#include <stdlib.h>

#include "formats/perf/command_line.h"
#include "formats/perf/read.h"

enum cpu_map_encoding {
	CPU_MAP_LIST,
	CPU_MAP_MASK,
	CPU_MAP_RANGE,
};

static void note_cpu(struct perf_targets *targets, uint64_t cpu)
{
	if (cpu < LIMIT_CPUS)
		cpu_list_add(&targets->cpus, (int)cpu);
	else
		targets->has_any_cpu = true;
}

static void note_thread(struct perf_targets *targets, int32_t tid)
{
	if (tid >= 0)
		map_put(&targets->threads, (uint64_t)tid, targets);
	else
		targets->has_any_thread = true;
}

/* perf adds a dummy event on all CPUs for its side records, whatever it was asked to record. */
static enum perf_witness witness_of(const struct perf_attr *attr)
{
	if (attr->pmu == PERF_TYPE_TRACEPOINT)
		return WITNESS_TRACEPOINTS;
	return attr->pmu == PERF_TYPE_SOFTWARE && attr->config == PERF_COUNT_SW_DUMMY
		       ? WITNESS_DUMMIES
		       : WITNESS_COUNTERS;
}

static int read_id_index(struct perf_file *perf, struct cursor *cur, struct error *err)
{
	for (uint64_t count = cursor_u64(cur); count; count--) {
		const struct perf_attr *attr = map_get(&perf->attr_by_id, cursor_u64(cur));

		cursor_u64(cur); /* the number of its ring buffer */

		uint64_t cpu = cursor_u64(cur), tid = cursor_u64(cur);

		if (cur->failed)
			break;
		if (!attr)
			continue;
		note_cpu(&perf->targets[witness_of(attr)], cpu);
		note_thread(&perf->targets[witness_of(attr)], (int32_t)tid);
	}
	return cursor_check(cur, "id index", err);
}

static int read_thread_map(struct perf_targets *targets, struct cursor *cur, struct error *err)
{
	for (uint64_t count = cursor_u64(cur); count && !cur->failed; count--) {
		int32_t tid = (int32_t)cursor_u64(cur);

		if (cursor_bytes(cur, 16)) /* its name */
			note_thread(targets, tid);
	}
	return cursor_check(cur, "thread map", err);
}

static void read_cpu_mask(struct perf_targets *targets, struct cursor *cur)
{
	uint32_t count = cursor_u16(cur), bits = cursor_u16(cur) == 8 ? 64 : 32;

	cursor_bytes(cur, bits == 64 ? 4 : 0);
	for (uint32_t i = 0; i < count && !cur->failed; i++) {
		uint64_t word = bits == 64 ? cursor_u64(cur) : cursor_u32(cur);

		for (uint32_t bit = 0; bit < bits; bit++)
			if (word >> bit & 1)
				note_cpu(targets, i * bits + bit);
	}
}

static int read_cpu_map(struct perf_targets *targets, struct cursor *cur, struct error *err)
{
	uint16_t encoding = cursor_u16(cur);

	if (encoding == CPU_MAP_LIST) {
		for (uint32_t count = cursor_u16(cur); count && !cur->failed; count--)
			note_cpu(targets, (uint64_t)(int16_t)cursor_u16(cur));
	} else if (encoding == CPU_MAP_MASK) {
		read_cpu_mask(targets, cur);
	} else if (encoding == CPU_MAP_RANGE) {
		targets->has_any_cpu |= cursor_u8(cur) != 0;
		cursor_u8(cur);

		uint32_t first = cursor_u16(cur), last = cursor_u16(cur);

		for (uint32_t cpu = first; cpu <= last; cpu++)
			note_cpu(targets, cpu);
	}
	targets->has_any_cpu |= cur->failed;
	return cursor_check(cur, "CPU map", err);
}

int perf_read_targets(struct perf_file *perf, uint32_t type, struct cursor *body, struct error *err)
{
	if (type == PERF_TOOL_ID_INDEX)
		return read_id_index(perf, body, err);
	if (type == PERF_TOOL_THREAD_MAP)
		return read_thread_map(&perf->targets[WITNESS_MAPS], body, err);
	return read_cpu_map(&perf->targets[WITNESS_MAPS], body, err);
}

static int compare_tids(const void *left, const void *right)
{
	return *(const int32_t *)left - *(const int32_t *)right;
}

static void state_some_tasks(struct perf_file *perf, const struct perf_targets *targets)
{
	struct stated_cover *cover = &perf->trace->info.cover;

	cover->tasks = TASKS_SOME;
	FOR_EACH_ENTRY(thread, &targets->threads)
		*array_push(&cover->tids) = (int32_t)thread->key;
	if (cover->tids.count)
		qsort(cover->tids.items, cover->tids.count, sizeof(int32_t), compare_tids);
	for (size_t i = 0; i < perf->attrs.count; i++)
		cover->follows_children |= (targets->threads.count || !targets->has_any_thread) &&
					   witness_of(perf->attrs.items[i]) != WITNESS_DUMMIES &&
					   perf_attr_has(perf->attrs.items[i], PERF_ATTR_INHERIT);
}

void perf_state_cover(struct perf_file *perf)
{
	const struct perf_targets *targets = perf->targets;
	struct perf_request request = perf_request_read(
		perf->arguments.items, perf->arguments.count, perf->trace->info.recorder_version);
	struct trace *trace = perf->trace;
	bool is_per_task = perf->is_per_task;
	struct cpu_list asked;

	if (trace->has_own_cover)
		return;
	while (targets < &perf->targets[WITNESS_MAPS] && !targets->has_any_thread &&
	       !targets->threads.count)
		targets++;
	for (size_t i = 0; i < perf->attrs.count; i++)
		is_per_task |= perf_attr_has(perf->attrs.items[i], PERF_ATTR_ENABLE_ON_EXEC);

	const struct cpu_list *cpus = &targets->cpus;

	if (targets->has_any_cpu || !cpu_list_has(cpus, cpus->highest))
		cpus = request.cpus && parse_cpu_list(request.cpus, &asked) ? &asked : NULL;
	if (cpus)
		trace_state_cpus(trace, cpus);
	if (targets->threads.count || request.wants_some ||
	    (is_per_task && !targets->has_any_thread))
		state_some_tasks(perf, targets);
	else if ((targets->has_any_thread || request.wants_all) && !request.is_doubtful)
		trace->info.cover.tasks = TASKS_ALL;
}
