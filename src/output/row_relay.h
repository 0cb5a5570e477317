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
/* Copies the row, and gives false once writing has failed. */
bool row_relay_put(struct row_relay *rows, const struct cell *row);
void row_relay_finish(struct row_relay *rows);
