/* Lets SQLite read a database that has a descriptor but no name. */
#pragma once

#include "store/sql.h"

/* Opens it read-only, as sqlite3_open_v2() would. @fd must outlive the connection. */
int fd_vfs_open(int fd, sqlite3 **db);
