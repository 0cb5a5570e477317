#include "base/relay.h"

#include <sched.h>

size_t usable_cpu_count(void)
{
	cpu_set_t allowed;

	/* It fails only on a machine with more CPUs than the set can hold. */
	return sched_getaffinity(0, sizeof(allowed), &allowed) < 0 ? CPU_SETSIZE
								   : (size_t)CPU_COUNT(&allowed);
}

bool relay_start(struct relay *relay, size_t batch_count, void *(*work)(void *), void *context)
{
	*relay = (struct relay){ .lock = PTHREAD_MUTEX_INITIALIZER,
				 .changed = PTHREAD_COND_INITIALIZER,
				 .batch_count = batch_count };
	return has_second_cpu() && pthread_create(&relay->thread, NULL, work, context) == 0;
}

struct buffer *relay_take_empty(struct relay *relay)
{
	struct buffer *batch = NULL;

	pthread_mutex_lock(&relay->lock);
	while (!relay->closed && relay->filled - relay->emptied == relay->batch_count)
		pthread_cond_wait(&relay->changed, &relay->lock);
	if (!relay->closed) {
		batch = &relay->batches[relay->filled % relay->batch_count].bytes;
		batch->size = 0;
	}
	pthread_mutex_unlock(&relay->lock);
	return batch;
}

struct buffer *relay_take_full(struct relay *relay)
{
	struct buffer *batch = NULL;

	pthread_mutex_lock(&relay->lock);
	while (!relay->closed && relay->filled == relay->emptied)
		pthread_cond_wait(&relay->changed, &relay->lock);
	if (relay->filled != relay->emptied)
		batch = &relay->batches[relay->emptied % relay->batch_count].bytes;
	pthread_mutex_unlock(&relay->lock);
	return batch;
}

/* Waking a thread is costly, so a sleeper is left until it has half the batches to work on. */
static void count_batch(struct relay *relay, uint64_t *counter)
{
	pthread_mutex_lock(&relay->lock);
	++*counter;

	bool is_half = relay->filled - relay->emptied == relay->batch_count / 2;

	pthread_mutex_unlock(&relay->lock);
	if (is_half)
		pthread_cond_signal(&relay->changed);
}

void relay_pass(struct relay *relay)
{
	count_batch(relay, &relay->filled);
}

void relay_return(struct relay *relay)
{
	count_batch(relay, &relay->emptied);
}

void relay_close(struct relay *relay)
{
	pthread_mutex_lock(&relay->lock);
	relay->closed = true;
	pthread_cond_broadcast(&relay->changed);
	pthread_mutex_unlock(&relay->lock);
}

void relay_finish(struct relay *relay)
{
	relay_close(relay);
	pthread_join(relay->thread, NULL);
	for (size_t i = 0; i < relay->batch_count; i++)
		buffer_free(&relay->batches[i].bytes);
}
