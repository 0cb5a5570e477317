#include "model/stacks.h"

#include <stdlib.h>

static struct stack *add_stack(struct model *model, const struct interned *key, uint32_t depth)
{
	size_t count = model->stack_list.count;
	const struct stack *last = count ? model->stack_list.items[count - 1] : NULL;
	struct stack *stack = model_alloc(model, sizeof(*stack));
	struct stack **slot = stack ? array_push(&model->stack_list) : NULL;

	if (!slot)
		return NULL;
	*stack = (struct stack){ last ? last->id + last->depth : 1, depth,
				 (const struct frame *)key->bytes };
	return *slot = stack;
}

int64_t stacks_find(struct model *model, const struct event *event)
{
	const struct event_stack *chain = &event->stack;

	if (!chain->depth)
		return NO_VALUE;

	/* Zeroed, since the padding is part of the key. */
	struct frame *frames = calloc(chain->depth, sizeof(*frames));

	for (uint32_t i = 0; frames && i < chain->depth; i++) {
		const char *name = chain->names ? chain->names[i] : NULL;

		frames[i].address = chain->addresses[i];
		frames[i].name = name ? model_string(model, name, strlen(name)) : NULL;
		frames[i].in_user = i >= chain->kernel_depth;
	}

	struct interned *key =
		frames ? intern(&model->stacks, frames, chain->depth * sizeof(*frames)) : NULL;

	free(frames);
	if (key && !key->data)
		key->data = add_stack(model, key, chain->depth);
	if (key && key->data)
		return ((const struct stack *)key->data)->id;
	model->out_of_memory = true;
	return NO_VALUE;
}
