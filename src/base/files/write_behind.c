#include "base/files/write_behind.h"

#include <fcntl.h>
#include <unistd.h>

#include "base/files/file.h"

#define BATCHES_ON_ONE_THREAD 4
#define SYNC_SIZE (4U << 20)
#define FLUSH_SIZE (16U << 20)

static void write_batch(struct write_behind *writer, const struct buffer *batch)
{
	writer->failed = writer->failed ||
			 write_all(writer->fd, batch->data, batch->size, &writer->error) < 0;
	writer->unsynced += batch->size;
	if (writer->will_sync && writer->unsynced >= SYNC_SIZE) {
		/* This only starts the writing. If that fails, the fsync() will say so. */
		sync_file_range(writer->fd, 0, 0, SYNC_FILE_RANGE_WRITE);
		writer->unsynced = 0;
	}
}

/* A disk may keep all that it was given in its cache, for the last fsync() to wait for. */
static void flush_disk(struct write_behind *writer)
{
	if (!writer->failed && fdatasync(writer->fd) < 0)
		writer->failed = error_errno(&writer->error, "cannot write") < 0;
}

static void *consume(void *context)
{
	struct write_behind *writer = context;
	const struct buffer *batch;
	size_t unflushed = 0;

	while (!writer->failed && (batch = relay_take_full(&writer->relay))) {
		write_batch(writer, batch);
		unflushed += batch->size;
		relay_return(&writer->relay);
		if (writer->will_sync && unflushed >= FLUSH_SIZE) {
			flush_disk(writer);
			unflushed = 0;
		}
	}
	relay_close(&writer->relay);
	return NULL;
}

int write_behind_put(struct write_behind *writer, struct buffer *bytes, struct error *err)
{
	/* Pages keep coming while the thread waits for the disk. */
	if (writer->batch_count++ == BATCHES_ON_ONE_THREAD)
		writer->is_relayed = relay_start(
			&writer->relay, writer->will_sync ? RELAY_MANY_BATCHES : RELAY_FEW_BATCHES,
			consume, writer);

	struct buffer *batch = writer->is_relayed ? relay_take_empty(&writer->relay) : NULL;

	if (batch) {
		const struct buffer empty = *batch;

		*batch = *bytes;
		*bytes = empty;
		relay_pass(&writer->relay);
		return 0;
	}
	/* There is no thread, or it has failed. */
	if (!writer->is_relayed)
		write_batch(writer, bytes);
	bytes->size = 0;
	return write_behind_finish(writer, err);
}

int write_behind_finish(struct write_behind *writer, struct error *err)
{
	if (writer->is_relayed)
		relay_finish(&writer->relay);
	writer->is_relayed = false;
	if (!writer->failed)
		return 0;
	*err = writer->error;
	return -1;
}
