#include "base/files/view.h"

#include <sys/mman.h>
#include <unistd.h>

static void unmap(struct file_view *view)
{
	if (view->mapping)
		munmap(view->mapping, view->mapping_size);
	view->mapping = NULL;
}

static bool map(struct file_view *view, const struct file *file, uint64_t offset, size_t size)
{
	size_t lead = (size_t)(offset % (uint64_t)sysconf(_SC_PAGESIZE));

	if (size < VIEW_LEAST_MAPPED || offset > file->size ||
	    file->size - offset < size + VIEW_SLACK)
		return false;
	view->mapping_size = lead + size + VIEW_SLACK;

	uint8_t *mapping = mmap(NULL, view->mapping_size, PROT_READ, MAP_PRIVATE, file->fd,
				(off_t)(offset - lead));

	if (mapping == MAP_FAILED)
		return false;
	view->mapping = mapping;
	view->data = mapping + lead;
	return true;
}

int view_move(struct file_view *view, const struct file *file, uint64_t offset, size_t size,
	      struct error *err)
{
	unmap(view);
	view->size = 0;
	if (!map(view, file, offset, size)) {
		view->data = buffer_reserve(&view->copy, size + VIEW_SLACK);
		if (file_read(file, offset, view->copy.data, size, err) < 0)
			return -1;
	}
	view->size = size;
	return 0;
}

void view_free(struct file_view *view)
{
	unmap(view);
	buffer_free(&view->copy);
}
