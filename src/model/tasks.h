/* Tasks. One keeps its identity through renames, and a reused tid is a new one. */
#pragma once

#include "event/event_type.h"
#include "model/facts.h"
#include "model/tid_table.h"

struct cpu_state;
struct model;

/* How a task's stay on a CPU began. switch_facts describes the members, and any may be NO_VALUE. */
struct slice {
	int64_t start, wait, delay, migrated, waker_source, waker_task;
};

struct task {
	int64_t id;	  /* NO_VALUE for a CPU's stranger */
	int32_t tid, pid; /* -1 if unknown */
	const char *comm; /* the latest, or NULL */
	size_t comm_size;
	char comm_field[16];	 /* the bytes that it was last read from; zeros name nothing */
	const char *stored_comm; /* the latest that the store has put in task_names */
	int64_t alias;		 /* of that name; 0 until one is asked for */
	int64_t prio;		 /* the kernel's, with any inheritance */

	int64_t own_prio;   /* without inheritance, while it is boosted; otherwise NO_VALUE */
	int64_t boosted_at; /* when it inherited `prio` */

	/* Its place in the cover. */
	bool unrecorded;	  /* its switches may be missing; a CPU's stranger is always so */
	bool roams;		  /* it also runs on CPUs that were not recorded */
	bool returns_unseen;	  /* it roams, and the trace may not show it coming back */
	uint8_t signs;		  /* bits of enum task_sign */
	uint32_t lost_departures; /* how often it got SIGN_LOST_DEPARTURE */

	/* The timeline. */
	struct run *top;	  /* the innermost run that it is inside */
	struct cpu_state *holder; /* the CPU whose `current` it is, or NULL */
	int64_t left_source;	  /* of the run that it left last in this slice, or 0 */

	struct slice slice; /* its latest */
	int64_t switched_out, last_cpu;
	bool on_cpu, has_run, was_woken, dead;

	/* Its wait for a CPU. */
	struct wait_fact wait; /* `time` is NO_VALUE if it is not waiting */
	bool woken_early;      /* `wait` is from a wakeup that came before the switch-out */
	bool wait_placed;      /* the kernel has chosen its CPU */
	bool wait_hidden;      /* part of the wait lies outside the cover */
	int64_t queue_cpu;     /* the CPU that it was last seen to wait for, or NO_VALUE */
	int64_t queued_at;     /* when that was */
	size_t earlier_gaps;   /* from gaps_so_far(), when `wait` began */

	/* Its absences. */
	int64_t accounted;	 /* its life before this has rows; NO_VALUE before the first */
	int64_t woken_at;	 /* by the latest wakeup that ended a sleep, or 0 */
	struct absence *absence; /* NULL until it is needed */

	struct caller *caller; /* what is known of its syscalls; NULL before the first */

	struct task *next; /* the one with the next id */
	struct task *parent;
	bool is_thread;		 /* of its parent's process */
	bool was_born_elsewhere; /* than in its parent's cgroup */
	int64_t fork_time, exit_time;
};

/* A task under one of its names. Its id is its place in the list, from 1. */
struct alias {
	const struct task *task;
	const char *comm; /* NULL if it was not known yet */
	struct alias *next;
};

/* Any event may still name a task that has ended, so all are kept, but only the recent in memory.
 */
struct task_set {
	struct task *first, *last;
	struct alias *first_alias, *last_alias;
	int64_t count, alias_count;
	struct tid_table by_tid;  /* the latest task of each */
	struct paged_arena arena; /* for all that there is one of for each task */
};

/* A walk over all tasks or aliases calls this at each step, so that it too keeps few in memory. */
static inline void tasks_pass(const struct task_set *tasks, int64_t id)
{
	if (id % 8192 == 0)
		paged_arena_trim(&tasks->arena);
}

/* NOLINTBEGIN(bugprone-macro-parentheses): `each` is the name of a new variable. */
#define FOR_EACH_TASK(each, tasks)                                                                 \
	for (struct task *each = (tasks)->first; each;                                             \
	     tasks_pass(tasks, each->id), each = each->next)
/* NOLINTEND(bugprone-macro-parentheses) */

/* Gives the latest task that had @tid, or NULL. */
static inline struct task *tasks_latest(const struct task_set *tasks, int64_t tid)
{
	return tid_table_get(&tasks->by_tid, tid);
}

/* Gives zeroed memory for what is kept of one task. It lasts as long as the model. */
void *tasks_alloc(struct model *model, size_t size);
/* Gives @cpu its idle task and its stranger. */
void tasks_add_for_cpu(struct model *model, struct cpu_state *cpu);
/* These do the rare part of tasks_find(), tasks_find_living() and tasks_name(). */
struct task *tasks_find_or_add(struct model *model, struct cpu_state *cpu, int64_t tid);
struct task *tasks_succeed(struct model *model, const struct task *dead);
void tasks_name_anew(struct model *model, struct task *task, const struct field *comm,
		     const struct event *event);

/* Whether @comm is an array of the size that the kernel has for names. */
static inline bool is_kernel_comm(const struct field *comm, const struct event *event)
{
	return field_is_present(comm, event) && comm->place == FIELD_FIXED &&
	       comm->size == sizeof(((struct task *)NULL)->comm_field);
}

/* Takes the name from a text field, if the event has it. */
static inline void tasks_name(struct model *model, struct task *task, const struct field *comm,
			      const struct event *event)
{
	if (unlikely(!is_kernel_comm(comm, event) ||
		     memcmp(event->payload + comm->offset, task->comm_field,
			    sizeof(task->comm_field)) != 0))
		tasks_name_anew(model, task, comm, event);
}

/* Whether the name of @task, which may be NULL, starts with @prefix. */
static inline bool task_is_called(const struct task *task, const char *prefix)
{
	return task && task->comm && !strncmp(task->comm, prefix, strlen(prefix));
}

/* Gives the id of the task's alias under its present name, or NO_VALUE for a stranger. */
int64_t tasks_alias(struct model *model, struct task *task);

/* Takes EVENT_COMM, EVENT_FORK and EVENT_EXIT, and ignores other kinds. */
void tasks_take_record(struct model *model, const struct event *event);
void tasks_finish(struct model *model);
void tasks_free(struct task_set *tasks);
