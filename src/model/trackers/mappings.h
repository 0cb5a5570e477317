/* Which file each process has at each address, through forks and execs. */
#pragma once

#include "base/intern.h"
#include "formats/trace.h"

struct model;

/* A program or library. One path has several if it was replaced during the recording. */
struct binary {
	int64_t id; /* from 1 */
	const char *path;
	struct build_id build_id;
};

/* Never changed once made, so a child shares its parent's list. */
struct mapping {
	const struct mapping *older;
	const struct binary *binary;
	uint64_t start, length, file_offset;
};

/* Zeroed, it is empty. */
struct mapping_set {
	struct map newest_by_pid;
	struct map before_exec_by_pid;
	struct intern_set binaries_by_key;
	ARRAY(struct binary *) binaries;
	struct recent_mapping *recent;
};

/* Takes EVENT_MMAP, EVENT_FORK and the EVENT_COMM of an exec, and ignores the rest. */
void mappings_take_record(struct model *model, const struct event *event);
/*
 * The mappings of process @pid, in which a thread is at @address; or NULL. One that is @in_kernel
 * may still be inside exec(), with its registers pointing into the old program.
 */
const struct mapping *mappings_of(struct model *model, int32_t pid, uint64_t address,
				  bool in_kernel);
/* The newest of @list that holds @address, or NULL. */
const struct mapping *mappings_find(struct model *model, const struct mapping *list,
				    uint64_t address);
void mappings_free(struct mapping_set *set);
