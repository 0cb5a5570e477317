#include "html/timeline.h"

#include <stdlib.h>

#include "base/containers/buffer.h"
#include "base/containers/intern.h"
#include "html/detail.h"
#include "store/scan/fact_scan.h"

#define MOST_CELLS 49152
#define MOST_BINS 8192
#define FEWEST_BINS 16
#define WHOLE_SHARE 10000
/* Every anchor gets this many stretches at each end before any link gets more. */
#define STRETCHES_AT_EACH_END 8

/* The page's script lists them in this order. */
enum holder_kind {
	HOLDER_TASK,
	HOLDER_WORK,
	HOLDER_SOFTIRQ,
	HOLDER_IRQ,
	HOLDER_IDLE,
	HOLDER_UNKNOWN, /* what the others leave of a bin */
};

/* One bin of one CPU. */
struct bin {
	int64_t ns[HOLDER_UNKNOWN];
	bool was_offered; /* Its stretches are kept, or they cost too much. */
};

struct lane {
	int64_t cpu;
	struct bin *bins;
	struct detail detail;
	struct buffer rows; /* those of the dataset `detail`, of which the last is open */
	int64_t rows_end, stretches_passed;
};

/* A row of the timeline, cut to the window. */
struct lane_stretch {
	struct lane *lane;
	int64_t start, end; /* They count from the start of the window. */
	int64_t source, task;
	enum holder_kind kind;
};

struct overview {
	const struct timeline_request *request;
	struct fact_scan *facts;
	int64_t span, bin_ns, bin_count;
	int64_t budget;
	bool has_known_holder;
	ARRAY(struct lane) lanes;
	struct map lane_by_cpu;
	struct map kind_by_source; /* the kind plus 1 */
	struct intern_set holders;
	ARRAY(const int64_t *) holder_keys;
	struct arena arena;
};

static int add_lanes(struct overview *view, sqlite3 *db, struct error *err)
{
	SCOPED_STATEMENT *cpus = sql_prepare(db, err, "SELECT cpu FROM selected_cpus ORDER BY cpu");
	int status;

	while ((status = sql_step(cpus, err)) > 0)
		array_push(&view->lanes)->cpu = sqlite3_column_int64(cpus, 0);

	int64_t bins =
		MIN(MAX(MOST_CELLS / ((int64_t)view->lanes.count + 1), FEWEST_BINS), MOST_BINS);

	view->bin_ns = (view->span + bins - 1) / bins;
	view->bin_count = (view->span + view->bin_ns - 1) / view->bin_ns;
	for (size_t i = 0; i < view->lanes.count; i++) {
		struct lane *lane = &view->lanes.items[i];

		lane->bins =
			arena_alloc(&view->arena, (size_t)view->bin_count * sizeof(struct bin));
		for (int64_t at = 0; at < view->bin_count; at++)
			detail_mark(&lane->detail, at * view->bin_ns, (at + 1) * view->bin_ns);
		map_put(&view->lane_by_cpu, (uint64_t)lane->cpu, lane);
	}
	return status;
}

/* Gives NULL if the anchor's CPU is not selected. */
static struct lane *lane_of(const struct overview *view, const struct timeline_anchor *anchor)
{
	return map_get(&view->lane_by_cpu, (uint64_t)anchor->cpu);
}

/* A link shows a quarter of its length more on each side. */
static int64_t margin_of(const struct timeline_anchor *anchor)
{
	return (anchor->end - anchor->start) / 4 + 1;
}

static void mark_anchors(struct overview *view)
{
	for (size_t i = 0; i < view->request->anchors.count; i++) {
		const struct timeline_anchor *anchor = &view->request->anchors.items[i];
		struct lane *lane = lane_of(view, anchor);

		if (!lane)
			continue;
		detail_mark(&lane->detail, anchor->start, anchor->end);
		detail_mark(&lane->detail, anchor->start - margin_of(anchor),
			    anchor->end + margin_of(anchor));
	}
}

