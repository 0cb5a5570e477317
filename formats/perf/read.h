/*
 * This header joins the parts of the perf.data reader.
 *
 * A perf.data is a series of dumps of the CPUs' buffers, not a sorted list, and its round markers
 * can be wrong or absent. So it is read twice. The first pass (index/walk.c) takes in the metadata
 * and notes each sequence, which is a row of records whose times do not fall. The second pass
 * (read_lanes.c) merges the sequences, and holds buffers for only those that overlap in time.
 *
 *   file        cpu0 100, cpu0 300 | cpu1 200, cpu1 400, cpu0 500 | cpu1 450
 *   sequences   A, from 100          B, from 200                    C, from 450
 *   merge       open A: 100; open B: 200, 300; close A: 400; open C: 450, 500
 *
 * A sequence becomes a lane of the merge when its first time is near, and is closed after its last
 * record. A gap is a sequence with no records, ranked after all records of its nanosecond.
 *
 * The first pass unpacks compressed records into a temporary file, because they form one zstd
 * stream that cannot be entered midway.
 */
#pragma once

#include "base/cursor.h"
#include "base/files/view.h"
#include "base/limits.h"
#include "formats/perf/layout.h"
#include "formats/reader.h"

#define PERF_RECORD_HEADER_SIZE 8
#define PERF_ATTR_CACHE_SIZE 8192
#define PERF_VIEW_SIZE ((size_t)2 << 20)
#define PERF_MOST_WORDS_IN_RECORD (65536 / 8)

/* One perf_event_attr. Offsets count from the start of a record, and 0 marks an absent field. */
struct perf_attr {
	uint32_t index;
	uint32_t pmu;
	uint64_t config, period, sample_type, read_format;
	uint64_t flags; /* bits of enum perf_attr_flag */
	int32_t clock_id;
	const char *name; /* from the file, or NULL */
	struct event_type *type;

	uint32_t ip_at, tid_at, time_at, id_at, cpu_at, period_at;
	uint32_t cgroup_back; /* counts back from a sample's end; 0 if it has no cgroup there */
	uint32_t fixed_size;  /* of a sample, up to its parts of varying size */
	uint32_t usual_size;  /* the least that perf_place_usual() takes, or UINT32_MAX for none */
	uint32_t
		plain_layout; /* equal for the same offsets; 0 if its samples are no plain events */
	/* Other records end in a trailer. These offsets count back from its end. */
	uint32_t trailer_size, tid_back, time_back, id_back, cpu_back;
};

/* Both passes need to know this much of a record. */
struct perf_record {
	const uint8_t *bytes;
	uint32_t type;
	uint16_t misc, size;
	const struct perf_attr *attr; /* NULL if the record yields no event */
	int64_t time;		      /* NO_VALUE if it has none */
	int32_t cpu;
};

/* A sequence is records that lie side by side in rising time. One with no size is a gap. */
struct perf_sequence {
	int64_t time;	 /* of the first */
	uint64_t offset; /* or the index of the gap */
	uint32_t size;
	uint32_t file;
	int64_t rank; /* its place among sequences of equal time */
};

struct perf_gap {
	struct event_gap gap;
	int32_t cpu;
};

/* The CPUs and threads that some counters were opened for. */
struct perf_targets {
	struct cpu_list cpus;
	struct map threads; /* a set of tids */
	bool has_any_cpu, has_any_thread;
};

/* Who tells of targets, most trusted first: the id index, by kind of event, and then the maps. */
enum perf_witness {
	WITNESS_TRACEPOINTS,
	WITNESS_COUNTERS,
	WITNESS_DUMMIES,
	WITNESS_MAPS,
};

/* An event points here when the record's own bytes will not do. */
struct perf_scratch {
	uint64_t stack[PERF_MOST_WORDS_IN_RECORD];
	struct counter_value values[PERF_MOST_WORDS_IN_RECORD];
	struct event_counters counters;
	struct event_mmap mmap;
};

struct perf_file {
	struct trace *trace;
	bool swap;
	bool is_pipe;
	bool is_compressed;
	bool is_unfinished; /* perf record never came back to fill in the header */
	uint64_t data_offset, data_end;
	struct buffer packed_kallsyms;
	struct buffer kallsyms;
	struct buffer split_record; /* simpleperf's, as far as it has come */

	ARRAY(const char *) arguments; /* of the recorder, its own name first */
	struct perf_targets targets[WITNESS_MAPS + 1];
	bool is_per_task; /* something other than the targets shows it */

	ARRAY(struct perf_attr *) attrs;
	struct map attr_by_id;
	/* This caches that map without probing, which works because the kernel counts ids up. */
	struct {
		uint64_t id;
		const struct perf_attr *attr;
	} attr_cache[PERF_ATTR_CACHE_SIZE];
	uint32_t id_at;	  /* in every sample */
	uint64_t id_mask; /* 0 if samples need no id, which then finds the first attribute */
	bool writes_backward;
	uint64_t sample_types; /* of all attributes, and PERF_SAMPLE_AUX for any AUX data */

	ARRAY(struct file) files; /* the first is the input's own */
	ARRAY(struct perf_sequence) sequences;
	ARRAY(struct perf_gap) gaps;
	uint64_t untimed_samples, timed_samples;

	struct map cgroup_paths; /* by the id that samples have */
	struct map sightings;	 /* by tid: the cgroup that its samples last showed */

	struct deferred_chains *deferred; /* NULL if there are none, or stacks are not wanted */

	size_t next_sequence;
	/* Records of one time that proved damaged. Their gaps go out after that nanosecond. */
	ARRAY(struct perf_gap) damaged;
	size_t next_damaged;
	struct perf_scratch scratch;
};

