/* Cuts the journal that a running recorder streams into whole journals of one window each. */
#pragma once

#include "base/containers/array.h"
#include "base/files/file.h"

/* The events or sums up to `time_ns` end at `end` in the spool. */
struct stream_mark {
	int64_t time_ns;
	uint64_t end;
};

struct live_stream {
	int fd;
	bool has_sums; /* Otherwise it has events. */
	int64_t start_ns, reached_ns;

	struct buffer head; /* Every window needs these formats, symbols and names. */
	struct buffer record;
	struct file spool;
	uint64_t spool_start; /* What lies before it is forgotten. */
	ARRAY(struct stream_mark) marks;
};

enum stream_step {
	STREAM_ENDED, /* The recorder's end record has come. */
	STREAM_BROKE, /* The stream has ended without that record. */
	STREAM_RUNS,  /* The recorder has started, and `reached_ns` may have moved on. */
};

/* Call live_stream_close() whatever the result. It leaves @fd open. */
int live_stream_open(struct live_stream *stream, int fd, struct error *err);
/* Waits for news. Gives a stream_step, or -1. */
int live_stream_read(struct live_stream *stream, struct error *err);
/* Drops what ends by @time_ns. */
void live_stream_forget(struct live_stream *stream, int64_t time_ns);
/* Makes the empty temporary file @out a finished journal of all that is not forgotten. */
int live_stream_copy(const struct live_stream *stream, struct file *out, struct error *err);
void live_stream_close(struct live_stream *stream);
