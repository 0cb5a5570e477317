/*
 * A task starts in the cgroup that the recording states for it, or in its parent's. A move takes
 * it elsewhere. cgroup_attach_task names only a process's leader, and all its threads go along.
 *
 *   time    0                100             200                300
 *   event   7 is stated /a   7 forks 8       7 is moved to /b   7 forks 9
 *   7       /a                               /b
 *   8                        /a              /b if it is a thread of 7
 *   9                                                           /b
 *
 * A ring states the cgroups at its end. That tells nothing of the time before a task's last move.
 *
 * Which threads a process has may be known only at the end of the trace, so the events only add
 * to a list of moves, and everything is worked out afterwards.
 */
#include <stdlib.h>

#include "model/model.h"

/* The child starts in a cgroup that no event names. */
#define CLONE_INTO_CGROUP_FLAG (INT64_C(1) << 33)

enum {
	TID,
	HIERARCHY,
	CLONE_FLAGS,
	PATH
};

/* The moves of one tid, in time order. */
struct move_link {
	const struct cgroup_move *move;
	struct move_link *next;
};

struct settler {
	struct model *model;
	struct map moves_by_tid;
	size_t *first_memberships; /* by task id */
};

/* Only the unified hierarchy is followed, whose number is 0. */
static void on_attach(struct model *model, const struct binding *binding, struct cpu_state *cpu,
		      const struct event *event)
{
	int64_t tid = field_integer(binding->fields[TID], event);
	size_t size;
	const char *path = field_bytes(binding->fields[PATH], event, &size);

	tasks_of_event(model, cpu, event);
	if (path && tid > 0 && tid <= INT32_MAX &&
	    field_integer(binding->fields[HIERARCHY], event) <= 0)
		*array_push(&model->cgroups.moves) =
			(struct cgroup_move){ event->time, (int32_t)tid, .takes_threads = true,
					      model_string(model, path, size) };
}

static void on_birth(struct model *model, const struct binding *binding, struct cpu_state *cpu,
		     const struct event *event)
{
	int64_t tid = field_integer(binding->fields[TID], event);
	int64_t flags = field_integer(binding->fields[CLONE_FLAGS], event);

	if (flags != NO_VALUE && flags & CLONE_INTO_CGROUP_FLAG)
		tasks_find(model, cpu, tid)->was_born_elsewhere = true;
}

const struct tracked_event cgroups_events[] = {
	{ "cgroup:cgroup_attach_task",
	  on_attach,
	  { [TID] = "pid", [HIERARCHY] = "dst_root" },
	  .texts[PATH] = "dst_path" },
	{ "task:task_newtask", on_birth,
	  .integers = { [TID] = "pid", [CLONE_FLAGS] = "clone_flags" } },
	{ 0 },
};

static int compare_moves(const void *left, const void *right)
{
	const struct cgroup_move *a = left, *b = right;

	return (a->time > b->time) - (a->time < b->time);
}

static void index_moves(struct settler *settler)
{
	struct cgroup_set *cgroups = &settler->model->cgroups;
	const struct trace *trace = settler->model->trace;

	for (size_t i = 0; i < trace->cgroup_moves.count; i++)
		*array_push(&cgroups->moves) = trace->cgroup_moves.items[i];
	if (cgroups->moves.count)
		qsort(cgroups->moves.items, cgroups->moves.count, sizeof(struct cgroup_move),
		      compare_moves);
	for (size_t i = cgroups->moves.count; i--;) {
		struct move_link *link = model_alloc(settler->model, sizeof(*link));

		link->move = &cgroups->moves.items[i];
		link->next = map_get(&settler->moves_by_tid, (uint64_t)link->move->tid);
		map_put(&settler->moves_by_tid, (uint64_t)link->move->tid, link);
	}
}

static const char *stated_cgroup(const struct model *model, const struct task *task)
{
	const char *path = map_get(&model->trace->info.stated.cgroups, (uint64_t)task->tid);

	return path && *path ? path : NULL;
}

static const char *first_cgroup(const struct settler *settler, const struct task *task)
{
	const struct model *model = settler->model;
	const struct task *parent = task->parent;

	if (task->fork_time == NO_VALUE)
		return model->trace->info.stated.cgroups_are_late ? NULL
								  : stated_cgroup(model, task);
	/* A task that is first seen after its child has not been settled yet. */
	if (!parent || parent->id > task->id || task->was_born_elsewhere)
		return NULL;

	const struct membership *inherited =
		&model->cgroups.memberships.items[settler->first_memberships[parent->id]];

	while (inherited->end <= task->fork_time)
		inherited++;
	return inherited->path;
}

static bool is_same_path(const char *a, const char *b)
{
	return a && b ? !strcmp(a, b) : a == b;
}

static void settle_task(struct settler *settler, const struct task *task)
{
	struct model *model = settler->model;
	struct cgroup_set *cgroups = &model->cgroups;
	const struct move_link *own = map_get(&settler->moves_by_tid, (uint64_t)task->tid);
	const struct move_link *leaders =
		task->pid == task->tid ? NULL
				       : map_get(&settler->moves_by_tid, (uint64_t)task->pid);
	struct membership present = { task, 0, LIMIT_TIME, first_cgroup(settler, task) };
	bool has_moved = false;

	settler->first_memberships[task->id] = cgroups->memberships.count;
	while (own || leaders) {
		bool is_own = own && (!leaders || own->move->time <= leaders->move->time);
		const struct move_link **link = is_own ? &own : &leaders;
		const struct cgroup_move *move = (*link)->move;

		*link = (*link)->next;
		if (task->exit_time != NO_VALUE && move->time > task->exit_time)
			break;
		if (move->time < task->fork_time || !(is_own || move->takes_threads))
			continue;
		has_moved = true;
		if (is_same_path(move->path, present.path))
			continue;
		if (move->time > MAX(present.start, task->fork_time)) {
			present.end = move->time;
			*array_push(&cgroups->memberships) = present;
			present = (struct membership){ task, move->time, .end = LIMIT_TIME };
		}
		present.path = move->path;
	}
	if (model->trace->info.stated.cgroups_are_late && !has_moved &&
	    tasks_latest(&model->tasks, task->tid) == task)
		present.path = stated_cgroup(model, task) ?: present.path;
	*array_push(&cgroups->memberships) = present;
}

void cgroups_settle(struct model *model)
{
	struct settler settler = { .model = model };

	index_moves(&settler);
	if (!model->cgroups.moves.count && !model->trace->info.stated.cgroups.count)
		return;
	settler.first_memberships = allocate((size_t)model->tasks.count + 1, sizeof(size_t));
	FOR_EACH_TASK(task, &model->tasks)
		if (task->tid > 0)
			settle_task(&settler, task);
	free(settler.first_memberships);
	map_free(&settler.moves_by_tid);
}

void cgroups_free(struct cgroup_set *cgroups)
{
	free(cgroups->moves.items);
	free(cgroups->memberships.items);
}
