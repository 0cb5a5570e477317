/* Hands batches of bytes from one thread to another, in order, through a few reused buffers. */
#pragma once

#include <pthread.h>

#include "base/containers/buffer.h"

/* A batch is passed on at about this size, so that a few of them stay in the cache. */
#define RELAY_BATCH_SIZE (64U << 10)
#define RELAY_FEW_BATCHES 8
/* These are for a producer that works in bursts. */
#define RELAY_MANY_BATCHES 64

struct relay {
	pthread_mutex_t lock;
	pthread_cond_t changed;
	pthread_t thread;
	uint64_t filled, emptied; /* how many batches so far */
	size_t batch_count;
	bool closed;
	/* The padding keeps the two threads from fighting over a cache line. */
	struct {
		struct buffer bytes;
		char padding[128];
	} batches[RELAY_MANY_BATCHES];
};

/* Runs @work on a second thread, as either end. Gives false if no CPU or thread is to be had. */
bool relay_start(struct relay *relay, size_t batch_count, void *(*work)(void *), void *context);
/* The producer takes an empty batch, fills it and passes it. It gets NULL once the relay closes. */
struct buffer *relay_take_empty(struct relay *relay);
void relay_pass(struct relay *relay);
/* The consumer takes a batch, uses it and returns it. It gets NULL after a closed relay's last. */
struct buffer *relay_take_full(struct relay *relay);
void relay_return(struct relay *relay);
/* Either end may say that it is done. */
void relay_close(struct relay *relay);
/* Closes it, waits for the second thread, and frees the batches. */
void relay_finish(struct relay *relay);

/* Gives how many CPUs this process may run on at once. */
size_t usable_cpu_count(void);

static inline bool has_second_cpu(void)
{
	return usable_cpu_count() > 1;
}

/* Call this ahead of filling a batch: its cache lines are still the other CPU's. */
static inline void relay_claim_line(void *address)
{
#ifdef __x86_64__
	/* The builtin would only ask to share it, unless the build were for newer CPUs alone. */
	__asm__ volatile("prefetchw (%0)" : : "r"(address));
#else
	__builtin_prefetch(address, 1);
#endif
}
