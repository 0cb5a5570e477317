/*
 * Tracks which file each process has at each address. A process has a list of mappings, newest
 * first, and the first that holds an address is the one in force. A fork shares the list, and an
 * exec starts an empty one:
 *
 *   event                   list of process 10   list of process 11
 *   10 maps sh, then libc   libc, sh
 *   10 forks 11             libc, sh             libc, sh
 *   11 execs and maps ls    libc, sh             ls
 */
#pragma once

#include "base/containers/intern.h"
#include "formats/trace.h"
#include "model/tid_table.h"

struct model;

/* A program or a library. One path has several if it was replaced during the recording. */
struct binary {
	int64_t id; /* from 1 */
	const char *path;
	struct build_id build_id;
};

/* A mapping never changes once it is made, so a child can share its parent's list. */
struct mapping {
	const struct mapping *older;
	const struct binary *binary;
	uint64_t start, length, file_offset;
};

/* A zeroed set is empty. */
struct mapping_set {
	struct tid_table newest_by_pid;
	struct tid_table before_exec_by_pid;
	struct intern_set binaries_by_key;
	ARRAY(struct binary *) binaries;
	struct recent_mapping *recent;
};

/* Takes EVENT_MMAP, EVENT_FORK and the EVENT_COMM of an exec, and ignores the rest. */
void mappings_take_record(struct model *model, const struct event *event);
/*
 * Gives the mappings of process @pid, in which a thread is at @address, or NULL. A thread that is
 * @in_kernel may still be inside exec(), with its registers pointing into the old program.
 */
const struct mapping *mappings_of(struct model *model, int32_t pid, uint64_t address,
				  bool in_kernel);
/* Gives the newest mapping of @list that holds @address, or NULL. */
const struct mapping *mappings_find(struct model *model, const struct mapping *list,
				    uint64_t address);
void mappings_free(struct mapping_set *set);
