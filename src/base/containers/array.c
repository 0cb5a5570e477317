#include "base/containers/array.h"

#include <stdlib.h>
#include <string.h>

#include "base/util.h"

void array_extend(void *items_pointer, size_t *count, size_t *capacity, size_t wanted,
		  size_t item_size)
{
	char *items;

	if (wanted <= *count)
		return;
	memcpy(&items, items_pointer, sizeof(items));
	if (wanted > *capacity) {
		size_t larger = MAX(wanted, *capacity * 2);

		items = allocated(reallocarray(items, larger, item_size));
		memcpy(items_pointer, &items, sizeof(items));
		*capacity = larger;
	}
	memset(items + *count * item_size, 0, (wanted - *count) * item_size);
	*count = wanted;
}