static int sort_sources(struct overview *view, sqlite3 *db, struct error *err)
{
	SCOPED_STATEMENT *sources = sql_prepare(
		db, err,
		"SELECT id, 1 + CASE class WHEN 'task' THEN %d WHEN 'idle' THEN %d WHEN 'unknown' "
		"THEN %d ELSE %d END FROM sources",
		HOLDER_TASK, HOLDER_IDLE, HOLDER_UNKNOWN, HOLDER_WORK);
	int status;

	while ((status = sql_step(sources, err)) > 0)
		map_put(&view->kind_by_source, (uint64_t)sqlite3_column_int64(sources, 0),
			(void *)(uintptr_t)sqlite3_column_int(sources, 1));
	return status;
}

/* Gives false if the row lies outside the selection. */
static bool read_stretch(const struct overview *view, const struct timeline_fact *fact,
			 struct lane_stretch *stretch)
{
	stretch->lane = map_get(&view->lane_by_cpu, (uint64_t)fact->cpu);
	stretch->start = MAX(fact->time - view->request->from, 0);
	stretch->end = MIN(fact->time + fact->duration - view->request->from, view->span);
	stretch->source = fact->source == NO_VALUE ? 0 : fact->source;
	stretch->task = fact->task == NO_VALUE ? 0 : fact->task;

	uintptr_t kind = (uintptr_t)map_get(&view->kind_by_source, (uint64_t)stretch->source);

	stretch->kind = kind ? (enum holder_kind)(kind - 1) : HOLDER_UNKNOWN;
	if (stretch->kind == HOLDER_WORK)
		stretch->kind += MIN((unsigned)fact->level, 2);
	return stretch->lane && stretch->start < stretch->end;
}

static int scan(struct overview *view,
		void (*take)(struct overview *view, struct lane_stretch *stretch),
		struct error *err)
{
	struct lane_stretch stretch;
	struct timeline_fact fact;
	int status;

	fact_scan_start(view->facts, view->request->from, view->request->to);
	while ((status = fact_scan_next(view->facts, &fact, err)) > 0)
		if (read_stretch(view, &fact, &stretch))
			take(view, &stretch);
	return status;
}

static void add_to_bins(struct overview *view, struct lane_stretch *stretch)
{
	int64_t at = stretch->start / view->bin_ns;

	detail_count(&stretch->lane->detail, stretch->end);
	view->has_known_holder |= stretch->kind != HOLDER_UNKNOWN;
	for (int64_t start = stretch->start, end; start < stretch->end; start = end, at++) {
		end = MIN(stretch->end, (at + 1) * view->bin_ns);
		if (stretch->kind != HOLDER_UNKNOWN)
			stretch->lane->bins[at].ns[stretch->kind] += end - start;
	}
}

/* Keeps a range of time if it takes at most one @share-th of what is left of the budget. */
static void offer_range(struct overview *view, struct lane *lane, int64_t from, int64_t to,
			int64_t share)
{
	view->budget -= detail_keep(&lane->detail, detail_range(&lane->detail, from, to),
				    view->budget / share);
}

static void offer_ends(struct overview *view, struct lane *lane,
		       const struct timeline_anchor *anchor)
{
	struct stretch_range head = detail_range(&lane->detail, anchor->start, anchor->end);
	struct stretch_range tail = head;

	head.end = MIN(head.end, head.first + STRETCHES_AT_EACH_END);
	tail.first = MAX(tail.first, tail.end - STRETCHES_AT_EACH_END);
	view->budget -= detail_keep(&lane->detail, head, view->budget);
	view->budget -= detail_keep(&lane->detail, tail, view->budget);
}

