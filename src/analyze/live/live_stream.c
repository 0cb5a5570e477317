#include "analyze/live/live_stream.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/files/file.h"
#include "base/limits.h"
#include "formats/summary/summary.h"

int live_stream_open(struct live_stream *stream, int fd, struct error *err)
{
	*stream = (struct live_stream){
		.fd = fd, .start_ns = NO_VALUE, .reached_ns = NO_VALUE, .spool.fd = -1
	};
	return file_open_temporary(&stream->spool, err);
}

/* Appends @size bytes to @out. Gives 1, or 0 if the stream ends first, or -1. */
static int read_more(int fd, struct buffer *out, size_t size, struct error *err)
{
	uint8_t *room = buffer_reserve(out, size);

	for (size_t done = 0; done < size;) {
		ssize_t got = read(fd, room + done, size - done);

		if (got == 0)
			return 0;
		if (got < 0 && errno != EINTR)
			return error_errno(err, "cannot read from the recorder");
		done += (size_t)MAX(got, 0);
	}
	out->size += size;
	return 1;
}

static int read_header(struct live_stream *stream, struct error *err)
{
	int status = read_more(stream->fd, &stream->head, JOURNAL_HEADER_SIZE, err);

	if (status > 0 && !journal_probe(stream->head.data, stream->head.size))
		return error_set(err, "the recorder's output is not a journal");
	stream->has_sums = status > 0 && summary_probe(stream->head.data, stream->head.size);
	return status;
}

/* Checksums are left to whoever reads a copy. */
static int read_record(struct live_stream *stream, uint32_t *type, struct error *err)
{
	struct buffer *record = &stream->record;
	int status = stream->head.size ? 1 : read_header(stream, err);

	record->size = 0;
	if (status > 0)
		status = read_more(stream->fd, record, JOURNAL_RECORD_HEADER_SIZE, err);
	if (status <= 0)
		return status;

	struct journal_record head = journal_record_of(record->data, 0);

	*type = head.type;
	if (head.size > LIMIT_SECTION_SIZE)
		return error_set(err, "the recorder's output is damaged");
	return read_more(stream->fd, record, head.size, err);
}

/* An interval of sums and a checkpoint of events both begin with two times. */
static int add_mark(struct live_stream *stream, struct error *err)
{
	int64_t times[2];

	if (stream->record.size < JOURNAL_RECORD_HEADER_SIZE + sizeof(times))
		return error_set(err, "the recorder does not say how far it has come");
	memcpy(times, stream->record.data + JOURNAL_RECORD_HEADER_SIZE, sizeof(times));
	if (times[0] < 0 || times[1] < times[0] || times[1] >= LIMIT_TIME)
		return error_set(err, "the recorder's times are out of order");
	*array_push(&stream->marks) = (struct stream_mark){ times[1], stream->spool.size };
	if (stream->start_ns == NO_VALUE)
		stream->start_ns = times[0];
	stream->reached_ns = times[1];
	return STREAM_RUNS;
}

int live_stream_read(struct live_stream *stream, struct error *err)
{
	const struct buffer *record = &stream->record;

	for (;;) {
		uint32_t type = 0;
		int status = read_record(stream, &type, err);

		if (status <= 0)
			return status < 0 ? -1 : STREAM_BROKE;
		if (type == JOURNAL_END)
			return STREAM_ENDED;
		if (type == JOURNAL_CHECKPOINT)
			return stream->has_sums ? STREAM_RUNS : add_mark(stream, err);
		if (type != JOURNAL_FTRACE_PAGES && type != JOURNAL_SUMS_INTERVAL &&
		    type != JOURNAL_SUMS_HISTOGRAMS)
			buffer_put(&stream->head, record->data, record->size);
		else if (file_append(&stream->spool, record->data, record->size, err) < 0)
			return -1;
		if (type == JOURNAL_SUMS_INTERVAL)
			return add_mark(stream, err);
	}
}

void live_stream_forget(struct live_stream *stream, int64_t time_ns)
{
	struct stream_mark *marks = stream->marks.items;
	size_t old = 0;

	while (old < stream->marks.count && marks[old].time_ns <= time_ns)
		stream->spool_start = marks[old++].end;
	if (!old)
		return;
	stream->marks.count -= old;
	memmove(marks, marks + old, stream->marks.count * sizeof(*marks));
	/* Where this fails, the spool only takes more room. */
	fallocate(stream->spool.fd, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, 0,
		  (off_t)stream->spool_start);
}

int live_stream_copy(const struct live_stream *stream, struct file *out, struct error *err)
{
	const struct stream_mark *marks = stream->marks.items;
	uint64_t end =
		stream->marks.count ? marks[stream->marks.count - 1].end : stream->spool_start;
	SCOPED(journal_writer_free) struct journal_writer ending = { .fd = out->fd };

	if (file_append(out, stream->head.data, stream->head.size, err) < 0 ||
	    file_copy(&stream->spool, stream->spool_start, end - stream->spool_start, out->fd,
		      err) < 0 ||
	    journal_add(&ending, JOURNAL_END, 0, NULL, 0, err) < 0)
		return -1;
	return journal_flush(&ending, err);
}

void live_stream_close(struct live_stream *stream)
{
	buffer_free(&stream->head);
	buffer_free(&stream->record);
	file_close(&stream->spool);
	free(stream->marks.items);
}
