#include "model/classes/class_trackers.h"

#include "model/model.h"

static const struct class_tracker *const trackers[] = {
	&syscall_tracker, &lock_tracker,     &cstate_tracker, &kvm_tracker,
	&block_tracker,	  &function_tracker, &marker_tracker, &timerlat_tracker,
};

void *class_tracker_state(const struct model *model, const struct class_tracker *tracker)
{
	struct class_state *state = model->class_states;

	while (state && state->tracker != tracker)
		state = state->next;
	return state;
}

static struct class_state *started(struct model *model, const struct class_tracker *tracker)
{
	struct class_state *state = class_tracker_state(model, tracker);

	if (state)
		return state;
	state = model_alloc(model, tracker->state_size);
	*state = (struct class_state){ class_find(tracker->class), tracker, model->class_states };
	return model->class_states = state;
}

void class_trackers_bind(struct model *model, const struct event_type *type)
{
	for (size_t i = 0; !model->skips_class_trackers && i < ARRAY_SIZE(trackers); i++) {
		for (const struct tracked_event *each = trackers[i]->events; each->name; each++) {
			if (span_event_matches(type, each->name)) {
				struct binding wanted = binding_for(each, type);

				wanted.detail = started(model, trackers[i]);
				model_bind(model, type, &wanted);
			}
		}
	}
}

void class_trackers_finish(struct model *model)
{
	for (struct class_state *state = model->class_states; state; state = state->next)
		if (state->tracker->finish)
			state->tracker->finish(model, state);
}

void class_trackers_free(struct model *model)
{
	for (struct class_state *state = model->class_states; state; state = state->next)
		if (state->tracker->free)
			state->tracker->free(state);
}
