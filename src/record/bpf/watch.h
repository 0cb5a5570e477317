/* --trigger: BPF programs that time what the ring records, and wake the capture at a breach. */
#pragma once

#include "record/backend.h"

struct watch;

/* NULL after a failure. */
struct watch *watch_open(struct recording *recording, struct error *err);

/* The rest accept NULL. Start once the ring is recording, so that it holds any breach whole. */
void watch_start(struct watch *watch);
bool watch_has_fired(struct watch *watch);
/* Before the ring stops, for the same reason. */
void watch_stop(struct watch *watch);
/* Says what breached, and how to see it in the file at @path, which is NULL for a stream. */
void watch_print(struct watch *watch, const char *path);
/* After watch_stop(), prints the breach in the same way and starts again. */
void watch_resume(struct watch *watch, const char *path);
/* Gives how many calls of watch_stop() have found a breach. */
uint64_t watch_firings(const struct watch *watch);
void watch_close(struct watch *watch);