/* No anchor may take much of the budget, so that a long one leaves enough for the others. */
static void offer_anchors(struct overview *view)
{
	const struct timeline_anchor *anchors = view->request->anchors.items;
	size_t count = view->request->anchors.count;
	struct lane *lane;

	for (size_t i = 0; i < count; i++) {
		if (!(lane = lane_of(view, &anchors[i])))
			continue;
		if (anchors[i].is_worst_case)
			offer_range(view, lane, anchors[i].start, anchors[i].end, 8);
		offer_ends(view, lane, &anchors[i]);
	}
	for (size_t i = 0; i < count; i++)
		if ((lane = lane_of(view, &anchors[i])))
			offer_range(view, lane, anchors[i].start - margin_of(&anchors[i]),
				    anchors[i].end + margin_of(&anchors[i]), 16);
}

static void offer_bin(struct overview *view, struct lane *lane, int64_t at)
{
	if (!lane || at < 0 || at >= view->bin_count || lane->bins[at].was_offered)
		return;
	lane->bins[at].was_offered = true;
	offer_range(view, lane, at * view->bin_ns, (at + 1) * view->bin_ns, 1);
}

/* Offers the bins at @distance from the end of a worst case, on both sides. */
static void offer_ring(struct overview *view, const struct timeline_anchor *anchor,
		       struct lane *lane, int64_t distance)
{
	offer_bin(view, lane, anchor->end / view->bin_ns - distance);
	offer_bin(view, lane, anchor->end / view->bin_ns + distance);
}

static void offer_bins(struct overview *view)
{
	const struct timeline_anchor *anchors = view->request->anchors.items;
	size_t count = 0;
	/* An anchor's own CPU is this many rings ahead of the others. */
	const int64_t lead = 2;

	while (count < view->request->anchors.count && anchors[count].is_worst_case)
		count++;
	for (int64_t ring = 0; ring < view->bin_count + lead && view->budget; ring++) {
		for (size_t i = 0; i < count; i++)
			offer_ring(view, &anchors[i], lane_of(view, &anchors[i]), ring);
		for (size_t i = 0; ring >= lead && i < count; i++)
			for (size_t lane = 0; lane < view->lanes.count; lane++)
				offer_ring(view, &anchors[i], &view->lanes.items[lane],
					   ring - lead);
	}
	for (int64_t at = 0; at < view->bin_count; at++)
		for (size_t lane = 0; lane < view->lanes.count; lane++)
			offer_bin(view, &view->lanes.items[lane], at);
}

static void add_to_detail(struct overview *view, struct lane_stretch *stretch)
{
	struct lane *lane = stretch->lane;

	if (!detail_is_kept(&lane->detail, lane->stretches_passed++))
		return;

	/* Naming the task under each irq would multiply the holders. */
	bool has_task = stretch->kind == HOLDER_TASK || stretch->kind == HOLDER_WORK;
	const int64_t key[] = { stretch->kind, stretch->source, has_task ? stretch->task : 0 };
	struct interned *holder = intern(&view->holders, key, sizeof(key));

	array_extend_to(&view->holder_keys, holder->id);
	view->holder_keys.items[holder->id - 1] = (const int64_t *)holder->bytes;
	if (!lane->rows.size || lane->rows_end != stretch->start)
		buffer_printf(&lane->rows, "%s%lld,%lld,[", lane->rows.size ? "]],\n[" : "",
			      (long long)lane->cpu, (long long)stretch->start);
	else
		buffer_put_text(&lane->rows, ",");
	buffer_printf(&lane->rows, "%lld,%u", (long long)(stretch->end - stretch->start),
		      holder->id - 1);
	lane->rows_end = stretch->end;
}

static void put_bins(const struct overview *view, const struct lane *lane, struct sink *sink)
{
	sink_printf(sink, "%lld,[", (long long)lane->cpu);
	for (int64_t at = 0; at < view->bin_count; at++) {
		double width = (double)MIN(view->bin_ns, view->span - at * view->bin_ns);
		int64_t ns = 0, shares = 0;

		/* Rounding the running sum keeps a full bin full. */
		for (int kind = 0; kind < HOLDER_UNKNOWN; kind++) {
			int64_t before = shares;

			ns += lane->bins[at].ns[kind];
			shares = (int64_t)(MIN((double)ns / width, 1) * WHOLE_SHARE + 0.5);
			sink_put_text(sink, at || kind ? "," : "");
			sink_put_integer(sink, shares - before);
		}
	}
	sink_put_text(sink, "]]");
}

