#include "record/host/tasks.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "record/host/system.h"

static void add_threads(int32_t tgid, task_list *tasks)
{
	SCOPED(arena_free) struct arena arena = { 0 };
	SCOPED(scoped_free) name_list tids = { 0 };
	const char *folder = arena_printf(&arena, "/proc/%" PRId32 "/task", tgid);
	struct error hidden;

	/* A process that has gone, or that hidepid hides, has no threads to list. */
	list_folder(&arena, folder, &tids, &hidden);
	for (size_t i = 0; i < tids.count; i++) {
		struct live_task task = { .tid = (int32_t)strtol(tids.items[i], NULL, 10),
					  .tgid = tgid };
		char *comm = read_text(&arena, "%s/%s/comm", folder, tids.items[i]);

		if (!comm)
			continue;

		/* /proc adds a worker's latest workqueue to its name; trace events do not. */
		char *number = strncmp(comm, "kworker/", 8) ? NULL : strchr(comm, ':');

		if (number)
			number[strcspn(number, "+-")] = '\0';
		memcpy(task.comm, comm, strnlen(comm, COMM_SIZE - 1));
		*array_push(tasks) = task;
	}
}

int tasks_list_all(task_list *tasks, struct error *err)
{
	SCOPED(arena_free) struct arena arena = { 0 };
	SCOPED(scoped_free) name_list names = { 0 };
	int64_t pid;

	if (list_folder(&arena, "/proc", &names, err) < 0)
		return -1;
	for (size_t i = 0; i < names.count; i++)
		if (parse_integer(names.items[i], &pid))
			add_threads((int32_t)pid, tasks);
	return 0;
}

int tasks_list_chosen(const struct options *options, task_list *tasks, struct error *err)
{
	for (size_t i = 0; i < options->pids.count; i++) {
		int32_t tgid = task_tgid(options->pids.items[i]);
		bool listed = false;

		if (tgid < 0)
			return error_set(err, "-p: there is no process %" PRId32,
					 options->pids.items[i]);
		for (size_t j = 0; j < tasks->count; j++)
			listed |= tasks->items[j].tgid == tgid;
		if (!listed)
			add_threads(tgid, tasks);
	}
	return 0;
}

int32_t task_tgid(int32_t tid)
{
	SCOPED(arena_free) struct arena arena = { 0 };
	uint64_t tgid = number_after(read_text(&arena, "/proc/%" PRId32 "/status", tid), "\nTgid:");

	return tgid ? (int32_t)tgid : -1;
}
