/*
 * A template is text with a row's values in it. `{column}` or `{column:[-][0]WIDTH[UNIT]}` stands
 * for a value, and `{{` for a brace. docs/queries.md lists the units.
 */
#pragma once

#include "base/containers/array.h"
#include "output/cell.h"

struct template_part {
	const char *literal; /* This text comes before the value. */
	size_t literal_size;
	int column; /* -1 if no value follows */
	size_t width;
	bool left, zeros;
	const struct template_unit *unit;
};

/* Zeroed, it prints nothing. */
struct template
{
	ARRAY(struct template_part) parts;
};

/* @text must outlive the template. */
int template_compile(struct template *template, const char *text, const char *const *columns,
		     size_t column_count, struct error *err);
void template_put(const struct template *template, struct sink *sink, const struct cell *row);
void template_free(struct template *template);
