#include "catalog/name_table.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct entry {
	const char *rest, *name;
	size_t size;
	int64_t number;
};

static bool next_entry(struct entry *entry)
{
	if (!entry->rest || !*entry->rest)
		return false;
	entry->number++;
	if (isdigit((unsigned char)*entry->rest)) {
		entry->number = strtoll(entry->rest, NULL, 10);
		entry->rest += strcspn(entry->rest, ",") + 1;
	}
	entry->name = entry->rest;
	entry->size = strcspn(entry->name, ",");
	entry->rest += entry->size + 1;
	return true;
}

const char *name_table_name(const char *table, int64_t number, char name[TABLE_NAME_SIZE])
{
	for (struct entry entry = { .rest = table }; next_entry(&entry);) {
		if (entry.number == number) {
			snprintf(name, TABLE_NAME_SIZE, "%.*s", (int)entry.size, entry.name);
			return name;
		}
	}
	return NULL;
}

int64_t name_table_number(const char *table, const char *name)
{
	for (struct entry entry = { .rest = table }; next_entry(&entry);)
		if (!strncmp(entry.name, name, entry.size) && !name[entry.size])
			return entry.number;
	return NO_VALUE;
}