static inline bool perf_attr_has(const struct perf_attr *attr, enum perf_attr_flag flag)
{
	return attr->flags >> flag & 1;
}

/* read_header.c reads the file header, the attribute table and the feature table. */
int perf_read_header(struct perf_file *perf, struct error *err);

/* read_attrs.c */
struct perf_attr *perf_add_attr(struct perf_file *perf, struct cursor *cur, struct error *err);
/* Gives the attribute with that id, or NULL. perf_attr_of_id() is faster. */
__attribute__((cold, pure)) const struct perf_attr *perf_find_attr(const struct perf_file *perf,
								   uint64_t id);
void perf_add_ids(struct perf_file *perf, struct perf_attr *attr, struct cursor *ids);
/* Gives every attribute its event type, once all metadata has been read. */
int perf_bind_types(struct perf_file *perf, struct error *err);

/* read_cover.c: takes an id index, a thread map or a CPU map. */
int perf_read_targets(struct perf_file *perf, uint32_t type, struct cursor *body,
		      struct error *err);
/* Fills in the trace's cover, once all metadata has been read. */
void perf_state_cover(struct perf_file *perf);

/* read_features.c */
int perf_read_feature(struct perf_file *perf, uint64_t feature, struct cursor *body,
		      struct error *err);
int perf_read_feature_at(struct perf_file *perf, uint64_t feature, const struct file *file,
			 uint64_t offset, uint64_t size, struct error *err);
/* Takes the metadata from a record that is not a sample. In pipe mode, all metadata comes so. */
int perf_read_metadata_record(struct perf_file *perf, const struct perf_record *record,
			      uint64_t offset, struct error *err);

/* read_simpleperf.c takes records of types that perf does not know, and a feature of facts. */
int perf_read_simpleperf_record(struct perf_file *perf, uint32_t type, struct cursor *body,
				struct error *err);
void perf_read_simpleperf_facts(struct perf_file *perf, struct cursor *cur);

/* index/walk.c */
int perf_index(struct perf_file *perf, struct error *err);

/*
 * read_lanes.c feeds the sequences to the trace's merge. An event that is not plain is queued with
 * its record as the payload, its offset as the place and its attribute's index as the tid. A gap
 * has no payload, and its index as the place.
 */
void perf_start_lanes(struct perf_file *perf);

/*
 * index/resume.c moves @offset to the next sound sample, or past @end if there is none. @time is
 * that of a recent record, or 0.
 */
int perf_find_sample(const struct perf_file *perf, const struct file *file, int64_t time,
		     uint64_t *offset, uint64_t end, struct error *err);

/* read_record.c gives 1 with @event filled, 0 if the record yields none, or -1 if it is damaged. */
int perf_decode(struct perf_file *perf, const struct perf_record *record, struct event *event,
		struct error *err);
/* Reads the mapping in an MMAP or MMAP2 record. Gives false if the record is too short. */
bool perf_decode_mmap(const struct perf_file *perf, const struct perf_record *record,
		      struct event_mmap *mmap);
/* Finds a whole record's attribute, time and CPU. */
int perf_place(const struct perf_file *perf, struct perf_record *record, struct error *err);

static inline void perf_record_init(struct perf_record *record, const uint8_t *bytes, bool swap)
{
	record->bytes = bytes;
	record->type = load_u32(bytes, swap);
	record->misc = load_u16(bytes + 4, swap);
	record->size = load_u16(bytes + 6, swap);
}

/* Gives a cursor over what follows the header of a record that lies at @offset. */
static inline struct cursor perf_record_body(const struct perf_file *perf,
					     const struct perf_record *record, uint64_t offset)
{
	return cursor_over(record->bytes + PERF_RECORD_HEADER_SIZE,
			   record->size - PERF_RECORD_HEADER_SIZE, offset + PERF_RECORD_HEADER_SIZE,
			   perf->swap);
}

/* Takes the word that a sample has at perf->id_at. Gives NULL if the file does not describe it. */
static inline const struct perf_attr *perf_attr_of_id(const struct perf_file *perf, uint64_t word)
{
	uint64_t id = word & perf->id_mask;

	return likely(perf->attr_cache[id % PERF_ATTR_CACHE_SIZE].id == id)
		       ? perf->attr_cache[id % PERF_ATTR_CACHE_SIZE].attr
		       : perf_find_attr(perf, id);
}

/*
 * Both passes spend their time on samples in this machine's byte order with a time and a CPU.
 * If one lies whole in the @room bytes at @bytes, this does perf_record_init() and perf_place().
 */
static inline bool perf_place_usual(const struct perf_file *perf, struct perf_record *record,
				    const uint8_t *bytes, size_t room)
{
	view_prefetch(bytes);
	if (unlikely(room < perf->id_at + 8 || load_u32(bytes, false) != PERF_RECORD_SAMPLE))
		return false;

	uint16_t size = load_u16(bytes + 6, false);
	const struct perf_attr *attr = perf_attr_of_id(perf, load_u64(bytes + perf->id_at, false));

	if (unlikely(!attr || size < attr->usual_size || size > room))
		return false;

	uint64_t time = load_u64(bytes + attr->time_at, false);
	uint32_t cpu = load_u32(bytes + attr->cpu_at, false);

	*record = (struct perf_record){
		bytes,	       PERF_RECORD_SAMPLE, load_u16(bytes + 4, false), size, attr,
		(int64_t)time, (int32_t)cpu
	};
	return likely(time < (uint64_t)LIMIT_TIME && cpu < LIMIT_CPUS);
}
