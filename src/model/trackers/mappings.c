#include "model/trackers/mappings.h"

#include <stdlib.h>

#include "model/model.h"

#define RECENT_MAPPINGS 16384

/* The result of a search. Lists never change, so it never goes stale. */
struct recent_mapping {
	const struct mapping *list, *found;
	uint64_t address;
};

static struct build_id listed_build_id(const struct trace_info *info, const char *path)
{
	for (size_t i = 0; i < info->binaries.count; i++)
		if (!strcmp(info->binaries.items[i].path, path))
			return info->binaries.items[i].build_id;
	return (struct build_id){ 0 };
}

static const struct binary *find_binary(struct model *model, const struct event_mmap *mmap)
{
	struct mapping_set *set = &model->mappings;
	struct {
		const char *path;
		struct build_id build_id;
	} key;

	memset(&key, 0, sizeof(key));
	key.path = model_string(model, mmap->path, strlen(mmap->path));
	if (mmap->build_id) {
		key.build_id.size = MIN(mmap->build_id_size, BUILD_ID_MAX);
		memcpy(key.build_id.bytes, mmap->build_id, key.build_id.size);
	}

	struct interned *entry = intern(&set->binaries_by_key, &key, sizeof(key));

	if (entry->data)
		return entry->data;

	struct binary *binary = model_alloc(model, sizeof(*binary));

	*binary = (struct binary){ entry->id, key.path, key.build_id };
	if (!key.build_id.size)
		binary->build_id = listed_build_id(&model->trace->info, key.path);
	return entry->data = *array_push(&set->binaries) = binary;
}

static void set_list(struct model *model, struct tid_table *lists, int32_t pid,
		     const struct mapping *list)
{
	tid_table_set(lists, &model->tasks.arena, pid, list);
}

static const struct mapping *list_of(const struct model *model, int32_t pid)
{
	return tid_table_get(&model->mappings.newest_by_pid, pid);
}

static void add_mapping(struct model *model, int32_t pid, const struct event_mmap *mmap)
{
	const struct binary *binary = find_binary(model, mmap);
	struct mapping *mapping = tasks_alloc(model, sizeof(*mapping));

	*mapping = (struct mapping){ list_of(model, pid), binary, mmap->start, mmap->length,
				     mmap->file_offset };
	set_list(model, &model->mappings.newest_by_pid, pid, mapping);
}

void mappings_take_record(struct model *model, const struct event *event)
{
	struct mapping_set *set = &model->mappings;

	if (event->pid <= 0)
		return;
	if (event->kind == EVENT_MMAP) {
		add_mapping(model, event->pid, event->mmap);
	} else if (event->kind == EVENT_COMM && event->exec) {
		set_list(model, &set->before_exec_by_pid, event->pid, list_of(model, event->pid));
		set_list(model, &set->newest_by_pid, event->pid, NULL);
	} else if (event->kind == EVENT_FORK && event->pid == event->tid && event->time) {
		/* A fork with no time only introduces a process that was there from the start. */
		const struct task *parent = tasks_latest(&model->tasks, event->parent_tid);

		set_list(model, &set->before_exec_by_pid, event->pid, NULL);
		set_list(model, &set->newest_by_pid, event->pid,
			 list_of(model,
				 parent && parent->pid > 0 ? parent->pid : event->parent_tid));
	}
}

const struct mapping *mappings_find(struct model *model, const struct mapping *list,
				    uint64_t address)
{
	struct mapping_set *set = &model->mappings;
	const struct mapping *at = list;

	if (!list)
		return NULL;
	if (!set->recent)
		set->recent = model_alloc(model, RECENT_MAPPINGS * sizeof(*set->recent));

	struct recent_mapping *recent =
		&set->recent[hash_u64(address ^ (uintptr_t)list) % RECENT_MAPPINGS];

	if (recent->list == list && recent->address == address)
		return recent->found;
	while (at && address - at->start >= at->length)
		at = at->older;
	*recent = (struct recent_mapping){ list, at, address };
	return at;
}

const struct mapping *mappings_of(struct model *model, int32_t pid, uint64_t address,
				  bool in_kernel)
{
	const struct mapping *list = list_of(model, pid);

	if (!in_kernel || mappings_find(model, list, address))
		return list;

	const struct mapping *old = tid_table_get(&model->mappings.before_exec_by_pid, pid);

	return mappings_find(model, old, address) ? old : list;
}

void mappings_free(struct mapping_set *set)
{
	tid_table_free(&set->before_exec_by_pid);
	tid_table_free(&set->newest_by_pid);
	intern_free(&set->binaries_by_key);
	free(set->binaries.items);
}
