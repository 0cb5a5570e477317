/* The names of a fleet's partitions: each trace of an export lies in TABLE/trace=NAME/. */
#pragma once

#include "analyze/io/session.h"
#include "base/codec.h"

#define NAME_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_"

/* The ending of a table's file, by enum compression. */
extern const char *const export_suffixes[3];

typedef ARRAY(const char *) partition_names;

/* A name for each input, or none if one trace goes to a plain folder. Gives 0, -1 or WRONG_USAGE.
 */
int partitions_name(partition_names *names, struct invocation *call, struct error *err);
/* Changes @name if the folder has another trace under it than @session's, which is from @path. */
int partition_make_way(const struct session *session, const char *path, const char **name,
		       struct error *err);
