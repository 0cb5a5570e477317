/* The maps, and how a program reads its event and adds to the sums. */
#pragma once

#include <stdbool.h>

#include "record/bpf/shared.h"

/* libbpf's header wants these from <linux/bpf.h>, whose own includes differ by architecture. */
/* NOLINTBEGIN(bugprone-reserved-identifier) */
typedef uint8_t __u8;
typedef uint16_t __u16, __be16;
typedef int32_t __s32;
typedef uint32_t __u32, __be32, __wsum;
typedef int64_t __s64;
typedef uint64_t __u64;
/* NOLINTEND(bugprone-reserved-identifier) */

#include <bpf/bpf_helpers.h>

enum {
	MAP_HASH = 1,
	MAP_ARRAY = 2,
	MAP_PERF_EVENTS = 4,
	MAP_LRU_HASH = 9,
	MAP_MMAPABLE = 1 << 10,
	UPDATE_ANY = 0,
	UPDATE_IF_ABSENT = 1,
};

#define INLINE static inline __attribute__((always_inline))
#define ONCE(lvalue) (*(volatile __typeof__(lvalue) *)&(lvalue))

/*
 * The recorder sets the number of entries. Keys and values have only sizes, since types would need
 * a kernel that understands BTF.
 */
#define MAP(name, map_type, key_bytes, value_bytes)                                                \
	struct {                                                                                   \
		__uint(type, map_type);                                                            \
		__uint(map_flags, (map_type) == MAP_ARRAY ? MAP_MMAPABLE : 0);                     \
		__uint(max_entries, 1);                                                            \
		__uint(key_size, key_bytes);                                                       \
		__uint(value_size, value_bytes);                                                   \
	} name SEC(".maps") /* NOLINT(bugprone-macro-parentheses) */

MAP(kwork_control, MAP_ARRAY, 4, sizeof(struct control));
MAP(kwork_cpus, MAP_ARRAY, 4, sizeof(struct cpu_probes));
MAP(kwork_marks, MAP_ARRAY, 4, sizeof(struct task_marks));
MAP(kwork_rows, MAP_HASH, sizeof(struct row_key), sizeof(struct row_sums));
MAP(kwork_names, MAP_HASH, 8, sizeof(union handler_name));
MAP(kwork_parked, MAP_HASH, 4, sizeof(struct task_runs));
MAP(kwork_queued, MAP_HASH, 8, 8);
MAP(kwork_waits, MAP_ARRAY, 4, sizeof(struct wait_slot));
MAP(kwork_spilled, MAP_HASH, 4, sizeof(struct open_wait));
/* Most hrtimers are cancelled and never expire, so theirs must age out. */
MAP(kwork_expiries, MAP_LRU_HASH, 8, 8);
/* This wakes the recorder. A BPF ring buffer's lock can sleep on older PREEMPT_RT kernels. */
MAP(kwork_bell, MAP_PERF_EVENTS, 4, 4);

const volatile struct hook hook = { 0 };

struct hit {
	void *event;
	struct control *control;
	struct cpu_probes *cpu;
	uint64_t now;
	uint64_t unclaimed; /* `now`, less all that runs have claimed on this CPU */
	uint64_t switches;  /* the CPU's count when the program began */
	uint32_t cpu_number;
	uint32_t interval;
};

INLINE bool was_preempted(const struct hit *hit)
{
	return hook.role != ROLE_SWITCH && ONCE(hit->cpu->switches) != hit->switches;
}

INLINE uint64_t read_integer(const void *address, uint32_t size)
{
	uint64_t wide = 0;
	uint32_t narrow = 0;

	if (size == sizeof(wide))
		bpf_probe_read_kernel(&wide, sizeof(wide), address);
	else
		bpf_probe_read_kernel(&narrow, sizeof(narrow), address);
	return wide | narrow;
}

/* The verifier takes only constant offsets into the event, which a compiler may not keep. */
#define ARGUMENT(hit, index)                                                                       \
	({                                                                                         \
		uint64_t argument;                                                                 \
		__asm__ volatile("%0 = *(u64 *)(%1 + %2)"                                          \
				 : "=r"(argument)                                                  \
				 : "r"((hit)->event), "i"((index)*8));                             \
		argument;                                                                          \
	})

INLINE uint64_t read_spot(const struct hit *hit, const volatile struct spot *spot)
{
	uint8_t kind = spot->kind;

	if (kind == SPOT_NONE)
		return 0;
	if (kind == SPOT_ARGUMENT_1)
		return ARGUMENT(hit, 0);
	if (kind == SPOT_ARGUMENT_2)
		return ARGUMENT(hit, 1);
	if (kind == SPOT_MEMBER)
		return read_integer((const char *)ARGUMENT(hit, 0) + spot->offset, spot->size);
	return read_integer((const char *)hit->event + spot->offset, spot->size);
}

INLINE void read_string(const struct hit *hit, const volatile struct spot *spot, void *text,
			uint32_t size)
{
	const char *event = hit->event;

	if (spot->kind == SPOT_FIELD)
		bpf_probe_read_kernel_str(text, size, event + spot->offset);
	else if (spot->kind == SPOT_DATA_LOC)
		bpf_probe_read_kernel_str(text, size, event + (read_spot(hit, spot) & 0xffff));
	else
		bpf_probe_read_kernel_str(text, size, (const char *)read_spot(hit, spot));
}

