/* Words the failure to prepare a statement: where the mistake is, and what may have been meant. */
#pragma once

#include "report/query.h"
#include "store/sql.h"

/* Call it right after the failure. @statement points into the SQL of @section. */
void sql_mistake_explain(sqlite3 *db, const struct section *section, const char *statement,
			 struct error *err);
