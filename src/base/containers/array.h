/* An ARRAY grows as needed. A zeroed one is empty, and free(array.items) releases it. */
#pragma once

#include <stddef.h>

#define ARRAY(type)                                                                                \
	struct {                                                                                   \
		__typeof__(type) *items;                                                           \
		size_t count;                                                                      \
		size_t capacity;                                                                   \
	}

/* Grows to at least @wanted items, and zeroes the new ones. */
#define array_extend_to(array, wanted)                                                             \
	array_extend((void *)&(array)->items, &(array)->count, &(array)->capacity, (wanted),       \
		     sizeof(*(array)->items))

/* Appends a zeroed item and gives its address. Earlier items may move. */
#define array_push(array)                                                                          \
	(array_extend_to(array, (array)->count + 1), &(array)->items[(array)->count - 1])

void array_extend(void *items_pointer, size_t *count, size_t *capacity, size_t wanted,
		  size_t item_size);
