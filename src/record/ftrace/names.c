#include "record/ftrace/names.h"

#include <stdio.h>
#include <stdlib.h>

#include "record/host/system.h"
#include "record/host/tasks.h"

_Static_assert(sizeof(struct live_task) == JOURNAL_TASK_SIZE, "tasks are journalled as they are");

static int update(struct task_names *names, struct live_task *task, struct error *err)
{
	struct live_task *known = map_get(&names->known, (uint32_t)task->tid);

	/* A trace.dat keeps one task on each line. */
	for (char *at = task->comm; (at = strchr(at, '\n'));)
		*at = ' ';
	if (known && !memcmp(known, task, sizeof(*task)))
		return 0;
	if (!known)
		known = arena_alloc(&names->arena, sizeof(*known));
	if (!known || !map_put(&names->known, (uint32_t)task->tid, known))
		return error_no_memory(err);
	*known = *task;
	buffer_put(&names->changes, task, sizeof(*task));
	return 0;
}

int task_names_read_proc(struct task_names *names, struct error *err)
{
	task_list tasks = { 0 };
	int status = system_has_global_pids() ? tasks_list_all(&tasks, err) : 0;

	for (size_t i = 0; i < tasks.count && status == 0; i++)
		status = update(names, &tasks.items[i], err);
	free(tasks.items);
	return status;
}

static int take_name(struct task_names *names, int32_t tid, const char *comm, struct error *err)
{
	const struct live_task *known = map_get(&names->known, (uint32_t)tid);
	struct live_task task = { .tid = tid };

	if (!strcmp(comm, "<...>") || (known && !strncmp(known->comm, comm, COMM_SIZE - 1)))
		return 0;
	memcpy(task.comm, comm, strnlen(comm, COMM_SIZE - 1));
	task.tgid = system_has_global_pids() ? task_tgid(tid) : -1;
	if (task.tgid < 0 && known)
		task.tgid = known->tgid;
	return update(names, &task, err);
}

static int take_tgid(struct task_names *names, int32_t tid, const char *tgid, struct error *err)
{
	const struct live_task *known = map_get(&names->known, (uint32_t)tid);
	struct live_task task = known ? *known : (struct live_task){ .tid = tid };

	task.tgid = (int32_t)strtol(tgid, NULL, 10);
	return update(names, &task, err);
}

/* Reads a file whose lines are "TID TEXT". Old kernels lack saved_tgids, which is no error. */
static int read_list(struct task_names *names, const char *tracefs, const char *file,
		     int (*take)(struct task_names *, int32_t, const char *, struct error *),
		     struct error *err)
{
	struct arena scratch = { 0 };
	char *rest = read_text(&scratch, "%s/%s", tracefs, file);
	int status = 0;

	while (rest && status == 0) {
		char *line = strsep(&rest, "\n"), *end;
		long tid = strtol(line, &end, 10);

		if (tid > 0 && *end == ' ')
			status = take(names, (int32_t)tid, end + 1, err);
	}
	arena_free(&scratch);
	return status;
}

int task_names_read_saved(struct task_names *names, const char *tracefs, struct error *err)
{
	return read_list(names, tracefs, "saved_cmdlines", take_name, err);
}

int task_names_read_tgids(struct task_names *names, const char *tracefs, struct error *err)
{
	return read_list(names, tracefs, "saved_tgids", take_tgid, err);
}

int task_names_journal(struct task_names *names, struct journal_writer *journal, struct error *err)
{
	if (!names->changes.size)
		return buffer_check(&names->changes, err);

	int status = journal_add_buffer(journal, JOURNAL_FTRACE_TASKS, 0, &names->changes, err);

	names->changes.size = 0;
	return status;
}

void task_names_free(struct task_names *names)
{
	map_free(&names->known);
	arena_free(&names->arena);
	buffer_free(&names->changes);
}
