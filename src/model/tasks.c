/*
 * A task is one thread's life. Events name it by its tid, which leads to the latest task that had
 * it. A task comes into being when an event first names it, and a birth replaces the task of that
 * tid if that one has run or exited.
 *
 *   time    100        200               300       400
 *   event   fork 7     rename 7 to gcc   exit 7    fork 7
 *   tasks   first 7    the same task     it ends   second 7
 *
 * Each CPU has an idle task of its own, and a stranger, which stands in while nobody knows who
 * runs.
 */
#include <stdio.h>

#include "model/model.h"

#define CLONE_THREAD_FLAG 0x10000
/* With clocks a little apart, a child may be seen on another CPU before its fork. */
#define LONGEST_HEAD_START 1000000

enum {
	TID,
	COMM,
	CLONE_FLAGS,
	OLD_TID
};

void *tasks_alloc(struct model *model, size_t size)
{
	return paged_arena_alloc(&model->tasks.arena, size);
}

static void give_tid(struct task_set *tasks, int64_t tid, struct task *task)
{
	tid_table_set(&tasks->by_tid, &tasks->arena, tid, task);
}

static struct task *new_task(struct model *model, int32_t tid)
{
	struct task_set *tasks = &model->tasks;
	struct task *task = tasks_alloc(model, sizeof(*task));

	task->tid = tid;
	task->pid = -1;
	task->id = task->prio = task->last_cpu = task->slice.start = task->switched_out = NO_VALUE;
	task->own_prio = task->wait.time = task->fork_time = task->exit_time = NO_VALUE;
	task->accounted = NO_VALUE;
	cover_place_task(model->cover, task);
	if (tid < 0)
		return task;
	*(tasks->last ? &tasks->last->next : &tasks->first) = task;
	tasks->last = task;
	if (tid)
		give_tid(tasks, tid, task);
	task->id = ++tasks->count;
	return task;
}

static void set_name(struct model *model, struct task *task, const char *comm, size_t size)
{
	if (task->comm && task->comm_size == size && !memcmp(task->comm, comm, size))
		return;
	task->comm = model_string(model, comm, size);
	task->comm_size = size;
	memset(task->comm_field, 0, sizeof(task->comm_field));
	task->alias = 0;
}

int64_t tasks_alias(struct model *model, struct task *task)
{
	if (likely(task->alias))
		return task->alias;
	if (task->id == NO_VALUE)
		return NO_VALUE;

	struct task_set *tasks = &model->tasks;
	struct alias *alias = tasks_alloc(model, sizeof(*alias));

	*alias = (struct alias){ .task = task, .comm = task->comm };
	*(tasks->last_alias ? &tasks->last_alias->next : &tasks->first_alias) = alias;
	tasks->last_alias = alias;
	return task->alias = ++tasks->alias_count;
}

void tasks_add_for_cpu(struct model *model, struct cpu_state *cpu)
{
	char name[32] = "swapper";

	cpu->stranger = new_task(model, -1);
	cpu->idle = new_task(model, 0);
	if (cpu->number >= 0)
		snprintf(name, sizeof(name), "swapper/%d", cpu->number);
	set_name(model, cpu->idle, name, strlen(name));
	cpu->idle->pid = 0;
	cpu->idle->signs = SIGN_LOST_DEPARTURE;
	cpu->switched_out = cpu->stranger;
}

struct task *tasks_find_or_add(struct model *model, struct cpu_state *cpu, int64_t tid)
{
	if (!tid)
		return cpu->idle;
	if (unlikely(tid < 0 || tid > INT32_MAX))
		return cpu->stranger;

	struct task *task = tasks_latest(&model->tasks, tid);

	return likely(task) ? task : new_task(model, (int32_t)tid);
}

struct task *tasks_succeed(struct model *model, const struct task *dead)
{
	struct task *task = new_task(model, dead->tid);

	task->accounted = model->now;
	return task;
}

void tasks_name_anew(struct model *model, struct task *task, const struct field *comm,
		     const struct event *event)
{
	size_t size;
	const char *text = field_bytes(comm, event, &size);

	if (text && size && task->tid > 0)
		set_name(model, task, text, size);
	if (text && is_kernel_comm(comm, event))
		memcpy(task->comm_field, text, sizeof(task->comm_field));
}

/* Up to three events report one birth, all before the child first runs. */
static struct task *born(struct model *model, struct task *parent, int64_t tid, int64_t time)
{
	if (tid <= 0 || tid > INT32_MAX)
		return NULL;

	struct task *child = tasks_latest(&model->tasks, tid);
	bool has_head_start = child && child->on_cpu && child->switched_out == NO_VALUE && time &&
			      child->slice.start >= time - LONGEST_HEAD_START;

