#include "formats/perf/index/scout.h"

#include <stdatomic.h>
#include <stdlib.h>

#include "base/relay.h"

#define LEAST_FILE_SIZE (4U << 20)
#define FARTHEST_SEARCH ((size_t)256 << 10)
/* Short bursts are not worth their memory, which must stay flat. */
#define SHORTEST_BURST 4096
#define LONGEST_BURST (1U << 28)
#define MOST_BURSTS 200000

struct placed_burst {
	uint64_t offset;
	struct sample_burst burst;
};

struct perf_scout {
	const struct perf_file *perf;
	struct file file;
	uint64_t start, end;
	pthread_t thread;
	bool joined;
	atomic_bool unwanted;
	ARRAY(struct placed_burst) bursts;
	size_t next;
};

static void note_burst(struct perf_scout *scout, uint64_t offset, const struct sample_burst *burst)
{
	struct placed_burst *last =
		scout->bursts.count ? &scout->bursts.items[scout->bursts.count - 1] : NULL;

	if (last && last->offset + last->burst.size == offset && last->burst.cpu == burst->cpu &&
	    last->burst.last_time <= burst->first_time && last->burst.size < LONGEST_BURST) {
		last->burst.size += burst->size;
		last->burst.count += burst->count;
		last->burst.last_time = burst->last_time;
	} else if (burst->size >= SHORTEST_BURST && scout->bursts.count < MOST_BURSTS) {
		*array_push(&scout->bursts) = (struct placed_burst){ offset, *burst };
	}
}

/* Gives how many bytes it got through; 0 ends the scouting. */
static size_t scout_block(struct perf_scout *scout, const struct file_view *block, uint64_t offset)
{
	struct perf_record record;
	struct sample_burst burst;
	size_t at = 0;

	while (block->size - at >= PERF_RECORD_HEADER_SIZE) {
		perf_record_init(&record, block->data + at, scout->perf->swap);
		if (record.size < PERF_RECORD_HEADER_SIZE || record.size > block->size - at)
			break;
		sample_burst_measure(&burst, scout->perf, block->data + at, block->size - at);
		if (burst.size)
			note_burst(scout, offset + at, &burst);
		at += burst.size ? burst.size : record.size;
	}
	return at;
}

static void *run_scout(void *context)
{
	struct perf_scout *scout = context;
	uint64_t offset = scout->start;
	SCOPED(view_free) struct file_view block = { 0 };
	struct error ignored;
	size_t step = 1;

	/* A compressed file shows no sample, and the search must not go on to its end. */
	if (perf_find_sample(scout->perf, &scout->file, 0, &offset, offset + FARTHEST_SEARCH,
			     &ignored) < 0)
		return NULL;
	while (step && offset < scout->end && !scout->unwanted &&
	       scout->bursts.count < MOST_BURSTS &&
	       view_move(&block, &scout->file, offset,
			 size_within(scout->end - offset, PERF_VIEW_SIZE), &ignored) == 0) {
		step = scout_block(scout, &block, offset);
		offset += step;
	}
	return NULL;
}

struct perf_scout *perf_scout_start(const struct perf_file *perf, uint64_t offset, uint64_t end)
{
	if (end < offset + LEAST_FILE_SIZE || perf->is_pipe || perf->writes_backward ||
	    !has_second_cpu())
		return NULL;

	struct perf_scout *scout = allocate(1, sizeof(*scout));

	scout->perf = perf;
	scout->file = perf->files.items[0];
	scout->start = offset + (end - offset) / 16 * 8;
	scout->end = end;
	if (pthread_create(&scout->thread, NULL, run_scout, scout) == 0)
		return scout;
	free(scout);
	return NULL;
}

static void join(struct perf_scout *scout)
{
	if (!scout->joined)
		pthread_join(scout->thread, NULL);
	scout->joined = true;
}

const struct sample_burst *perf_scout_burst_at(struct perf_scout *scout, uint64_t offset)
{
	if (!scout || offset < scout->start)
		return NULL;
	join(scout);
	while (scout->next < scout->bursts.count &&
	       scout->bursts.items[scout->next].offset < offset)
		scout->next++;
	if (scout->next == scout->bursts.count || scout->bursts.items[scout->next].offset != offset)
		return NULL;
	return &scout->bursts.items[scout->next].burst;
}

void perf_scout_free(struct perf_scout *scout)
{
	if (!scout)
		return;
	scout->unwanted = true;
	join(scout);
	free(scout->bursts.items);
	free(scout);
}
