#include "record/ftrace/merge.h"

#include "formats/tracedat/write_page.h"

static int add_markers(struct page_builder *builder, struct marker_queue *queue, uint64_t until,
		       struct error *err)
{
	for (const struct marker *marker; (marker = marker_queue_take(queue, until));) {
		if (marker->lost)
			page_builder_add_loss(builder, marker->time, marker->lost);
		if (page_builder_add(builder, marker->time, marker->payload, marker->size, err) < 0)
			return -1;
	}
	return 0;
}

static int add_events(struct page_builder *builder, const struct buffer *pages,
		      struct marker_queue *queue, struct error *err)
{
	const struct ring_layout layout = { builder->abi.page_size, builder->abi.long_size, false };
	struct ring_walker walker;
	struct ring_event event;
	int64_t lost = 0;

	ring_start(&walker, pages->data, pages->size);
	for (enum ring_step step;
	     (step = ring_next(&walker, &layout, &event, &lost)) != RING_STEP_END;) {
		if (step == RING_STEP_DAMAGE)
			lost = NO_VALUE;
		if (step != RING_STEP_EVENT)
			continue;
		if (lost) {
			marker_queue_drop(queue, event.time);
			page_builder_add_loss(builder, event.time, lost);
			lost = 0;
		}
		/* A marker goes before the first later event, so a stack stays with its event. */
		if ((event.time && add_markers(builder, queue, event.time - 1, err) < 0) ||
		    page_builder_add(builder, event.time, event.payload, event.size, err) < 0)
			return -1;
	}
	return 0;
}

int merge_markers(struct buffer *pages, const struct trace_abi *abi, struct marker_queue *queue,
		  uint64_t complete_until, struct error *err)
{
	if (queue->next == queue->waiting.count)
		return 0;

	struct page_builder builder = { .abi = *abi, .pages = abi_buffer(abi) };
	int status = pages->size ? add_events(&builder, pages, queue, err) : 0;

	if (status == 0)
		status = add_markers(&builder, queue, complete_until, err);
	page_builder_close(&builder);
	buffer_free(pages);
	*pages = builder.pages;
	return status;
}
