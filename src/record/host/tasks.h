/* The tasks that exist now, from /proc. */
#pragma once

#include "base/containers/array.h"
#include "base/error.h"
#include "record/options.h"

#define COMM_SIZE 16

struct live_task {
	int32_t tid;
	int32_t tgid;
	char comm[COMM_SIZE];
};

typedef ARRAY(struct live_task) task_list;

/* These append to @tasks. */
int tasks_list_all(task_list *tasks, struct error *err);
/* The threads of the processes given with -p, each once. Fails if one does not exist. */
int tasks_list_chosen(const struct options *options, task_list *tasks, struct error *err);

/* Gives -1 if the task is gone. */
int32_t task_tgid(int32_t tid);
