/*
 * Applies --time and -C. `main.NAME` always shows the whole trace. The selection is one TEMP view,
 * `selection`, with `selected_cpus` beside it. TEMP objects that obey those two hide the stored
 * objects of the same names:
 *
 *   - A stored view can see only stored objects, so each is declared again, word for word, as a
 *     TEMP view. That goes for the views of views.sql and for those that the user has stored.
 *   - An ev_ table is hidden by a view of its selected rows.
 *   - A table of totals is hidden by the sums of the selected facts. For a raw trace, the loader
 *     has made those sums already, with the same code, unless the SQL may name `main`.
 *
 * To the query planner, the selection is constants that bound the time columns of the stored
 * tables, just like a WHERE clause that the user typed. Where it pays, seek/policy.h then replaces
 * some of these views with tables that read only the selected time.
 */
#pragma once

#include "store/read/database.h"

/* Adds to @needs what the user's stored views read, so call this first. */
int narrow_views(const struct database *database, const struct selection *selection,
		 struct needs *needs, struct error *err);
/*
 * Sums the needed totals from whole blocks, and from the single facts at the window's edges. Those
 * that have a TEMP table already are left alone.
 */
int narrow_totals(const struct database *database, const struct selection *selection,
		  const struct needs *needs, struct error *err);

/* Adds what narrow_move() reads to @needs. A summary has blocks, but no facts. */
void narrow_prepare_moves(struct needs *needs, bool has_facts);
/* Gives an open database another selection, which lies inside the one that it was opened with. */
int narrow_move(const struct database *database, const struct selection *selection,
		const struct needs *needs, struct error *err);
