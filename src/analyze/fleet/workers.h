/*
 * Does one job for each of several traces, as many at a time as there are CPUs. Each job has a
 * process of its own, so it may change the invocation freely, and its crash stops no other. Its
 * messages name its trace. They and its results are handed over in the order of the list.
 */
#pragma once

#include "base/files/file.h"
#include "report/filters.h"

struct job_result {
	size_t index;
	int status;	    /* as the program would exit with it */
	struct file output; /* what the job wrote to standard output */
	struct file reply;  /* what it wrote to `reply_fd` */
};

struct workers {
	const struct word_list *paths;
	/* It runs in the new process, and gives what a command would. */
	int (*work)(void *context, size_t index, int reply_fd, struct error *err);
	/* It runs in this process. A failure ends all jobs. */
	int (*take_result)(void *context, const struct job_result *result, struct error *err);
	void *context;
};

/* Gives 0 or -1. A usage is wrong if every job finds it so; otherwise those that do have failed. */
int workers_run(const struct workers *workers, struct error *err);
