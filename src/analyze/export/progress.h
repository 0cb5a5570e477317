/* What an export has finished, so that running it again does only the rest. */
#pragma once

#include "analyze/export/folder.h"

/*
 * Describes all that decides what the export of @path holds: the file, the options and this
 * program. It gives NULL for an input whose changes cannot be seen, such as a pipe.
 */
const char *export_stamp(struct invocation *call, const char *path);
/* Whether the partition @name was finished with @stamp, and still has the files that it had then.
 */
bool partition_is_finished(const struct export_folder *folder, const char *name, const char *stamp);
int partition_note_finished(const struct export_folder *folder, const char *name, const char *stamp,
			    struct error *err);
/* Removes the partition's files, and first of all the signs that it is whole. */
int partition_clear(const struct export_folder *folder, const char *name, struct error *err);
