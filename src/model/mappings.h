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
	struct intern_set binaries_by_key;
	ARRAY(struct binary *) binaries;
	struct recent_mapping *recent;
};

/* Takes EVENT_MMAP, EVENT_FORK and the EVENT_COMM of an exec, and ignores the rest. */
void mappings_take_record(struct model *model, const struct event *event);
/* What process @pid has at @address now, or NULL. */
const struct mapping *mappings_find(struct model *model, int32_t pid, uint64_t address);
void mappings_free(struct mapping_set *set);
