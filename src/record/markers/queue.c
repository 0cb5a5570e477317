#include "record/markers/queue.h"

#include <stdlib.h>
#include <string.h>

void marker_queue_forget_taken(struct marker_queue *queue)
{
	struct marker *items = queue->waiting.items;

	if (!queue->next)
		return;
	for (size_t i = 0; i < queue->next; i++)
		free(items[i].payload);
	queue->waiting.count -= queue->next;
	memmove(items, items + queue->next, queue->waiting.count * sizeof(*items));
	queue->next = 0;
}

void marker_queue_add_page(struct marker_queue *queue, const struct ring_layout *layout,
			   uint64_t event_id, const uint8_t *page)
{
	struct ring_walker walker;
	struct ring_event event;
	int64_t lost = 0;

	ring_start(&walker, page, layout->page_size);
	for (enum ring_step step;
	     (step = ring_next(&walker, layout, &event, &lost)) != RING_STEP_END;) {
		/* Writes to trace_marker_raw are copied too, and have no format in the file. */
		if (step != RING_STEP_EVENT || load_u16(event.payload, false) != event_id)
			continue;
		*array_push(&queue->waiting) =
			(struct marker){ event.time, lost,
					 memcpy(allocate(event.size, 1), event.payload, event.size),
					 event.size };
		lost = 0;
	}
}

static bool has_marker_by(const struct marker_queue *queue, uint64_t time)
{
	return queue->next < queue->waiting.count && queue->waiting.items[queue->next].time <= time;
}

const struct marker *marker_queue_take(struct marker_queue *queue, uint64_t time)
{
	if (!has_marker_by(queue, time))
		return NULL;
	queue->taken++;
	return &queue->waiting.items[queue->next++];
}

void marker_queue_drop(struct marker_queue *queue, uint64_t time)
{
	for (; time && has_marker_by(queue, time - 1); queue->next++)
		queue->dropped++;
}
