#include "model/classes/block/block_io.h"

const char *const block_operation_names[BLOCK_OPERATIONS] = {
	"read", "write", "flush", "discard", "other",
};

/*
 * The field `rwbs` has an optional F for a flush before the data, then the operation's letter, and
 * then flags, of which F is FUA. So FWFS is a write with both, and FF is a flush by itself.
 */
static void read_letters(const char *letters, size_t size, struct block_io *io)
{
	io->flushes_first = letters[0] == 'F';

	size_t at = io->flushes_first && size > 1;
	char letter = letters[at];

	io->says_write = letter == 'W';
	io->forces_access = memchr(letters + at + 1, 'F', size - at - 1);
	if (!io->sectors)
		io->operation = io->flushes_first ? BLOCK_FLUSH : BLOCK_OTHER;
	else
		io->operation = letter == 'R'	? BLOCK_READ
				: letter == 'W' ? BLOCK_WRITE
				: letter == 'D' ? BLOCK_DISCARD
						: BLOCK_OTHER;
}

bool block_io_read(const struct binding *binding, const struct event *event, struct block_io *io)
{
	const struct field *const *fields = binding->fields;
	int64_t device = field_integer(fields[BLOCK_DEV], event);
	int64_t sector = field_integer(fields[BLOCK_SECTOR], event);
	int64_t sectors = field_integer(fields[BLOCK_SECTORS], event);
	size_t size;
	const char *letters = field_bytes(fields[BLOCK_RWBS], event, &size);

	if (device == NO_VALUE || sector == NO_VALUE || sectors < 0 || !letters || !size)
		return false;

	/* What has no place on the disk completes at sector -1, of which 32 bits may be left. */
	bool has_place = sector >= 0 && sector != UINT32_MAX;

	*io = (struct block_io){
		.device = (uint32_t)device,
		.sector = has_place ? (uint64_t)sector : 0,
		.sectors = has_place ? (uint32_t)sectors : 0,
		.error = field_signed(fields[fields[BLOCK_ERROR] ? BLOCK_ERROR : BLOCK_OLD_ERROR],
				      event),
	};
	read_letters(letters, size, io);
	return true;
}
