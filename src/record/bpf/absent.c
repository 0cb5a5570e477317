/* What -b and --trigger do in a build without libbpf or clang. */
#include "record/bpf/summary.h"
#include "record/bpf/watch.h"

#define CAUSE "kwork-record was built without libbpf or clang"

static int refuse(struct recording *recording, struct error *err)
{
	(void)recording;
	return error_set(err, "no BPF: " CAUSE);
}

const struct backend summary_backend = {
	.name = "bpf",
	.default_output = SUMMARY_DEFAULT_OUTPUT,
	.fallback = &ftrace_backend,
	.open = refuse,
};

struct watch *watch_open(struct recording *recording, struct error *err)
{
	(void)recording;
	error_format(err, "--trigger needs BPF: " CAUSE "; SIGUSR2 saves a --ring without it");
	return NULL;
}

void watch_start(struct watch *watch)
{
	(void)watch;
}

bool watch_has_fired(struct watch *watch)
{
	(void)watch;
	return false;
}

void watch_stop(struct watch *watch)
{
	(void)watch;
}

void watch_print(struct watch *watch, const char *path)
{
	(void)watch;
	(void)path;
}

void watch_resume(struct watch *watch, const char *path)
{
	(void)watch;
	(void)path;
}

uint64_t watch_firings(const struct watch *watch)
{
	(void)watch;
	return 0;
}

void watch_close(struct watch *watch)
{
	(void)watch;
}
