/* Formats and writes rows on a second thread, while the caller works out the next ones. */
#pragma once

#include "base/relay.h"
#include "output/rows.h"

struct row_relay {
	struct buffer *batch; /* the one being filled, or NULL */
	size_t column_count;
	struct relay relay;
	struct row_writer *writer;
};

/* Gives false without a second thread. Otherwise that thread owns @writer until the finish. */
bool row_relay_start(struct row_relay *rows, struct row_writer *writer);
/* Gives room for the cells of the next row, or NULL once writing has failed. */
struct cell *row_relay_room(struct row_relay *rows);
/* Adds the row in that room, with a copy of the bytes that its cells point to. */
void row_relay_add(struct row_relay *rows);
void row_relay_finish(struct row_relay *rows);
