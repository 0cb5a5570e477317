#include "formats/tracedat/read_clock.h"

#include <stdlib.h>

#include "base/bytes.h"
#include "base/limits.h"
#include "formats/tracedat/layout.h"

static int read_cpu_shifts(shift_samples *samples, struct cursor *cur, struct error *err)
{
	uint32_t count = cursor_u32(cur);
	struct cursor times = cursor_slice(cur, (uint64_t)count * 8);
	struct cursor offsets = cursor_slice(cur, (uint64_t)count * 8);
	struct cursor scales = cursor_slice(cur, (uint64_t)count * 8);

	if (cursor_check(cur, "time shift", err) < 0)
		return -1;
	array_extend_to(samples, count);
	for (uint32_t i = 0; i < count; i++)
		samples->items[i] = (struct shift_sample){ .time = cursor_u64(&times),
							   .offset = (int64_t)cursor_u64(&offsets),
							   .scale = cursor_u64(&scales) };
	return 0;
}

static int read_shifts(struct time_correction *correction, struct cursor *cur, struct error *err)
{
	cursor_u64(cur); /* the host trace's id */
	correction->interpolate = cursor_u32(cur) & 1;

	uint32_t cpus = cursor_u32(cur);

	if (cpus > LIMIT_CPUS)
		return error_limit(err, "time shift: %u CPUs is past the limit of %d", cpus,
				   LIMIT_CPUS);
	array_extend_to(&correction->shifts, cpus);
	for (uint32_t cpu = 0; cpu < cpus; cpu++)
		if (read_cpu_shifts(&correction->shifts.items[cpu], cur, err) < 0)
			return -1;
	/* Later writers append the fraction bits. */
	for (uint32_t cpu = 0; cpu < cpus && cursor_left(cur); cpu++)
		for (size_t i = 0; i < correction->shifts.items[cpu].count; i++)
			correction->shifts.items[cpu].items[i].fraction_bits = cursor_u64(cur) & 63;
	return cursor_check(cur, "time shift", err);
}

int time_correction_read(struct time_correction *correction, uint16_t option, struct cursor *body,
			 struct error *err)
{
	char text[32] = "";
	size_t size = MIN(cursor_left(body), sizeof(text) - 1);

	correction->in_use = true;
	if (option == TRACEDAT_OPTION_TIME_SHIFT)
		return read_shifts(correction, body, err);
	if (option == TRACEDAT_OPTION_TSC2NSEC) {
		correction->multiplier = cursor_u32(body);
		correction->shift = cursor_u32(body) & 63;
		return cursor_check(body, "cycle conversion", err);
	}
	if (size)
		memcpy(text, cursor_bytes(body, size), size);

	/* The date is in microseconds. */
	uint64_t ns =
		(uint64_t)strtoll(text, NULL, 0) * (option == TRACEDAT_OPTION_DATE ? 1000 : 1);

	correction->offset = (int64_t)((uint64_t)correction->offset + ns);
	correction->has_date |= option == TRACEDAT_OPTION_DATE;
	if (option == TRACEDAT_OPTION_OFFSET)
		correction->chosen_offset = (int64_t)((uint64_t)correction->chosen_offset + ns);
	return 0;
}

/* Gives (a * b) >> shift through 128 bits, which 32-bit compilers have no type for. */
static uint64_t multiply_and_shift(uint64_t a, uint64_t b, unsigned shift)
{
	uint64_t low_low = (a & UINT32_MAX) * (b & UINT32_MAX);
	uint64_t middle = (a >> 32) * (b & UINT32_MAX) + (low_low >> 32);
	uint64_t other_middle = (a & UINT32_MAX) * (b >> 32) + (middle & UINT32_MAX);
	uint64_t high = (a >> 32) * (b >> 32) + (middle >> 32) + (other_middle >> 32);

	return shift ? high << (64 - shift) | a * b >> shift : a * b;
}

static uint64_t apply_shift(const shift_samples *samples, bool interpolate, uint64_t time)
{
	if (samples->count < 2)
		return time + (samples->count ? (uint64_t)samples->items[0].offset : 0);

	/* Find the pair of samples around the time, or the nearest pair. */
	size_t low = 0, high = samples->count - 1;

	while (high - low > 1) {
		size_t middle = (low + high) / 2;

		*(samples->items[middle].time <= time ? &low : &high) = middle;
	}

	const struct shift_sample *before = &samples->items[low], *after = &samples->items[high];
	uint64_t offset = (uint64_t)before->offset;

	if (interpolate && after->time > before->time) {
		double drift = (double)(int64_t)((uint64_t)after->offset - offset) *
			       (double)(int64_t)(time - before->time) /
			       (double)(after->time - before->time);

		if (drift > (double)-LIMIT_TIME && drift < (double)LIMIT_TIME)
			offset += (uint64_t)(int64_t)(drift + 0.5);
	}
	return multiply_and_shift(time, before->scale, (unsigned)before->fraction_bits) + offset;
}

uint64_t time_correction_apply(const struct time_correction *correction, uint32_t cpu,
			       uint64_t time)
{
	if (cpu < correction->shifts.count)
		time = apply_shift(&correction->shifts.items[cpu], correction->interpolate, time);
	if (correction->multiplier)
		time = multiply_and_shift(time, correction->multiplier, correction->shift);
	return time + (uint64_t)correction->offset;
}

void time_correction_free(struct time_correction *correction)
{
	for (size_t i = 0; i < correction->shifts.count; i++)
		free(correction->shifts.items[i].items);
	free(correction->shifts.items);
}

uint32_t clock_tick_ns(const char *clock, const struct time_correction *correction)
{
	static const char *const in_ns[] = { "local",	 "global", "perf", "mono",
					     "mono_raw", "boot",   "tai",  "tsc2nsec" };
	const uint32_t user_tick_ns = 10000000;

	/* A multiplier turns cycles into nanoseconds, but it cannot make time of a count. */
	if (!clock || (correction->multiplier && strcmp(clock, "counter") != 0))
		return 1;
	for (size_t i = 0; i < ARRAY_SIZE(in_ns); i++)
		if (!strcmp(clock, in_ns[i]))
			return 1;
	return strcmp(clock, "uptime") ? 0 : user_tick_ns;
}
