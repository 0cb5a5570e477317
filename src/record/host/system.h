/* Facts about the running system, from /proc and sysfs. */
#pragma once

#include <linux/perf_event.h>
#include <time.h>

#include "base/containers/arena.h"
#include "base/containers/array.h"
#include "base/containers/buffer.h"
#include "base/parse.h"

typedef ARRAY(const char *) name_list;

/* A small file without its last newline. NULL, with errno set, if it cannot be read. */
char *read_text(struct arena *arena, const char *path_format, ...) PRINTF_LIKE(2, 3);
/* The number that a file starts with, or @fallback. */
int64_t read_number(const char *path, int64_t fallback);
/* The number that follows @label in @text, which may be NULL; or 0. */
uint64_t number_after(const char *text, const char *label);
/* Appends the names in a folder, sorted, without hidden ones. A missing folder has none. */
int list_folder(struct arena *arena, const char *path, name_list *names, struct error *err);

/* @state is "online", "present" or "possible". */
int system_cpus(const char *sysfs, const char *state, struct cpu_list *cpus, struct error *err);
uint64_t system_memory(void);
/* Whether our pids are the ones that trace events carry, which in a container they are not. */
bool system_has_global_pids(void);
/* The same for the paths of cgroups. */
bool system_has_global_cgroups(void);
/* Finds the system's clock for a name that --clock takes. Some of ftrace's have none. */
bool system_find_clock(const char *name, clockid_t *id);
int64_t clock_ns(clockid_t clock);
/* The system call, which libc does not wrap. Gives a descriptor, or -1 with errno set. */
int open_perf_event(struct perf_event_attr *attr, int32_t tid, int cpu, int leader_fd);
