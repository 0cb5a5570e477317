/* The SQL function phrase(), with which a report keeps its sentences apart from its logic. */
#pragma once

#include "store/sql.h"

/*
 * phrase(key, name, value, ...) fills a template from the report's table phrases (key, template).
 * It takes the first one of that key which uses no NULL value, and gives NULL if there is none.
 */
void phrases_register(sqlite3 *db);
