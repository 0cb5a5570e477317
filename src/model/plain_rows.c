#include "model/plain_rows.h"

#include "formats/reader.h"

/* Gives the first binding of the event at @at, or NULL unless that is plain and before @end. */
static inline struct binding *binding_at(const struct model *model, const struct queued_event **at,
					 const struct queued_event **end)
{
	return likely(at < end && (*at)->type) ? model_first_binding(model, (*at)->type) : NULL;
}

/* @binding is the first of the event's type. */
static inline void feed_one(struct model *model, struct binding *binding, struct event *event)
{
	struct cpu_state *cpu = model_find_cpu(model, event->cpu);

	if (unlikely(!cpu || !binding->handle || event->origin != binding->origin ||
		     cpu->first_time == NO_VALUE || event->time < model->now)) {
		model_feed(model, event);
		return;
	}
	model->now = cpu->last_time = event->time;
	binding->count++;
	binding->handle(model, binding, cpu, event);
}

/*
 * The CPU seldom guesses which binding is next, so each is looked up one event early: a wrong guess
 * then shows sooner.
 */
__attribute__((always_inline)) static inline void
feed_row(struct model *model, struct event_row *row, struct event_watcher watcher,
	 bool is_scattered, bool is_second_reading)
{
	const struct queued_event **at = row->at, **end = row->end;
	struct event event;

	event_init(&event, EVENT_SAMPLE, 0, -1);
	for (struct binding *next = binding_at(model, at, end), *binding; (binding = next);) {
		if (is_scattered)
			event_row_prefetch(at, end);
		/* Those from another thread lie side by side. */
		__builtin_prefetch((const void *)((uintptr_t)*at + 1024));
		__builtin_prefetch((const void *)((uintptr_t)*at + 1024 + 64));
		event_set_plain(&event, *at++);
		next = binding_at(model, at, end);
		if (is_second_reading)
			model_feed(model, &event);
		else
			feed_one(model, binding, &event);
		if (watcher.see)
			watcher.see(watcher.context, &event);
	}
	row->at = at;
}

int plain_rows_feed(struct model *model, struct event_row *row, struct event_watcher watcher)
{
	const struct queued_event **first = row->at;

	/* The usual case gets a loop of its own, with none of these tests. */
	if (watcher.see || row->is_scattered || model->is_second_reading)
		feed_row(model, row, watcher, row->is_scattered, model->is_second_reading);
	else
		feed_row(model, row, (struct event_watcher){ 0 }, false, false);
	return (int)(row->at - first);
}
