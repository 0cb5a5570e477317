#include "formats/tracedat/unpack_ahead.h"

#include <stdlib.h>

#include "base/relay.h"

/* Starting a thread costs as much as unpacking this much of a file. */
#define LEAST_BYTES (64U << 10)
/* Beyond this many, the reader cannot keep up. */
#define MOST_WORKERS 4
/* Larger batches would leave the cache before the reader comes to them. */
#define MOST_CHUNKS 4
/* All streams share this for each of their two batches. */
#define BATCHES_TOTAL ((size_t)16 << 20)
#define BATCH_LARGEST ((size_t)2 << 20)

struct chunk_batch {
	struct unpacked_chunk {
		uint64_t offset, end;
		struct buffer bytes;
	} chunks[MOST_CHUNKS];
	size_t count, taken;
};

struct stream_ahead {
	struct chunk_batch ready, coming;
	bool is_asked;
	bool is_done;	      /* under the lock */
	uint64_t offset, end; /* of what was asked for */
	struct stream_ahead *next_queued;
};

struct unpack_ahead {
	const struct tracedat_file *dat;
	struct stream_ahead *streams;
	size_t batch_size;
	pthread_t workers[MOST_WORKERS];
	size_t worker_count;

	pthread_mutex_t lock;
	pthread_cond_t asked, done;
	struct stream_ahead *queue, **queue_end;
	bool is_stopped;
};

static void unpack_batch(const struct unpack_ahead *ahead, struct tracedat_unpacker *unpacker,
			 struct stream_ahead *stream)
{
	struct chunk_batch *batch = &stream->coming;
	uint64_t offset = stream->offset;
	size_t room = ahead->batch_size;
	struct error ignored;

	for (batch->count = batch->taken = 0; batch->count < MOST_CHUNKS && offset < stream->end;
	     batch->count++) {
		struct unpacked_chunk *chunk = &batch->chunks[batch->count];

		chunk->offset = offset;
		ignored = (struct error){ 0 };
		if (tracedat_read_packed(ahead->dat, unpacker, &offset, (uint32_t)room,
					 &chunk->bytes, &ignored) < 0)
			break;
		chunk->end = offset;
		room -= chunk->bytes.size;
	}
}

static void *work(void *context)
{
	struct unpack_ahead *ahead = context;
	SCOPED(tracedat_unpacker_free) struct tracedat_unpacker unpacker = { 0 };

	pthread_mutex_lock(&ahead->lock);
	while (!ahead->is_stopped) {
		struct stream_ahead *stream = ahead->queue;

		if (!stream) {
			pthread_cond_wait(&ahead->asked, &ahead->lock);
			continue;
		}
		if (!(ahead->queue = stream->next_queued))
			ahead->queue_end = &ahead->queue;
		pthread_mutex_unlock(&ahead->lock);
		unpack_batch(ahead, &unpacker, stream);
		pthread_mutex_lock(&ahead->lock);
		stream->is_done = true;
		pthread_cond_signal(&ahead->done);
	}
	pthread_mutex_unlock(&ahead->lock);
	return NULL;
}

struct unpack_ahead *unpack_ahead_start(const struct tracedat_file *dat)
{
	size_t cpus = usable_cpu_count();

	if (cpus < 2 || dat->compression == COMPRESSION_NONE ||
	    dat->trace->bytes_total < LEAST_BYTES)
		return NULL;

	struct unpack_ahead *ahead = allocate(1, sizeof(*ahead));
	/* The reader and the model get a CPU each, unless there are only two. */
	size_t wanted = MIN(MAX(cpus - 2, 1), MOST_WORKERS);