INLINE void put(const struct hit *hit, void *map, const void *key, const void *value)
{
	if (bpf_map_update_elem(map, key, value, UPDATE_ANY))
		hit->cpu->overflows++;
}

/* Removes a time from @map and gives it, or 0. */
INLINE uint64_t take(void *map, const void *key)
{
	const uint64_t *found = bpf_map_lookup_elem(map, key);
	uint64_t time = found ? *found : 0;

	if (found)
		bpf_map_delete_elem(map, key);
	return time;
}

/* Gives NULL beyond the highest tid. */
INLINE uint8_t *find_mark(uint32_t tid)
{
	uint32_t group = tid / sizeof(struct task_marks);
	struct task_marks *marks = bpf_map_lookup_elem(&kwork_marks, &group);

	return marks ? &marks->of[tid % sizeof(struct task_marks)] : NULL;
}

INLINE uint8_t life_of(uint32_t tid)
{
	const uint8_t *mark = find_mark(tid);

	return mark ? *mark & MARK_LIFE : 0;
}

/* Finds or adds a row. It has one writer and one level, so no other program is writing to it. */
INLINE struct row_sums *find_row(const struct hit *hit, const struct row_key *key)
{
	if (!hook.sums)
		return NULL;

	struct row_sums *row = bpf_map_lookup_elem(&kwork_rows, key);

	if (row)
		return row;
	bpf_map_update_elem(&kwork_rows, key, &hit->control->blank, UPDATE_IF_ABSENT);
	row = bpf_map_lookup_elem(&kwork_rows, key);
	if (!row)
		hit->cpu->overflows++;
	return row;
}

/*
 * Gives the number of bits in @ns, which is its bucket. BPF has no instruction for that, and with
 * branches the verifier would follow 64 paths.
 */
INLINE uint64_t bucket_of(uint64_t ns)
{
	uint64_t bits = 0;

#pragma unroll
	for (uint64_t half = 32; half; half /= 2) {
		uint64_t negated = -(ns >> half);

		/* This keeps the compiler from making a branch of the sign after all. */
		__asm__("" : "+r"(negated));

		uint64_t shift = (uint64_t)((int64_t)negated >> 63) & half;

		ns >>= shift;
		bits += shift;
	}
	return bits + ns;
}

/* Gives the `is_long` of the row for a span from @start until now. */
INLINE bool is_long_span(const struct hit *hit, uint64_t start)
{
	return (hit->now - start) >> (ROW_BUCKETS - 1);
}

/* Adds the span from @start until now. The blank row has the highest `min` and `first`. */
INLINE void add_span(const struct hit *hit, struct row_sums *row, uint64_t start)
{
	struct spans *spans = &row->spans;
	uint64_t ns = hit->now - start;

	if (hook.keeps_histograms)
		row->buckets[bucket_of(ns) % ROW_BUCKETS]++;
	if (ns > spans->max || !spans->count) {
		spans->max = ns;
		spans->max_start = start;
	}
	if (ns < spans->min)
		spans->min = ns;
	if (start < spans->first)
		spans->first = start;
	spans->last = hit->now;
	spans->total += ns;
	spans->count++;
}

INLINE void add_span_from(const struct hit *hit, struct row_key *key, uint8_t origins,
			  uint64_t start)
{
	key->origins = origins;
	key->is_long = is_long_span(hit, start);

	struct row_sums *row = find_row(hit, key);

	if (row)
		add_span(hit, row, start);
}

/* Adds a delay or a wait that ends now, from each of its two starts. See enum row_origin. */
INLINE void add_from_both(const struct hit *hit, struct row_key *key, uint64_t first, uint64_t last)
{
	add_span_from(hit, key, first == last ? FROM_FIRST | FROM_LAST : FROM_FIRST, first);
	if (first != last)
		add_span_from(hit, key, FROM_LAST, last);
}

INLINE bool matches(const volatile struct limit *limit, const struct row_key *source,
		    const uint64_t *task_name)
{
	if (!(limit->tables >> source->table & 1))
		return false;
	if (limit->match == MATCH_NUMBER)
		return limit->value == source->number;
	if (limit->match == MATCH_WHAT)
		return limit->value == source->what;
	if (limit->match == MATCH_TASK_NAME && task_name)
		return limit->task_name[0] == task_name[0] && limit->task_name[1] == task_name[1];
	return true;
}

/* Keeps this CPU's first breach, and wakes the recorder. @task_name may be NULL. */
INLINE void check_limits(const struct hit *hit, const struct row_key *source, uint64_t start,
			 const uint64_t *task_name)
{
	struct breach *breach = &hit->cpu->breach;

	if (!hook.limit_count || breach->end || start < hit->control->resumed)
		return;
	for (uint32_t i = 0; i < MOST_TRIGGERS && i < hook.limit_count; i++) {
		const volatile struct limit *limit = &hook.limits[i];
		uint64_t trigger = limit->trigger;

		if (hit->now - start <= limit->ns || !matches(limit, source, task_name))
			continue;
		breach->end = hit->now;
		breach->start = start;
		breach->source = *source;
		breach->trigger = trigger;
		if (task_name)
			__builtin_memcpy(breach->task_name, task_name, TASK_NAME_SIZE);
		bpf_perf_event_output(hit->event, &kwork_bell, hit->cpu_number, &trigger,
				      sizeof(trigger));
		return;
	}
}
