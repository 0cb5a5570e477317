/* Who asked for a request and when, from the events before its issue. See requests.c. */
#pragma once

#include "model/classes/block/pieces.h"

/* Each takes one event. */
void submissions_remap(const struct block_step *step);
void submissions_queue(const struct block_step *step);
void submissions_insert(const struct block_step *step);
/* Uses up what was queued for the request that @step issues, and gives its earliest submission. */
struct submission submissions_take(const struct block_step *step);