static void put_lanes(struct datasets *out, const struct overview *view)
{
	const struct cell grid[] = { integer_cell(view->bin_ns), integer_cell(view->bin_count),
				     integer_cell(WHOLE_SHARE) };

	dataset_open(out, "grid", "\"bin_ns\",\"bins\",\"whole_share\"");
	dataset_put_row(out, grid, ARRAY_SIZE(grid));
	dataset_close(out);
	dataset_open(out, "bins", "\"cpu\",\"shares\"");
	for (size_t i = 0; i < view->lanes.count; i++) {
		dataset_next_row(out);
		put_bins(view, &view->lanes.items[i], out->sink);
	}
	dataset_close(out);
	dataset_open(out, "detail", "\"cpu\",\"start_ns\",\"durations_and_holders\"");
	for (size_t i = 0; i < view->lanes.count; i++) {
		const struct buffer *rows = &view->lanes.items[i].rows;

		if (!rows->size)
			continue;
		dataset_next_row(out);
		sink_put(out->sink, rows->data, rows->size);
		sink_put_text(out->sink, "]]");
	}
	dataset_close(out);
}

static int put_holders(struct datasets *out, const struct overview *view, sqlite3 *db,
		       struct error *err)
{
	SCOPED_STATEMENT *names =
		sql_prepare(db, err,
			    "SELECT iif(class = 'task', comm, s.label), tid FROM (SELECT 1) "
			    "LEFT JOIN sources AS s ON s.id = ? LEFT JOIN tasks AS t ON t.id = ?");

	if (!names)
		return -1;
	dataset_open(out, "holders", "\"kind\",\"name\",\"tid\"");
	for (size_t i = 0; i < view->holder_keys.count; i++) {
		const int64_t *key = view->holder_keys.items[i];

		sqlite3_reset(names);
		sqlite3_bind_int64(names, 1, key[1]);
		sqlite3_bind_int64(names, 2, key[2]);
		if (sql_step(names, err) < 0)
			return -1;

		const struct cell row[] = { integer_cell(key[0]), text_cell(sql_text(names, 0)),
					    integer_cell(sqlite3_column_int(names, 1)) };

		dataset_put_row(out, row, ARRAY_SIZE(row));
	}
	dataset_close(out);
	return 0;
}

static void overview_free(struct overview *view)
{
	for (size_t i = 0; i < view->lanes.count; i++) {
		detail_free(&view->lanes.items[i].detail);
		buffer_free(&view->lanes.items[i].rows);
	}
	fact_scan_close(view->facts);
	free(view->lanes.items);
	free(view->holder_keys.items);
	map_free(&view->lane_by_cpu);
	map_free(&view->kind_by_source);
	intern_free(&view->holders);
	arena_free(&view->arena);
}

int timeline_put(struct datasets *out, sqlite3 *db, const struct timeline_request *request,
		 struct error *err)
{
	SCOPED(overview_free)
	struct overview view = { .request = request,
				 .span = MAX(request->to - request->from, 1),
				 .budget = request->most_stretches };

	view.facts = fact_scan_open(db, "timeline_facts", err);
	if (!view.facts || add_lanes(&view, db, err) < 0 || sort_sources(&view, db, err) < 0)
		return -1;
	mark_anchors(&view);
	if (scan(&view, add_to_bins, err) < 0)
		return -1;
	if (!view.has_known_holder)
		return 0;
	offer_anchors(&view);
	offer_bins(&view);
	if (scan(&view, add_to_detail, err) < 0)
		return -1;
	put_lanes(out, &view);
	return put_holders(out, &view, db, err);
}
