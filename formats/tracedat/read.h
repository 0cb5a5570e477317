/*
 * This header joins the parts of the trace.dat reader. read_header.c and read_options.c find each
 * CPU's data in each instance, read_stream.c walks one such stream, and read_lanes.c
 * queues its events for the merge.
 */
#pragma once

#include "base/files/codec.h"
#include "base/limits.h"
#include "formats/reader.h"
#include "formats/tracedat/read_clock.h"
#include "formats/tracedat/ring.h"

struct tracedat_instance {
	const char *name; /* "" for the top one */
	const char *clock;
	uint32_t tick_ns;
	uint32_t index;
	uint64_t table_offset; /* version 6: where its table of CPUs is */
	struct ring_layout layout;
	bool compressed;
};

/* The counts in a CPU's `stats` file at the end of the recording. */
struct tracedat_statistics {
	const char *instance;
	uint32_t cpu;
	uint64_t events, overwritten, dropped;
};

/* A stream is one CPU's data in one instance. */
struct tracedat_stream {
	struct merge_lane lane; /* comes first, so that a lane leads to its stream */
	const struct tracedat_instance *instance;
	uint32_t cpu;
	uint64_t offset, end; /* of what is still to be read */
	uint32_t chunks_left;
	bool started;
	bool is_cut; /* unreadable after the blocks already read */

	/* Queued events may lie in the old block, and a search for a stack may reach the next. */
	struct buffer old_block, block, next_block;
	bool block_has_queued_events;
	uint64_t block_offset, next_block_offset;
	bool has_next_block;
	bool next_block_follows_damage;
	struct ring_walker walker;

	/* The next event. A gap, when there is one, goes out before it. */
	struct ring_event event;
	int64_t time;
	bool has_event, has_gap;
	bool event_is_queued;
	struct event_gap gap;
	int64_t gap_start;
	uint64_t unplaced_losses; /* in the statistics, but counted by no page */
	bool has_stacks;
};

/* The header of a section of a version 7 file. */
struct tracedat_section {
	uint16_t id;
	bool compressed, has_title;
	uint64_t offset, body, size; /* the size is the body's, and may reach past the file */
};

/* Each thread that unpacks has its own. A zeroed one is ready. */
struct tracedat_unpacker {
	struct codec codec;
	struct buffer packed;
};

struct tracedat_file {
	struct trace *trace;
	const struct file *file;
	bool swap;
	int version;
	enum compression compression;
	struct tracedat_unpacker unpacker;
	struct unpack_ahead *unpack_ahead; /* or NULL */
	struct time_correction correction;
	const char *top_clock;
	uint64_t section_offsets[TRACEDAT_OPTION_MODULES + 1]; /* version 7, by option */
	uint64_t kallsyms_offset, kallsyms_size;	       /* version 6 */
	uint64_t text_offset; /* of a latency tracer's text, or 0 */
	const char *statistics_instance;
	char *last_boot; /* an instance's name, a colon, and its last_boot_info; or NULL */
	struct buffer moved_kallsyms; /* stands in for the file's symbols, if the flag is set */
	bool has_moved_kallsyms;

	ARRAY(struct tracedat_instance *) instances;
	ARRAY(struct tracedat_stream) streams;
	ARRAY(struct tracedat_statistics) statistics; /* of the CPUs that saw any event */

	size_t block_size;	       /* for data that is not compressed */
	uint64_t held_size;	       /* of all streams' blocks */
	struct tracedat_stream stated; /* has no events, and holds the next stated gap */
	size_t next_stated_gap;
	/* By id: the types that have had a plain event, and have their tid in the usual place. */
	ARRAY(const struct event_type *) plain_types;

	const struct event_type *kernel_stack; /* NULL unless stacks are wanted and possible */
	const struct event_type *user_stack;   /* or NULL */
	uint64_t stack[LIMIT_STACK_DEPTH];
};

/* read_header.c */
int tracedat_read_header(struct tracedat_file *dat, struct error *err);
int tracedat_read_u32(const struct tracedat_file *dat, uint64_t offset, uint32_t *value,
		      struct error *err);
