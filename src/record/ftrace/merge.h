/*
 * Puts a CPU's markers among its events, since they come from two instances and a CPU's pages must
 * be in time order. Pages are laid out anew only if a marker belongs in them.
 *
 *   pages      e 100   e 140           LOSS e 300   e 320
 *   markers        m 120       m 200            m 310       m 350
 *   result     e m     e               LOSS e   m   e
 *
 * The marker at 200 lies in the gap and is dropped. The one at 350 waits for the next pages, unless
 * the caller knows that no event can still come before it.
 */
#pragma once

#include "formats/tracedat/write_metadata.h"
#include "record/markers/queue.h"

/* Changes @pages, which may be empty. All of the CPU's events up to @complete_until were read. */
int merge_markers(struct buffer *pages, const struct trace_abi *abi, struct marker_queue *queue,
		  uint64_t complete_until, struct error *err);
