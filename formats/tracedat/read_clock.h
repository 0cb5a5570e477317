/* Turns a ring buffer's time stamps into the times that a trace.dat's options ask for. */
#pragma once

#include "base/containers/array.h"
#include "base/cursor.h"

struct shift_sample {
	uint64_t time;
	int64_t offset;
	uint64_t scale, fraction_bits;
};

typedef ARRAY(struct shift_sample) shift_samples;

/* Zeroed, it changes nothing. */
struct time_correction {
	ARRAY(shift_samples) shifts; /* by CPU: a guest's clock against its host's */
	bool interpolate;
	uint32_t multiplier, shift; /* cycles to ns */
	int64_t offset;
	int64_t chosen_offset; /* the part of `offset` that comes from --ts-offset */
	bool has_date;	       /* The rest of it makes times count from 1970. */
	bool in_use;
};

/* Takes in a DATE, OFFSET, TSC2NSEC or TIME_SHIFT option. */
int time_correction_read(struct time_correction *correction, uint16_t option, struct cursor *body,
			 struct error *err);
uint64_t time_correction_apply(const struct time_correction *correction, uint32_t cpu,
			       uint64_t time);
void time_correction_free(struct time_correction *correction);

/* Gives the nanoseconds in one tick of the named clock, or 0 if its ticks are not time. */
uint32_t clock_tick_ns(const char *clock, const struct time_correction *correction);
