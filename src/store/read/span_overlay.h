/*
 * Lets a report on runs show spans that hold no CPU, with no change to its SQL. TEMP objects that
 * have the spans too hide run_facts, run_totals and delay_totals. Only a report whose -k names such
 * a class gets them, so everywhere else the view kwork has nothing but kernel work.
 */
#pragma once

#include "catalog/class_list.h"
#include "store/schema.h"

/* Before the input is opened, this adds the tables of spans that go with those in @needs. */
int span_overlay_need(struct needs *needs, struct error *err);
/* Afterwards, this lays them over. @classes are all that the report shows. */
int span_overlay_apply(sqlite3 *db, const struct needs *needs, const struct class_list *classes,
		       struct error *err);
/* Does that for the totals alone, which narrow_move() replaces. */
int span_overlay_totals(sqlite3 *db, const struct needs *needs, struct error *err);
