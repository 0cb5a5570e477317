#include "store/seek/zones.h"

#include <stdlib.h>

/* Appends a zone for each row of @rows. */
static int read_zones(struct zones *zones, sqlite3_stmt *rows, struct error *err)
{
	int status;

	while ((status = sql_step(rows, err)) > 0)
		*array_push(&zones->list) = (struct zone){
			{ sqlite3_column_int64(rows, 0), sqlite3_column_int64(rows, 1) },
			{ sqlite3_column_int64(rows, 2), sqlite3_column_int64(rows, 3) },
		};
	return status;
}

static int read_blocks(struct zones *zones, const struct relation *relation, struct error *err)
{
	SCOPED_STATEMENT *blocks = sql_prepare(relation->db, err,
					       "SELECT first_id, last_id, first_ns, last_ns FROM "
					       "main.blocks WHERE totals = %Q ORDER BY first_id",
					       relation->totals);

	return read_zones(zones, blocks, err);
}

/* The whole table is one zone, which zones_find() cuts down. */
static int read_ends(struct zones *zones, const struct relation *relation, struct error *err)
{
	const char *table = relation->stored, *time = relation->rising_time;
	SCOPED_STATEMENT *ends = sql_prepare(
		relation->db, err,
		"SELECT a._rowid_, z._rowid_, a.%s, z.%s FROM main.\"%w\" AS a, main.\"%w\" AS z "
		"WHERE a._rowid_ = (SELECT min(_rowid_) FROM main.\"%w\") "
		"AND z._rowid_ = (SELECT max(_rowid_) FROM main.\"%w\")",
		time, time, table, table, table, table);

	if (read_zones(zones, ends, err) < 0)
		return -1;
	if (!zones->list.count)
		return 0;

	struct bounds rowids = zones->list.items[0].rowids;

	zones->rows_per_rowid =
		(double)relation->rough_count / ((double)rowids.high - (double)rowids.low + 1);
	zones->in_order = relation;
	return 0;
}

/* Facts that were derived or overlaid are TEMP objects, of which the file says nothing. */
static int read_layout(struct zones *zones, const struct relation *relation, struct error *err)
{
	SCOPED_STATEMENT *row = sql_prepare(relation->db, err,
					    "SELECT from_ns, to_ns, %d AND %Q IN (SELECT name FROM "
					    "temp.sqlite_schema) FROM selection",
					    relation->is_of_facts, relation->stored);

	if (sql_step(row, err) < 0)
		return -1;
	zones->window =
		(struct bounds){ sqlite3_column_int64(row, 0), sqlite3_column_int64(row, 1) };
	if (sqlite3_column_int(row, 2))
		return 0;
	return relation->totals ? read_blocks(zones, relation, err)
				: read_ends(zones, relation, err);
}

int zones_open(struct zones *zones, const struct relation *relation, struct error *err)
{
	zones->window = ALL_INTEGERS;
	zones->rows_per_rowid = 1;
	if ((relation->totals || relation->rising_time) && read_layout(zones, relation, err) < 0)
		return -1;
	if (!zones->list.count) {
		*array_push(&zones->list) = (struct zone){ ALL_INTEGERS, ALL_INTEGERS };
		zones->rows_per_rowid = (double)MAX(relation->rough_count, 1) * 0x1p-64;
	}
	return 0;
}

/*
 * Sets @found to the first of @rowids from which on all times are above @time. The last row's time
 * must be.
 */
static int find_first_after(struct zones *zones, struct bounds rowids, int64_t time, int64_t *found,
			    struct error *err)
{
	const struct relation *table = zones->in_order;

	if (!zones->time_from)
		zones->time_from = sql_prepare(
			table->db, err,
			"SELECT %s FROM main.\"%w\" WHERE _rowid_ >= ? ORDER BY _rowid_",
			table->rising_time, table->stored);
	if (!zones->time_from)
		return -1;
	while (rowids.low < rowids.high) {
		int64_t middle =
			rowids.low + (int64_t)(((uint64_t)rowids.high - (uint64_t)rowids.low) / 2);

		sqlite3_bind_int64(zones->time_from, 1, middle);
		if (sql_step(zones->time_from, err) < 0)
			return -1;
		if (sqlite3_column_int64(zones->time_from, 0) > time)
			rowids.high = middle;
		else
			rowids.low = middle + 1;
		sqlite3_reset(zones->time_from);
	}
	*found = rowids.low;
	return 0;
}

/* @zone is in time order, and reaches @times. */
static int cut_zone(struct zones *zones, struct zone *zone, struct bounds times, struct error *err)
{
	int64_t past;

	if (times.low > zone->times.low &&
	    find_first_after(zones, zone->rowids, times.low - 1, &zone->rowids.low, err) < 0)
		return -1;
	if (times.high < zone->times.high) {
		if (find_first_after(zones, zone->rowids, times.high, &past, err) < 0)
			return -1;
		zone->rowids.high = MAX(past, INT64_MIN + 1) - 1;
	}
	zone->times = bounds_within(zone->times, times);
	return 0;
}

double zones_rough_count(const struct zones *zones, struct bounds rowids)
{
	return MAX((double)rowids.high - (double)rowids.low + 1, 0.0) * zones->rows_per_rowid;
}

static void add_range(struct zones *zones, struct bounds rowids)
{
	struct bounds *last =
		zones->ranges.count ? &zones->ranges.items[zones->ranges.count - 1] : NULL;

	if (last && last->high < rowids.low && last->high + 1 == rowids.low)
		last->high = rowids.high;
	else
		*array_push(&zones->ranges) = rowids;
	zones->rough_count += zones_rough_count(zones, rowids);
}

int zones_find(struct zones *zones, struct bounds times, struct bounds rowids, struct error *err)
{
	zones->ranges.count = 0;
	zones->times = NO_INTEGERS;
	zones->rough_count = 0;
	if (rowids.low == rowids.high) {
		zones->times = ALL_INTEGERS;
		add_range(zones, rowids);
		return 0;
	}
	times = bounds_within(times, zones->window);
	for (size_t i = 0; i < zones->list.count; i++) {
		struct zone zone = zones->list.items[i];

		if (!bounds_reach(zone.times, times))
			continue;
		if (zones->in_order && cut_zone(zones, &zone, times, err) < 0)
			return -1;
		zone.rowids = bounds_within(zone.rowids, rowids);
		if (bounds_are_empty(zone.rowids))
			continue;
		add_range(zones, zone.rowids);
		zones->times = bounds_around(zones->times, zone.times);
	}
	return 0;
}

void zones_shelve(struct zones *zones)
{
	sqlite3_finalize(zones->time_from);
	zones->time_from = NULL;
}

void zones_free(struct zones *zones)
{
	sqlite3_finalize(zones->time_from);
	free(zones->list.items);
	free(zones->ranges.items);
}