	if (!child || child->exit_time != NO_VALUE ||
	    (!has_head_start && (child->has_run || (time && child->fork_time == NO_VALUE))))
		child = new_task(model, (int32_t)tid);
	if (time && child->fork_time == NO_VALUE)
		child->fork_time = time;
	if (parent && parent != child && parent->tid > 0) {
		child->parent = parent;
		if (!child->comm && parent->comm)
			set_name(model, child, parent->comm, parent->comm_size);
	}
	return child;
}

static void on_birth(struct model *model, const struct binding *binding, struct cpu_state *cpu,
		     const struct event *event)
{
	struct task *child = born(model, tasks_of_event(model, cpu, event),
				  field_integer(binding->fields[TID], event), event->time);
	int64_t flags = field_integer(binding->fields[CLONE_FLAGS], event);

	if (!child)
		return;
	tasks_name(model, child, binding->fields[COMM], event);
	if (flags != NO_VALUE && flags & CLONE_THREAD_FLAG)
		child->is_thread = true;
	else if (flags != NO_VALUE)
		child->pid = child->tid;
}

static struct task *subject(struct model *model, const struct binding *binding,
			    struct cpu_state *cpu, const struct event *event)
{
	struct task *own = tasks_of_event(model, cpu, event);
	int64_t tid = field_integer(binding->fields[TID], event);
	struct task *task = tid == NO_VALUE ? own : tasks_find(model, cpu, tid);

	tasks_name(model, task, binding->fields[COMM], event);
	return task;
}

static void on_rename(struct model *model, const struct binding *binding, struct cpu_state *cpu,
		      const struct event *event)
{
	subject(model, binding, cpu, event);
}

static void on_exec(struct model *model, const struct binding *binding, struct cpu_state *cpu,
		    const struct event *event)
{
	int64_t tid = field_integer(binding->fields[TID], event);
	int64_t old_tid = field_integer(binding->fields[OLD_TID], event);
	/* A thread that calls exec takes over the tid of its process's leader. */
	struct task *thread = old_tid != tid && tid > 0 && tid <= INT32_MAX
				      ? tasks_latest(&model->tasks, old_tid)
				      : NULL;

	if (thread) {
		give_tid(&model->tasks, old_tid, NULL);
		thread->tid = (int32_t)tid;
		cover_place_task(model->cover, thread);
		give_tid(&model->tasks, tid, thread);
	}

	struct task *task = subject(model, binding, cpu, event);

	task->pid = task->tid;
}

static void on_exit_event(struct model *model, const struct binding *binding, struct cpu_state *cpu,
			  const struct event *event)
{
	subject(model, binding, cpu, event)->exit_time = event->time;
}

const struct tracked_event tasks_events[] = {
	{ "sched:sched_process_fork",
	  on_birth,
	  { [TID] = "child_pid" },
	  .texts[COMM] = "child_comm" },
	{ "task:task_newtask",
	  on_birth,
	  { [TID] = "pid", [CLONE_FLAGS] = "clone_flags" },
	  .texts[COMM] = "comm" },
	{ "task:task_rename", on_rename, { [TID] = "pid" }, .texts[COMM] = "newcomm" },
	{ "sched:sched_process_exec", on_exec,
	  .integers = { [TID] = "pid", [OLD_TID] = "old_pid" } },
	{ "sched:sched_process_exit", on_exit_event, { [TID] = "pid" }, .texts[COMM] = "comm" },
	{ 0 },
};

void tasks_take_record(struct model *model, const struct event *event)
{
	if (event->tid <= 0 || event->kind == EVENT_MMAP)
		return;

	struct task *task = tasks_latest(&model->tasks, event->tid);

	if (event->kind == EVENT_FORK)
		task = born(model, tasks_latest(&model->tasks, event->parent_tid), event->tid,
			    event->time);
	else if (!task)
		task = new_task(model, event->tid);
	if (event->pid > 0)
		task->pid = event->pid;
	if (event->kind == EVENT_COMM && event->comm)
		set_name(model, task, event->comm, strlen(event->comm));
	if (event->kind == EVENT_EXIT && task->exit_time == NO_VALUE)
		task->exit_time = event->time;
}

void tasks_finish(struct model *model)
{
	FOR_EACH_TASK(task, &model->tasks) {
		/* The saved list dates from the end, so it describes a tid's latest task. */
		const struct saved_task *saved =
			tasks_latest(&model->tasks, task->tid) == task
				? map_get(&model->trace->saved_tasks, (uint64_t)task->tid)
				: NULL;

		if (saved && saved->comm && !task->comm)
			set_name(model, task, saved->comm, strlen(saved->comm));
		if (saved && saved->pid > 0 && task->pid < 0)
			task->pid = saved->pid;
		if (task->is_thread && task->parent && task->pid < 0)
			task->pid = task->parent->pid;
	}
}

void tasks_free(struct task_set *tasks)
{
	tid_table_free(&tasks->by_tid);
	paged_arena_free(&tasks->arena);
}
