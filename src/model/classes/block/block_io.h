/* Reads what the block layer's events have in common: a device, an operation and sectors. */
#pragma once

#include "model/model.h"

/* The indexes into binding->fields. */
enum block_field {
	BLOCK_DEV,
	BLOCK_SECTOR,
	BLOCK_SECTORS,
	BLOCK_RWBS,
	BLOCK_ERROR,
	BLOCK_OLD_ERROR,
	BLOCK_OLD_DEV,
	BLOCK_OLD_SECTOR,
};

#define BLOCK_FIELD_NAMES                                                                               \
	.integers = { "dev", "sector", "nr_sector", NULL, "error", "errors", "old_dev", "old_sector" }, \
	.texts = { [BLOCK_RWBS] = "rwbs" }

enum block_operation {
	BLOCK_READ,
	BLOCK_WRITE,
	BLOCK_FLUSH,
	BLOCK_DISCARD,
	BLOCK_OTHER,
	BLOCK_OPERATIONS,
};

extern const char *const block_operation_names[BLOCK_OPERATIONS];

struct block_io {
	uint32_t device;
	enum block_operation operation;	   /* BLOCK_FLUSH or BLOCK_OTHER if it has no sectors */
	uint64_t sector;		   /* 0 if the event has none */
	uint32_t sectors;		   /* 0 for a flush or a command to the device */
	bool says_write;		   /* whatever its operation turns out to be */
	bool flushes_first, forces_access; /* the flags PREFLUSH and FUA */
	int64_t error;			   /* of a completion, or else NO_VALUE */
};

/* Gives false if the event lacks a field that every block event has. */
bool block_io_read(const struct binding *binding, const struct event *event, struct block_io *io);
