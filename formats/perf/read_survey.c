#include "formats/perf/read_survey.h"

#include <stdatomic.h>
#include <stdlib.h>

#include "base/relay.h"

#define LEAST_FILE_SIZE (4U << 20)
#define BLOCK_SIZE ((size_t)256 << 10)
/* Short bursts are not worth their memory, which must stay flat. */
#define SHORTEST_BURST 4096
#define LONGEST_BURST (1U << 28)
#define MOST_BURSTS 200000

struct placed_burst {
	uint64_t offset;
	struct sample_burst burst;
};

struct perf_survey {
	const struct perf_file *perf;
	struct file file;
	uint64_t start, end;
	pthread_t thread;
	bool joined;
	atomic_bool unwanted;
	ARRAY(struct placed_burst) bursts;
	size_t next;
};

static void note_burst(struct perf_survey *survey, uint64_t offset,
		       const struct sample_burst *burst)
{
	struct placed_burst *last =
		survey->bursts.count ? &survey->bursts.items[survey->bursts.count - 1] : NULL;

	if (last && last->offset + last->burst.size == offset && last->burst.cpu == burst->cpu &&
	    last->burst.last_time <= burst->first_time && last->burst.size < LONGEST_BURST) {
		last->burst.size += burst->size;
		last->burst.count += burst->count;
		last->burst.last_time = burst->last_time;
	} else if (burst->size >= SHORTEST_BURST && survey->bursts.count < MOST_BURSTS) {
		*array_push(&survey->bursts) = (struct placed_burst){ offset, *burst };
	}
}

/* Gives how many bytes it got through; 0 ends the survey. */
static size_t survey_block(struct perf_survey *survey, const struct buffer *block, uint64_t offset)
{
	struct perf_record record;
	struct sample_burst burst;
	size_t at = 0;

	while (block->size - at >= PERF_RECORD_HEADER_SIZE) {
		perf_record_init(&record, block->data + at, survey->perf->swap);
		if (record.size < PERF_RECORD_HEADER_SIZE || record.size > block->size - at)
			break;
		sample_burst_measure(&burst, survey->perf, block->data + at, block->size - at);
		if (burst.size)
			note_burst(survey, offset + at, &burst);
		at += burst.size ? burst.size : record.size;
	}
	return at;
}

static void *run_survey(void *context)
{
	struct perf_survey *survey = context;
	uint64_t offset = survey->start;
	SCOPED(buffer_free) struct buffer block = { 0 };
	struct error ignored;
	size_t step = 1;

	/* A compressed file shows no sample, and the search must not go on to its end. */
	if (perf_find_sample(survey->perf, &survey->file, 0, &offset, offset + BLOCK_SIZE,
			     &ignored) < 0)
		return NULL;
	while (step && offset < survey->end && !survey->unwanted &&
	       survey->bursts.count < MOST_BURSTS &&
	       file_read_block(&survey->file, offset, MIN(BLOCK_SIZE, survey->end - offset), &block,
			       &ignored) == 0) {
		step = survey_block(survey, &block, offset);
		offset += step;
	}
	return NULL;
}

struct perf_survey *perf_survey_start(const struct perf_file *perf, uint64_t offset, uint64_t end)
{
	if (end < offset + LEAST_FILE_SIZE || perf->is_pipe || perf->writes_backward ||
	    !has_second_cpu())
		return NULL;

	struct perf_survey *survey = allocate(1, sizeof(*survey));

	survey->perf = perf;
	survey->file = perf->files.items[0];
	survey->start = offset + (end - offset) / 16 * 8;
	survey->end = end;
	if (pthread_create(&survey->thread, NULL, run_survey, survey) == 0)
		return survey;
	free(survey);
	return NULL;
}

static void join(struct perf_survey *survey)
{
	if (!survey->joined)
		pthread_join(survey->thread, NULL);
	survey->joined = true;
}

const struct sample_burst *perf_survey_burst_at(struct perf_survey *survey, uint64_t offset)
{
	if (!survey || offset < survey->start)
		return NULL;
	join(survey);
	while (survey->next < survey->bursts.count &&
	       survey->bursts.items[survey->next].offset < offset)
		survey->next++;
	if (survey->next == survey->bursts.count ||
	    survey->bursts.items[survey->next].offset != offset)
		return NULL;
	return &survey->bursts.items[survey->next].burst;
}

void perf_survey_free(struct perf_survey *survey)
{
	if (!survey)
		return;
	survey->unwanted = true;
	join(survey);
	free(survey->bursts.items);
	free(survey);
}