int tracedat_read_section_header(const struct tracedat_file *dat, uint64_t offset,
				 struct tracedat_section *section, struct error *err);
int tracedat_read_kallsyms(const struct tracedat_file *dat, struct buffer *text, struct error *err);
/* Leaves @text empty if the file has no copy of /proc/modules. */
int tracedat_read_modules(struct tracedat_file *dat, struct buffer *text, struct error *err);
/* Reads the sizes and data of a compressed section or chunk, and moves @offset past them. */
int tracedat_read_packed(const struct tracedat_file *dat, struct tracedat_unpacker *unpacker,
			 uint64_t *offset, uint32_t limit, struct buffer *plain, struct error *err);
void tracedat_unpacker_free(struct tracedat_unpacker *unpacker);

/* read_last_boot.c: if the events are from an earlier boot, moves symbols and strings there. */
int tracedat_apply_last_boot(struct tracedat_file *dat, struct error *err);

/* read_latency.c: opens @text as a temporary file, which the caller closes even on failure. */
int tracedat_extract_text(struct tracedat_file *dat, struct file *text, struct error *err);

/* read_options.c */
int tracedat_read_option(struct tracedat_file *dat, uint16_t id, struct cursor *body,
			 struct error *err);
struct tracedat_instance *tracedat_add_instance(struct tracedat_file *dat, const char *name,
						uint32_t page_size, struct error *err);
int tracedat_add_stream(struct tracedat_file *dat, const struct tracedat_instance *instance,
			uint32_t cpu, uint64_t offset, uint64_t size, struct error *err);
/* Gives the clock that is in brackets among those listed in @text, or NULL. */
const char *tracedat_active_clock(struct tracedat_file *dat, struct cursor *text);

/* read_salvage.c: @first is the offset of a version 7 file's first section. */
void tracedat_find_metadata(struct tracedat_file *dat, uint64_t first);
/* Reports a cut that has spared all that is needed. */
int tracedat_check_end(struct tracedat_file *dat, uint64_t first, struct error *err);
/* Adds the streams of the buffer sections that no option lists. */
int tracedat_find_buffers(struct tracedat_file *dat, uint64_t first, struct error *err);
/* Ends each stream where the next one starts, if its size says otherwise. */
int tracedat_separate_streams(struct tracedat_file *dat, struct error *err);

/* read_stream.c */
int tracedat_stream_start(struct tracedat_file *dat, struct tracedat_stream *stream,
			  struct error *err);
/* Makes stream->event the next event. Gives false if its size or time cannot be right. */
bool tracedat_stream_accept(const struct tracedat_file *dat, struct tracedat_stream *stream);
/* Goes on from the walker's @step to the next event, noting any gap before it. */
int tracedat_stream_settle(struct tracedat_file *dat, struct tracedat_stream *stream,
			   enum ring_step step, int64_t lost, struct error *err);
/* Makes next_block the block after `block`, if there is one. */
int tracedat_stream_read_ahead(struct tracedat_file *dat, struct tracedat_stream *stream,
			       struct error *err);
void tracedat_stream_free(struct tracedat_stream *stream);

/* read_lanes.c */
void tracedat_start_lanes(struct tracedat_file *dat);
int tracedat_next_event(struct trace *trace, struct event *event, struct error *err);

/* read_stacks.c */
void tracedat_find_stack_types(struct tracedat_file *dat);
/* Gives @event, which is the stream's current one, the stack that was recorded after it. */
int tracedat_attach_stack(struct tracedat_file *dat, struct tracedat_stream *stream,
			  struct event *event, struct error *err);

/* dat->kernel_stack must be set, and @found long enough for an id. */
static inline bool tracedat_is_stack(const struct tracedat_file *dat,
				     const struct ring_event *found)
{
	uint16_t id = load_u16(found->payload, dat->swap);

	return id == dat->kernel_stack->id || (dat->user_stack && id == dat->user_stack->id);
}
