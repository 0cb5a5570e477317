/*
 * A Perfetto trace is a list of packets. This writes them in compressed batches, and gathers one
 * CPU's kernel events into a packet, which Perfetto calls a bundle. Perfetto sorts all events by
 * time when it loads them, and keeps the order of the file among those of one CPU and nanosecond.
 *
 * The numbers of the fields are those of Perfetto's protos/perfetto/trace.
 */
#pragma once

#include "base/containers/intern.h"
#include "convert/pftrace/protobuf.h"
#include "output/sink.h"

enum packet_field {
	PACKET_BUNDLE = 1,
	PACKET_PROCESS_TREE = 2,
	PACKET_CLOCK_SNAPSHOT = 6,
	PACKET_TRACK_EVENT = 11,
	PACKET_INTERNED_DATA = 12,
	PACKET_SYSTEM_INFO = 45,
	PACKET_TRACK_DESCRIPTOR = 60,
};

/* The fields of each of these are numbered from 1, in the order given. */
enum ftrace_event {
	FTRACE_CPU_FREQUENCY = 11,  /* state, cpu_id */
	FTRACE_CPU_IDLE = 13,	    /* state, cpu_id */
	FTRACE_BLOCKED_REASON = 18, /* pid, caller, io_wait */
	FTRACE_WAKING = 20,	    /* comm, pid, prio, success, target_cpu */
	FTRACE_SOFTIRQ_ENTRY = 24,  /* vec */
	FTRACE_SOFTIRQ_EXIT = 25,   /* vec */
	FTRACE_IRQ_ENTRY = 36,	    /* irq, name */
	FTRACE_IRQ_EXIT = 37,	    /* irq, ret */
	FTRACE_WORK_END = 57,	    /* work, function */
	FTRACE_WORK_START = 58,	    /* work, function */
	FTRACE_TASK_RENAME = 236,   /* pid, oldcomm, newcomm */
	FTRACE_PROCESS_FREE = 240,  /* comm, pid, prio */
};

/* A bundle holds switches and wakeups as packed arrays, which have these numbers. */
enum compact_array {
	SWITCH_TIMES = 1,
	SWITCH_STATES,
	SWITCH_TIDS,
	SWITCH_PRIOS,
	COMPACT_NAMES, /* not an array, but a repeated string */
	SWITCH_NAMES,
	WAKING_TIMES,
	WAKING_TIDS,
	WAKING_CPUS,
	WAKING_PRIOS,
	WAKING_NAMES,
	WAKING_FLAGS,
	COMPACT_ARRAY_END,
};

struct bundle {
	int64_t cpu;
	size_t count;
	struct buffer events, arrays[COMPACT_ARRAY_END];
	int64_t last_times[COMPACT_ARRAY_END];
	struct intern_set names;
};

/* Set `sink` and `codec`, and leave the rest zero. */
struct packets {
	struct sink *sink;
	struct codec codec;
	struct buffer batch, packed;
	size_t begun[2]; /* of the open packet, and of its payload */
	size_t event_begun[2];
	struct bundle bundle;
	struct intern_set symbols;
	bool has_packets;
};

/* Gives the buffer for the fields of a new packet's @payload. @time may be NO_VALUE. */
struct buffer *packet_begin(struct packets *packets, enum packet_field payload, int64_t time);
void packet_end(struct packets *packets);

/* Gives the buffer for the fields of a new event, which happens in thread @tid. */
struct buffer *ftrace_begin(struct packets *packets, enum ftrace_event event, int64_t cpu,
			    int64_t time, int64_t tid);
void ftrace_end(struct packets *packets);
/* Gives what stands for the function @name in an event's field, or NO_VALUE for NULL. */
int64_t ftrace_symbol(struct packets *packets, const char *name);
/* Tells Perfetto that @cpu has lost events. */
void ftrace_put_loss(struct packets *packets, int64_t cpu);

/* Starts a switch or a wakeup, as @times says. Then put a value in each of its other arrays. */
void compact_begin(struct packets *packets, enum compact_array times, int64_t cpu, int64_t time);
void compact_put(struct packets *packets, enum compact_array array, int64_t value);
void compact_put_name(struct packets *packets, enum compact_array array, const char *name);

/* Ends the bundle, so that its events come before all later ones of the same nanosecond. */
void packets_end_bundle(struct packets *packets);
/* Writes what is held back. A failure shows in the sink. */
void packets_flush(struct packets *packets);
void packets_free(struct packets *packets);
