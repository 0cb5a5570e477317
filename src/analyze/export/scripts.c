#include "analyze/export/scripts.h"

#include "analyze/export/realign.h"
#include "analyze/export/views.h"
#include "store/export_schema.h"

/* The caller holds the lock. */
static sqlite3 *update_schema(const struct export_folder *folder, sqlite3 *own, struct error *err)
{
	const char *path = folder_entry(folder, "schema.sql");
	SCOPED(buffer_free) struct buffer before = { 0 };
	SCOPED(buffer_free) struct buffer after = { 0 };

	if (read_own_file(path, &before, err) < 0)
		return NULL;

	sqlite3 *columns = export_schema_open(buffer_text(&before), err);

	if (!columns) {
		(void)error_prefix(err, "%s", path);
		return NULL;
	}
	if ((strstr(buffer_text(&before), ALIGNED_REMARK) ||
	     realign_folder(folder, columns, err) == 0) &&
	    (!own || export_schema_merge(columns, own, err) == 0) &&
	    export_schema_put(columns, true, &after, err) == 0 &&
	    (!strcmp(buffer_text(&before), buffer_text(&after)) ||
	     write_own_file(path, buffer_text(&after), err) == 0))
		return columns;
	export_schema_close(&columns);
	return NULL;
}

sqlite3 *scripts_settle_columns(const struct export_folder *folder, sqlite3 *own, struct error *err)
{
	SCOPED(scoped_close) int lock = folder_lock(folder, err);

	return lock < 0 ? NULL : update_schema(folder, own, err);
}

int scripts_write_plain(const struct export_folder *folder, sqlite3 *columns, struct error *err)
{
	SCOPED(buffer_free) struct buffer text = { 0 };

	if (export_schema_put(columns, false, &text, err) < 0 ||
	    write_own_file(folder_entry(folder, "schema.sql"), buffer_text(&text), err) < 0)
		return -1;
	return views_write(folder, columns, err);
}

int scripts_write_partitioned(const struct export_folder *folder, struct error *err)
{
	SCOPED(scoped_close) int lock = folder_lock(folder, err);
	SCOPED(export_schema_close)
	sqlite3 *columns = lock < 0 ? NULL : update_schema(folder, NULL, err);

	return columns ? views_write(folder, columns, err) : -1;
}
