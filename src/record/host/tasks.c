#include "record/host/tasks.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "record/host/system.h"

/* Gives the start of a file, or "". */
static void read_start(const char *path, char *text, size_t size)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC);
	ssize_t got = fd < 0 ? 0 : read(fd, text, size - 1);

	text[MAX(got, 0)] = '\0';
	if (fd >= 0)
		close(fd);
}

static bool read_comm(struct live_task *task)
{
	char path[64], text[128];

	snprintf(path, sizeof(path), "/proc/%" PRId32 "/task/%" PRId32 "/comm", task->tgid,
		 task->tid);
	read_start(path, text, sizeof(text));
	if (!*text)
		return false;
	text[strlen(text) - 1] = '\0';

	/* /proc adds a worker's latest workqueue to its name; trace events do not. */
	char *number = strncmp(text, "kworker/", 8) ? NULL : strchr(text, ':');

	if (number)
		number[strcspn(number, "+-")] = '\0';
	memcpy(task->comm, text, strnlen(text, COMM_SIZE - 1));
	return true;
}

static int add_threads(int32_t tgid, task_list *tasks, struct error *err)
{
	struct arena arena = { 0 };
	name_list tids = { 0 };
	struct error hidden;
	char path[32];
	int status = 0;

	/* A process that has gone, or that hidepid hides, has no threads to list. */
	snprintf(path, sizeof(path), "/proc/%" PRId32 "/task", tgid);
	list_folder(&arena, path, &tids, &hidden);
	for (size_t i = 0; i < tids.count && status == 0; i++) {
		struct live_task task = { .tid = (int32_t)strtol(tids.items[i], NULL, 10),
					  .tgid = tgid };

		if (!read_comm(&task))
			continue;

		struct live_task *slot = array_push(tasks);

		if (slot)
			*slot = task;
		else
			status = error_no_memory(err);
	}
	free(tids.items);
	arena_free(&arena);
	return status;
}

int tasks_list_all(task_list *tasks, struct error *err)
{
	struct arena arena = { 0 };
	name_list names = { 0 };
	int status = list_folder(&arena, "/proc", &names, err);

	for (size_t i = 0; i < names.count && status == 0; i++) {
		int64_t pid;

		if (parse_integer(names.items[i], &pid))
			status = add_threads((int32_t)pid, tasks, err);
	}
	free(names.items);
	arena_free(&arena);
	return status;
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
		if (!listed && add_threads(tgid, tasks, err) < 0)
			return -1;
	}
	return 0;
}

int32_t task_tgid(int32_t tid)
{
	char path[32], text[512];

	snprintf(path, sizeof(path), "/proc/%" PRId32 "/status", tid);
	read_start(path, text, sizeof(text));

	const char *line = strstr(text, "\nTgid:");

	return line ? (int32_t)strtol(line + strlen("\nTgid:"), NULL, 10) : -1;
}
