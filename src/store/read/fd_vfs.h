/* Lets SQLite read a database that has a descriptor but no name. */
#pragma once

#include "store/sql.h"

/* Only with a URI can a read-only connection attach a schema that it may fill. */
#define READING_FLAGS (SQLITE_OPEN_READONLY | SQLITE_OPEN_NOMUTEX | SQLITE_OPEN_URI)

/* Opens it read-only, as sqlite3_open_v2() would. @fd must outlive the connection. */
int fd_vfs_open(int fd, sqlite3 **db);
