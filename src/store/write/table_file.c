#include "store/write/table_file.h"

#include <stdlib.h>

#define SCHEMA_COLUMNS 5

void table_file_start(struct table_file *file, int fd)
{
	*file = (struct table_file){ .entries = { .file = &file->pages,
						  .name = "sqlite_schema",
						  .column_count = SCHEMA_COLUMNS } };
	page_file_start(&file->pages, fd);
	row_queue_start(&file->queue);
	row_init(&file->entry);
	file->schema = sql_open_memory();
	sqlite3_exec(file->schema, "BEGIN", NULL, NULL, NULL);
}

void table_file_fail(struct table_file *file, const struct error *cause)
{
	row_queue_drain(&file->queue);
	page_file_fail(&file->pages, "%s", cause->message);
}

void table_file_declare(struct table_file *file, const char *kind, const char *name,
			const char *definition)
{
	struct error cause;

	if (sql_run(file->schema, &cause, "CREATE %s %s %s", kind, name, definition) < 0)
		table_file_fail(file, &cause);
}

static struct btree *add_tree(struct table_file *file, const char *name, size_t column_count)
{
	struct btree *tree = arena_alloc(&file->names.arena, sizeof(*tree));

	*tree = (struct btree){ .file = &file->pages, .name = name, .column_count = column_count };
	return *array_push(&file->trees) = tree;
}

struct btree *table_file_declare_unchecked(struct table_file *file, const char *name,
					   definition_writer *define, const void *subject,
					   size_t column_count)
{
	struct btree *rows = column_count ? add_tree(file, name, column_count) : NULL;

	*array_push(&file->unchecked) = (struct unchecked_object){ name, define, subject, rows };
	return rows;
}

static size_t count_columns(struct table_file *file, const char *name)
{
	struct error cause;
	SCOPED_STATEMENT *rows = sql_prepare(file->schema, &cause, "SELECT * FROM \"%w\"", name);

	if (!rows)
		table_file_fail(file, &cause);
	return (size_t)sqlite3_column_count(rows);
}

struct btree *table_file_rows(struct table_file *file, const char *name)
{
	struct interned *entry = intern(&file->names, name, strlen(name));

	if (!entry->data)
		entry->data = add_tree(file, entry->bytes, count_columns(file, name));
	return entry->data;
}

static void make_entry(struct table_file *file, const char *type, const char *name, uint32_t root,
		       const char *sql)
{
	row_start(&file->entry);
	row_put_text(&file->entry, type);
	row_put_text(&file->entry, name);
	row_put_text(&file->entry, name);
	row_put_integer(&file->entry, root);
	row_put_text(&file->entry, sql);
}

static void add_entry(struct table_file *file, const char *type, const char *name, uint32_t root,
		      const char *sql)
{
	make_entry(file, type, name, root, sql);
	btree_append(&file->entries, &file->entry);
}

void table_file_list_empty(struct table_file *file, const char *name, const char *definition)
{
	struct btree empty = { .file = &file->pages };
	char *sql = allocated(sqlite3_mprintf("CREATE TABLE %s %s", name, definition));

	add_entry(file, "table", name, btree_finish(&empty), sql);
	sqlite3_free(sql);
}

/*
 * Gives the root page for the object in @entry, or 0 for a view. UNIQUE and most primary keys make
 * an index, AUTOINCREMENT makes the table sqlite_sequence, and a virtual table has no root page.
 */
static uint32_t finish_object(struct table_file *file, sqlite3_stmt *entry)
{
	const char *type = sql_text(entry, 0), *name = sql_text(entry, 1);
	const struct interned *filled = intern_find(&file->names, name, strlen(name));
	struct btree empty = { .file = &file->pages };

	if (!strcmp(type, "view"))
		return 0;
	if (!strcmp(type, "table") && sqlite3_column_int(entry, 3) &&
	    sqlite3_strnicmp(name, "sqlite_", 7) != 0 &&
	    sqlite3_table_column_metadata(file->schema, "main", name, "_rowid_", NULL, NULL, NULL,
					  NULL, NULL) == SQLITE_OK)
		return btree_finish(filled ? filled->data : &empty);
	page_file_fail(&file->pages,
		       "cannot write the %s %s, which is not a plain rowid table or a view", type,
		       name);
	return 0;
}

static void add_unchecked(struct table_file *file, const struct unchecked_object *object)
{
	struct buffer sql = { 0 };

	buffer_printf(&sql, "CREATE %s %s ", object->rows ? "TABLE" : "VIEW", object->name);
	object->define(&sql, object->subject);
	make_entry(file, object->rows ? "table" : "view", object->name,
		   object->rows ? btree_finish(object->rows) : 0, buffer_text(&sql));
	/* A view may take megabytes, of which appending makes one more copy. */
	buffer_free(&sql);
	btree_append(&file->entries, &file->entry);
}

int table_file_finish(struct table_file *file, uint32_t application_id, uint32_t user_version,
		      struct error *err)
{
	SCOPED_STATEMENT *objects = sql_prepare(
		file->schema, err, "SELECT type, name, sql, rootpage FROM sqlite_schema");
	int status;

	row_queue_drain(&file->queue);
	while ((status = sql_step(objects, err)) > 0)
		add_entry(file, sql_text(objects, 0), sql_text(objects, 1),
			  finish_object(file, objects), sql_text(objects, 2));
	if (status < 0)
		return -1;
	for (size_t i = 0; i < file->unchecked.count; i++)
		add_unchecked(file, &file->unchecked.items[i]);
	return page_file_finish(&file->pages, &file->entries, application_id, user_version, err);
}

void table_file_free(struct table_file *file)
{
	row_queue_free(&file->queue);
	for (size_t i = 0; i < file->trees.count; i++)
		btree_free(file->trees.items[i]);
	btree_free(&file->entries);
	buffer_free(&file->entry.body);
	free(file->trees.items);
	free(file->unchecked.items);
	intern_free(&file->names);
	page_file_free(&file->pages);
	sqlite3_close(file->schema);
}
