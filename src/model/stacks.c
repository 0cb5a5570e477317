#include "model/stacks.h"

static void locate_user_frames(struct model *model, const struct event *event,
			       const struct event_stack *chain, struct frame *frames)
{
	const struct task *task = event->pid > 0 ? NULL : tasks_latest(&model->tasks, event->tid);
	const struct mapping *list =
		mappings_of(model, task ? task->pid : event->pid,
			    frames[chain->kernel_depth].address, chain->kernel_depth);

	for (uint32_t i = chain->kernel_depth; i < chain->depth; i++) {
		const struct mapping *mapping = mappings_find(model, list, frames[i].address);

		if (mapping) {
			frames[i].binary = mapping->binary;
			frames[i].file_offset =
				frames[i].address - mapping->start + mapping->file_offset;
		}
	}
}

static int64_t find_chain(struct model *model, const struct event *event,
			  const struct event_stack *chain)
{
	size_t size = chain->depth * sizeof(struct frame);
	struct frame *frames = (struct frame *)buffer_reset_to(&model->frames, size);

	/* The frames are compared as bytes, so their padding must be zero. */
	memset(frames, 0, size);
	for (uint32_t i = 0; i < chain->depth; i++) {
		const char *name = chain->names ? chain->names[i] : NULL;

		frames[i].address = chain->addresses[i];
		frames[i].name = name ? model_string(model, name, strlen(name)) : NULL;
		frames[i].in_user = i >= chain->kernel_depth;
	}
	if (chain->kernel_depth < chain->depth && !chain->names)
		locate_user_frames(model, event, chain, frames);

	struct interned *key = intern(&model->stacks, frames, size);

	if (key->id > model->stack_list.count) {
		*array_push(&model->stack_list) =
			(struct stack){ model->frame_count + 1, chain->depth,
					(const struct frame *)key->bytes };
		model->frame_count += chain->depth;
	}
	return model->stack_list.items[key->id - 1].id;
}

int64_t stacks_find(struct model *model, const struct event *event)
{
	return event->stack.depth ? find_chain(model, event, &event->stack) : NO_VALUE;
}

int64_t stacks_find_place(struct model *model, const struct event *event)
{
	struct event_stack place = { &event->ip, NULL, 1, !event->in_user };

	if (!model->trace->options.stacks)
		return NO_VALUE;
	/* Text gives a name only with the chain, whose first frame is the place. */
	if (event->stack.depth && (!event->ip || event->stack.names)) {
		place = event->stack;
		place.depth = 1;
	} else if (!event->ip) {
		return NO_VALUE;
	}
	return find_chain(model, event, &place);
}
