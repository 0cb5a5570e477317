/* Putting a new database in the place of another file, with no loss to the user. */
#pragma once

#include "base/files/output_path.h"

/* Fails unless @path is absent, empty, or a database that `import` wrote. */
int replace_check(const char *path, struct error *err);
/*
 * Clears the way for a new database at @path. If the old one has been changed since its import, or
 * has a journal that SQLite would apply to the new one, they move to a name that is not in use:
 * PATH.old, PATH.old2 and so on. Gives 1 with that name in @kept, 0 if nothing moved, or -1.
 */
int replace_set_aside(const char *path, char kept[PATH_MAX], struct error *err);