	*ahead = (struct unpack_ahead){
		.dat = dat,
		.streams = allocate(dat->streams.count, sizeof(*ahead->streams)),
		.batch_size = MIN(BATCHES_TOTAL / dat->streams.count, BATCH_LARGEST),
		.lock = PTHREAD_MUTEX_INITIALIZER,
		.asked = PTHREAD_COND_INITIALIZER,
		.done = PTHREAD_COND_INITIALIZER,
		.queue_end = &ahead->queue,
	};
	while (ahead->worker_count < wanted &&
	       pthread_create(&ahead->workers[ahead->worker_count], NULL, work, ahead) == 0)
		ahead->worker_count++;
	dat->trace->helper_threads = ahead->worker_count;
	if (ahead->worker_count)
		return ahead;
	unpack_ahead_stop(ahead);
	return NULL;
}

static void ask(struct unpack_ahead *ahead, struct stream_ahead *stream, uint64_t offset)
{
	if (stream->is_asked || offset >= stream->end)
		return;
	stream->is_asked = true;
	stream->offset = offset;
	stream->next_queued = NULL;
	pthread_mutex_lock(&ahead->lock);
	stream->is_done = false;
	*ahead->queue_end = stream;
	ahead->queue_end = &stream->next_queued;
	pthread_mutex_unlock(&ahead->lock);
	pthread_cond_signal(&ahead->asked);
}

static struct stream_ahead *find_stream(const struct unpack_ahead *ahead,
					const struct tracedat_stream *stream)
{
	return &ahead->streams[stream - ahead->dat->streams.items];
}

void unpack_ahead_ask(struct unpack_ahead *ahead, const struct tracedat_stream *stream)
{
	struct stream_ahead *own = ahead ? find_stream(ahead, stream) : NULL;

	/* No worker would take a chunk that is as large as the last. */
	if (!own || own->is_asked || own->ready.taken < own->ready.count ||
	    stream->next_block.size > ahead->batch_size)
		return;
	own->end = stream->end;
	ask(ahead, own, stream->offset);
}

/* Waits for the batch that is on its way, makes it the ready one, and asks for the next. */
static void receive(struct unpack_ahead *ahead, struct stream_ahead *stream)
{
	struct chunk_batch used = stream->ready;

	pthread_mutex_lock(&ahead->lock);
	while (!stream->is_done)
		pthread_cond_wait(&ahead->done, &ahead->lock);
	pthread_mutex_unlock(&ahead->lock);
	stream->is_asked = false;
	stream->ready = stream->coming;
	stream->coming = used;
	if (stream->ready.count)
		ask(ahead, stream, stream->ready.chunks[stream->ready.count - 1].end);
}

bool unpack_ahead_take(struct unpack_ahead *ahead, struct tracedat_stream *stream)
{
	if (!ahead)
		return false;

	struct stream_ahead *own = find_stream(ahead, stream);
	struct chunk_batch *ready = &own->ready;

	if (ready->taken == ready->count && own->is_asked)
		receive(ahead, own);
	if (ready->taken == ready->count || ready->chunks[ready->taken].offset != stream->offset) {
		ready->taken = ready->count;
		return false;
	}

	struct unpacked_chunk *chunk = &ready->chunks[ready->taken++];
	struct buffer used = stream->next_block;

	stream->next_block = chunk->bytes;
	stream->offset = chunk->end;
	/* Buffers that are much larger than their chunks must not pile up. */
	if (used.capacity / 4 > chunk->bytes.size)
		buffer_free(&used);
	chunk->bytes = used;
	return true;
}

void unpack_ahead_stop(struct unpack_ahead *ahead)
{
	if (!ahead)
		return;
	pthread_mutex_lock(&ahead->lock);
	ahead->is_stopped = true;
	pthread_cond_broadcast(&ahead->asked);
	pthread_mutex_unlock(&ahead->lock);
	for (size_t i = 0; i < ahead->worker_count; i++)
		pthread_join(ahead->workers[i], NULL);
	for (size_t i = 0; i < ahead->dat->streams.count * MOST_CHUNKS; i++) {
		buffer_free(&ahead->streams[i / MOST_CHUNKS].ready.chunks[i % MOST_CHUNKS].bytes);
		buffer_free(&ahead->streams[i / MOST_CHUNKS].coming.chunks[i % MOST_CHUNKS].bytes);
	}
	free(ahead->streams);
	free(ahead);
}
