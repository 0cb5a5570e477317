#include "record/ftrace/names.h"

#include <stdlib.h>

#include "record/host/system.h"
#include "record/host/tasks.h"

_Static_assert(sizeof(struct live_task) == JOURNAL_TASK_SIZE, "tasks are journalled as they are");

static void update(struct task_names *names, struct live_task *task)
{
	struct live_task *known = map_get(&names->known, (uint32_t)task->tid);

	/* A trace.dat keeps one task on each line. */
	for (char *at = task->comm; (at = strchr(at, '\n'));)
		*at = ' ';
	if (known && !memcmp(known, task, sizeof(*task)))
		return;
	if (!known)
		known = arena_alloc(&names->arena, sizeof(*known));
	map_put(&names->known, (uint32_t)task->tid, known);
	*known = *task;
	buffer_put(&names->changes, task, sizeof(*task));
}

int task_names_read_proc(struct task_names *names, struct error *err)
{
	SCOPED(scoped_free) task_list tasks = { 0 };

	if (system_has_global_pids() && tasks_list_all(&tasks, err) < 0)
		return -1;
	for (size_t i = 0; i < tasks.count; i++)
		update(names, &tasks.items[i]);
	return 0;
}

static void take_name(struct task_names *names, int32_t tid, const char *comm)
{
	const struct live_task *known = map_get(&names->known, (uint32_t)tid);
	struct live_task task = { .tid = tid };

	if (!strcmp(comm, "<...>") || (known && !strncmp(known->comm, comm, COMM_SIZE - 1)))
		return;
	memcpy(task.comm, comm, strnlen(comm, COMM_SIZE - 1));
	task.tgid = system_has_global_pids() ? task_tgid(tid) : -1;
	if (task.tgid < 0 && known)
		task.tgid = known->tgid;
	update(names, &task);
}

static void take_tgid(struct task_names *names, int32_t tid, const char *tgid)
{
	const struct live_task *known = map_get(&names->known, (uint32_t)tid);
	struct live_task task = known ? *known : (struct live_task){ .tid = tid };

	task.tgid = (int32_t)strtol(tgid, NULL, 10);
	update(names, &task);
}

/* Reads a file whose lines are "TID TEXT". Old kernels lack saved_tgids, which is no error. */
static void read_list(struct task_names *names, const char *tracefs, const char *file,
		      void (*take)(struct task_names *, int32_t, const char *))
{
	SCOPED(arena_free) struct arena scratch = { 0 };

	for (char *rest = read_text(&scratch, "%s/%s", tracefs, file); rest;) {
		char *line = strsep(&rest, "\n"), *end;
		long tid = strtol(line, &end, 10);

		if (tid > 0 && *end == ' ')
			take(names, (int32_t)tid, end + 1);
	}
}

void task_names_read_saved(struct task_names *names, const char *tracefs)
{
	read_list(names, tracefs, "saved_cmdlines", take_name);
}

void task_names_read_tgids(struct task_names *names, const char *tracefs)
{
	read_list(names, tracefs, "saved_tgids", take_tgid);
}

int task_names_journal(struct task_names *names, struct journal_writer *journal, struct error *err)
{
	size_t size = names->changes.size;

	names->changes.size = 0;
	return size ? journal_add(journal, JOURNAL_FTRACE_TASKS, 0, names->changes.data, size, err)
		    : 0;
}

void task_names_free(struct task_names *names)
{
	map_free(&names->known);
	arena_free(&names->arena);
	buffer_free(&names->changes);
}
