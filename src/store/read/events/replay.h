/* Gives a database's events for printing, in the order of the trace and in flat memory. */
#pragma once

#include "store/read/database.h"

/*
 * Its pointers are valid until the next event is read, and for a tracepoint as long as the replay.
 * Integers are NO_VALUE if unknown.
 */
struct replayed_event {
	int64_t time, cpu, tid, pid;
	const char *comm; /* the task's name at the time, or NULL */
	const char *name;
	bool is_tracepoint;
	int64_t period;	      /* For a counter, this is what the sample adds to it. */
	int64_t place, stack; /* rows in stacks */
};

struct replayed_frame {
	uint64_t address;
	const char *symbol; /* It may be NULL. */
	int64_t offset;
	const char *module; /* It may be NULL. */
	bool in_user;
};

struct replay;

/* Adds what a replay reads, but for the ev_ tables. */
void replay_add_needs(struct needs *needs);
/*
 * Replays the selected events of the types whose ids the table @chosen holds. Each counter that a
 * sample reads is an event of its own, unless it has not moved. NULL after a failure.
 */
struct replay *replay_open(struct database *database, const char *chosen, struct error *err);
/* Gives 1 with the next event, 0 at the end, or -1. */
int replay_next(struct replay *replay, struct replayed_event *event, struct error *err);
/* Gives the latest event's fields as the kernel would print them, or NULL for a counter. */
struct buffer *replay_fields(struct replay *replay);
/* Gives 1 with that frame, which is valid until the next call; 0 if there is none; or -1. */
int replay_frame(struct replay *replay, int64_t stack, int64_t depth, struct replayed_frame *frame,
		 struct error *err);
/* Accepts NULL. */
void replay_close(struct replay *replay);
