/* A cell is one value of a row. This file writes it in each format. */
#pragma once

#include "output/sink.h"

enum cell_type {
	CELL_NULL,
	CELL_INTEGER,
	CELL_REAL,
	CELL_TEXT, /* It may hold any bytes. */
	CELL_BLOB, /* written as hexadecimal digits */
};

struct cell {
	enum cell_type type;
	union {
		int64_t integer;
		double real;
		const char *bytes;
	};
	size_t size; /* the size of `bytes` */
};

static inline struct cell integer_cell(int64_t value)
{
	return (struct cell){ .type = CELL_INTEGER, .integer = value };
}

static inline struct cell text_cell(const char *text)
{
	return (struct cell){ .type = text ? CELL_TEXT : CELL_NULL,
			      .bytes = text,
			      .size = text ? strlen(text) : 0 };
}

/*
 * For people: control characters and invalid bytes are escaped. Gives how many terminal columns it
 * takes. With a NULL @sink it only measures.
 */
size_t cell_put_text(struct sink *sink, const struct cell *cell);
/* The same, after enough spaces to fill @width columns. */
void cell_put_on_right(struct sink *sink, const struct cell *cell, size_t width);
/* It follows RFC 4180. With @guard, text that a spreadsheet would run gets a leading '. */
void cell_put_csv(struct sink *sink, const struct cell *cell, bool guard);
void cell_put_json(struct sink *sink, const struct cell *cell);
/* The same with no <, so that no text can end the script element that holds it. */
void cell_put_json_in_html(struct sink *sink, const struct cell *cell);
