/*
 * What the model finds. Each struct is a row of the table of the same name in
 * queries/schema/tables.sql, which documents the members: integers first, then any text.
 * NO_VALUE and NULL mean unknown.
 */
#pragma once

#include "catalog/catalog.h"

enum fact_kind {
	FACT_RUN,
	FACT_TIMELINE,
	FACT_HCALL,
	FACT_SWITCH,
	FACT_WAIT,
	FACT_ABSENCE,
	FACT_MIGRATION,
	FACT_THROTTLE_SIGN,
	FACT_CHARGE,
	FACT_SAMPLE,
	FACT_COUNTER,
	FACT_SPAN,
	FACT_BOOST,
	FACT_KINDS,
};

/* A span whose result lies from minus this to -1 has failed, with that errno. */
#define MAX_ERRNO 4095

enum missing_end {
	MISSING_NOTHING,
	MISSING_START,
	MISSING_END,
};

struct run_fact {
	int64_t time, duration, cpu, source, task, missing;
	int64_t self, handled, delay, last_delay, raiser, level, stack;
};

struct timeline_fact {
	int64_t time, duration, cpu, source, task, level, prio;
};

struct hcall_fact {
	int64_t time, duration, cpu, source, task, missing, retval;
};

struct span_fact {
	int64_t time, duration, cpu, source, task, missing, self, delay, stack, result, holder;
	int64_t repeated;
};

struct switch_fact {
	int64_t time, cpu, prev_alias, run, wait, delay;
	int64_t prev_task, prev_tid, prev_prio, next_alias, next_task, next_tid, next_prio;
	int64_t voluntary, migrated, waker_source, waker_task, stack;
	const char *prev_state;
};

struct wait_fact {
	int64_t time, duration, cpu, task, prio, preempted;
	int64_t waker_source, waker_task, waker_cpu, timer_lead;
};

enum absence_state {
	ABSENCE_RUNNABLE,
	ABSENCE_SLEEPING,
	ABSENCE_BLOCKED,
	ABSENCE_STOPPED,
	ABSENCE_NEW, /* from the fork to the first wakeup */
	/* The view task_states shows the rest as unknown. */
	ABSENCE_ASLEEP,	 /* the trace does not say in which state it left */
	ABSENCE_UNWOKEN, /* it left to sleep, and the trace does not say until when */
	ABSENCE_UNKNOWN,
	ABSENCE_UNWOKEN_BLOCKED, /* as ABSENCE_UNWOKEN, but it left as D */
};

struct absence_fact {
	int64_t time, duration, cpu, task, state;
	int64_t source, waker, cause_task, lead, syscall, stack, waker_stack;
	const char *device;
};

struct migration_fact {
	int64_t time, task, from_cpu, to_cpu, at_wakeup;
};

struct throttle_sign_fact {
	int64_t time, duration, cpu, task, source, sign;
};

struct charge_fact {
	int64_t time, cpu, task, runtime;
};

struct boost_fact {
	int64_t time, duration, task, prio, own_prio;
};

struct sample_fact {
	int64_t time, cpu, task, event, seq, place, stack, first_count, last_count;
	const char *comm;
};

struct counter_fact {
	int64_t time, cpu, task, event, seq, value, estimate, enabled, running, place;
};

/* Where the facts of one kind go. `take` is NULL if nobody wants them. */
struct fact_sink {
	void (*take)(void *context, const void *fact);
	void *context;
};
