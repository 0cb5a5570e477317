#include "model/model.h"

static struct source *add_source(struct model *model, const struct source *wanted)
{
	struct source *source = model_alloc(model, sizeof(*source));

	*source = *wanted;
	if (!strcmp(source->class, PAIR_CLASS)) {
		source->id = FIRST_PAIR_SOURCE + (int64_t)model->sources.of_pairs.count;
		*array_push(&model->sources.of_pairs) = source;
	} else {
		*array_push(&model->sources.all) = source;
		source->id = (int64_t)model->sources.all.count;
		model->sources.has_addresses |= source->address != 0;
	}
	return source;
}

void sources_start(struct model *model)
{
	static const char *const classes[] = {
		[SOURCE_UNKNOWN] = "unknown",
		[SOURCE_TASK] = "task",
		[SOURCE_IDLE] = "idle",
		[SOURCE_PRESUMED_TASK] = "task",
		[SOURCE_PRESUMED_IDLE] = "idle",
		[SOURCE_SOME_IRQ] = "irq",
		[SOURCE_SOME_SOFTIRQ] = "softirq",
	};

	for (size_t i = 0; i < ARRAY_SIZE(classes); i++)
		add_source(model, &(struct source){
					  .class = classes[i], .prefix = "", .number = NO_VALUE });
}

static struct interned *find_key(struct model *model, const struct source *wanted, const char *name)
{
	const uint64_t key[] = {
		(uintptr_t)model_string(model, wanted->class, strlen(wanted->class)),
		(uintptr_t)name,
		(uint64_t)wanted->number,
		wanted->address,
	};

	return intern(&model->sources.by_key, key, sizeof(key));
}

struct source *sources_find(struct model *model, const struct source *wanted)
{
	struct interned *entry = find_key(model, wanted, wanted->name);
	/* An irq's exit has only the number. It goes with the handler last named for that. */
	struct interned *nameless =
		wanted->name && wanted->number != NO_VALUE ? find_key(model, wanted, NULL) : NULL;
	struct source *earlier = nameless ? nameless->data : NULL;

	if (!entry->data && earlier && !earlier->name) {
		earlier->name = wanted->name;
		entry->data = earlier;
	}
	if (!entry->data)
		entry->data = add_source(model, wanted);
	if (nameless)
		nameless->data = entry->data;
	return entry->data;
}

void sources_finish(struct model *model)
{
	struct source **all = model->sources.all.items;
	bool skewed = model_is_skewed(model);

	if (skewed || !model->follows_switches)
		all[SOURCE_PRESUMED_TASK]->class = all[SOURCE_PRESUMED_IDLE]->class = "unknown";
	if (skewed)
		all[SOURCE_TASK]->class = all[SOURCE_IDLE]->class = "unknown";
	for (size_t i = 0; i < model->sources.all.count; i++) {
		const struct work_class *class = class_find(all[i]->class);

		/* The engine has settled this for spans that hold no CPU. */
		if (class && class->kind == KIND_SPAN)
			continue;
		/* Work that can sleep has a known share of the CPU only if switches show when. */
		all[i]->self_known = !skewed && (model->follows_switches ||
						 (class && class->level != LEVEL_TASK));
	}
}
