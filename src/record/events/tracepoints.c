#include "record/events/tracepoints.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <tracefs.h>
#include <unistd.h>

#include "base/files/file.h"
#include "record/host/privilege.h"

static int explain_missing_tracefs(struct error *err)
{
	if (access("/sys/kernel", F_OK) == 0 && access("/sys/kernel/tracing", F_OK) < 0)
		return error_set(err, "this kernel has no tracefs: build it with CONFIG_FTRACE and "
				      "CONFIG_EVENT_TRACING");
	return error_set(err, "tracefs is not mounted: as root, run "
			      "mount -t tracefs nodev /sys/kernel/tracing");
}

static const char *mounted_tracefs(void)
{
	/* libtracefs allocates the name but gives it as const, so it is looked up once and kept. */
	static const char *folder;

	if (!folder)
		tracefs_tracing_dir_is_mounted(false, &folder);
	return folder;
}

static int compare_names(const void *left, const void *right)
{
	return strcmp(*(const char *const *)left, *(const char *const *)right);
}

int tracepoints_load(struct tracepoints *tracepoints, const char *folder, struct error *err)
{
	if (tracepoints->folder)
		return 0;
	if (!folder && !(folder = mounted_tracefs()))
		return explain_missing_tracefs(err);

	char *rest = read_text(&tracepoints->arena, "%s/available_events", folder);

	if (!rest && privilege_explain_tracefs("read", folder, err) < 0)
		return -1;
	if (!rest)
		return error_errno(err,
				   "%s is not a tracefs with events (mount -t tracefs nodev %s): "
				   "available_events",
				   folder, folder);
	while (rest) {
		const char *line = strsep(&rest, "\n");

		if (strchr(line, ':'))
			*array_push(&tracepoints->names) = line;
	}
	if (tracepoints->names.count)
		qsort(tracepoints->names.items, tracepoints->names.count,
		      sizeof(*tracepoints->names.items), compare_names);
	tracepoints->folder = arena_strdup(&tracepoints->arena, folder);
	return 0;
}

const char *tracepoint_file(const char *name, const char *file, char path[PATH_MAX])
{
	int system_length = (int)strcspn(name, ":");

	snprintf(path, PATH_MAX, "events/%.*s/%s/%s", system_length, name, name + system_length + 1,
		 file);
	return path;
}

static int read_file(const char *folder, const char *file, struct buffer *out, struct error *err)
{
	SCOPED(buffer_free) struct buffer path = { 0 };

	buffer_printf(&path, "%s/%s", folder, file);
	return read_path(buffer_text(&path), LIMIT_SECTION_SIZE, out, err);
}

int tracepoint_id(const struct tracepoints *tracepoints, const char *name, uint64_t *id,
		  struct error *err)
{
	SCOPED(buffer_free) struct buffer text = { 0 };
	char path[PATH_MAX];
	int status = read_file(tracepoints->folder, tracepoint_file(name, "id", path), &text, err);

	*id = strtoull(buffer_text(&text), NULL, 10);
	return status;
}

int tracepoint_add_format(const struct tracepoints *tracepoints, const char *name,
			  struct tracing_metadata *meta, struct error *err)
{
	SCOPED(buffer_free) struct buffer text = { 0 };
	char path[PATH_MAX], system[NAME_MAX + 1];

	if (read_file(tracepoints->folder, tracepoint_file(name, "format", path), &text, err) < 0)
		return -1;
	snprintf(system, sizeof(system), "%.*s", (int)strcspn(name, ":"), name);
	tracing_add_format(meta, system, text.data, text.size);
	return 0;
}

int tracepoints_add_headers(const struct tracepoints *tracepoints, const char *folder,
			    struct tracing_metadata *meta, struct error *err)
{
	struct error ignored;

	if (read_file(folder, "events/header_page", &meta->header_page, err) < 0 ||
	    read_file(folder, "events/header_event", &meta->header_event, err) < 0)
		return -1;
	/* Without them a few fields show as addresses, which is no reason to record nothing. */
	if (read_file(tracepoints->folder, "printk_formats", &meta->printk_formats, &ignored) < 0)
		meta->printk_formats.size = 0;
	return 0;
}

/* The kernel's long may be wider than ours, and its sub-buffers larger than a page. */
struct trace_abi parse_header_page(const char *text)
{
	const char *commit = strstr(text, " commit;"), *data = strstr(text, " data;");
	uint64_t long_size = number_after(commit, "size:");
	uint64_t page_size = number_after(data, "offset:") + number_after(data, "size:");

	if ((long_size != 4 && long_size != 8) || !page_size)
		return (struct trace_abi){ 0 };
	return (struct trace_abi){ HOST_BIG_ENDIAN, (uint8_t)long_size, (uint32_t)page_size };
}

int explain_bad_filter(const char *tracepoint, const char *filter, struct error *err)
{
	char path[PATH_MAX];

	return error_errno(err, "--filter '%s' does not suit %s, whose fields are in %s", filter,
			   tracepoint, tracepoint_file(tracepoint, "format", path));
}

void tracepoints_free(struct tracepoints *tracepoints)
{
	free(tracepoints->names.items);
	arena_free(&tracepoints->arena);
}
