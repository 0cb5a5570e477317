/* What a back end does, and what the capture gives it to work with. */
#pragma once

#include <poll.h>

#include "formats/journal/write.h"
#include "record/host/machine.h"
#include "record/markers/markers.h"

struct recording {
	const struct options *options;
	const struct plan *plan;
	struct journal_writer *journal;
	struct cpu_list cpus; /* online, and chosen with -C */
	uint32_t cpu_count;
	uint64_t buffer_size;	   /* for each CPU */
	struct markers markers;	   /* open before the back end, which journals them */
	contender_list contenders; /* at the start, if `knows_contenders` */
	bool knows_contenders;

	/* The back end fills in the rest. */
	void *state;
	ARRAY(struct pollfd) watched; /* readable when drain() should be called */
	uint64_t events;
	uint64_t lost;
	uint64_t overwritten; /* dropped from a --ring, as intended */
};

/* The functions are listed in the order in which they are called. Optional ones may be NULL. */
struct backend {
	const char *name;
	const char *default_output;
	bool keeps_journal;		/* its output has no standard form */
	const struct backend *fallback; /* takes over if open() fails; or NULL */
	/* Sets everything up, and begins the journal with the metadata. No file exists yet. */
	int (*open)(struct recording *recording, struct error *err);
	int (*start)(struct recording *recording, struct error *err);
	/* Optional. Gives the time on a clock that only it can read, or NO_VALUE. */
	int64_t (*read_clock)(const struct recording *recording);
	/* Makes room in the kernel's buffers. Needed only if descriptors are watched. */
	int (*drain)(struct recording *recording, struct error *err);
	/* Optional. Twice a second, follows the CPUs that go offline and come online. */
	int (*check_cpus)(struct recording *recording, struct error *err);
	/* Optional. Called at each --interval. */
	int (*tick)(struct recording *recording, struct error *err);
	/*
	 * Optional. Journals all events so far. It is called twice a second, or with --ring at each
	 * SIGUSR2, and once more after stop().
	 */
	int (*save)(struct recording *recording, struct error *err);
	int (*stop)(struct recording *recording, struct error *err);
	/* Journals what a standard file needs besides, and brings the totals up to date. */
	int (*conclude)(struct recording *recording, struct error *err);
	/* Optional. Prints what the back end has to say besides the totals. */
	void (*summarize)(const struct recording *recording);
	/* Undoes open(), however far that came, if it has set `state`. The capture frees that. */
	void (*close)(struct recording *recording);
};

extern const struct backend ftrace_backend, perf_backend;

/* Has drain() called whenever @fd is readable. */
void recording_watch(struct recording *recording, int fd);
/* Call it before @fd is closed. */
void recording_unwatch(struct recording *recording, int fd);
