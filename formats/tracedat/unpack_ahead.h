/*
 * Other threads unpack each stream's next chunks before the reader needs them.
 *
 * They only read the file, and report nothing: at a chunk that is damaged or very large they stop,
 * and the reader comes to it by itself. A stream has one batch of chunks that the reader is taking,
 * and one that is on its way. That one is a worker's from when it is queued until it is done.
 */
#pragma once

#include "formats/tracedat/read.h"

/* Gives NULL if other threads would not pay or cannot be had. The functions below accept that. */
struct unpack_ahead *unpack_ahead_start(const struct tracedat_file *dat);
/* If the chunk at stream->offset is unpacked, makes it next_block and moves the offset past it. */
bool unpack_ahead_take(struct unpack_ahead *ahead, struct tracedat_stream *stream);
/* Asks for the chunks from stream->offset on, unless some are ready or on their way. */
void unpack_ahead_ask(struct unpack_ahead *ahead, const struct tracedat_stream *stream);
void unpack_ahead_stop(struct unpack_ahead *ahead);
