/* Stores call chains with their symbols, and the programs that the symbols come from. */
#include "model/stacks.h"
#include "store/write/loader.h"
#include "symbols/user_symbols.h"

/* Only binaries that some frame lies in are looked for. */
struct sought_binary {
	bool was_sought;
	struct user_symbols symbols;
};

static void store_frame(struct loader *loader, const struct stack *stack, uint32_t depth,
			const struct user_symbols *user)
{
	const struct frame *frame = &stack->frames[depth];
	const struct symbol *symbol = NULL;
	struct row *row = row_start_keyed(&loader->row);
	uint64_t offset = 0;

	if (user)
		symbol = user_symbols_find(user, frame->file_offset, &offset);
	else if (!frame->in_user && !frame->name &&
		 (symbol = symtab_find(&loader->symbols, frame->address)))
		offset = frame->address - symbol->address;
	row_put_integer(row, stack->id);
	row_put_integer(row, depth);
	row_put_integer(row, (int64_t)frame->address);
	row_put_integer(row, frame->in_user);
	row_put_text(row, symbol ? symbol->name : frame->name);
	row_put_integer(row, symbol ? (int64_t)offset : NO_VALUE);
	row_put_text(row, frame->binary ? frame->binary->path : symbol ? symbol->module : NULL);
	row_put_integer(row, frame->binary ? frame->binary->id : NO_VALUE);
	row_put_integer(row, frame->binary ? (int64_t)frame->file_offset : NO_VALUE);
	loader_append_at(loader, "stacks", stack->id + depth);
}

static void store_stack(struct loader *loader, const struct stack *stack,
			struct sought_binary *binaries)
{
	for (uint32_t depth = 0; depth < stack->depth; depth++) {
		const struct binary *binary = stack->frames[depth].binary;
		struct sought_binary *sought = binary ? &binaries[binary->id - 1] : NULL;

		if (sought && !sought->was_sought) {
			sought->was_sought = true;
			user_symbols_load(&sought->symbols, binary->path, &binary->build_id,
					  loader->options->symbols.symfs);
		}
		store_frame(loader, stack, depth, sought ? &sought->symbols : NULL);
	}
}

static void store_binary(struct loader *loader, const struct binary *binary,
			 const struct user_symbols *symbols)
{
	struct row *row = row_start_keyed(&loader->row);
	char hex[BUILD_ID_TEXT_SIZE];

	row_put_text(row, binary->path);
	row_put_text(row, build_id_text(&binary->build_id, hex));
	row_put_text(row, symbols->file);
	row_put_text(row, symbols->problem);
	loader_append_at(loader, "binaries", binary->id);
}

/* Every chain gets its id, so that the ids do not depend on which other tables are loaded. */
void note_call_chain(struct loader *loader, const struct event *event)
{
	if (event->stack.depth)
		stacks_find(loader->model, event);
}

void load_stacks(struct loader *loader)
{
	const struct model *model = loader->model;
	size_t count = model->mappings.binaries.count;
	SCOPED(scoped_free) struct sought_binary *binaries = allocate(count, sizeof(*binaries));

	for (size_t i = 0; i < model->stack_list.count; i++)
		store_stack(loader, &model->stack_list.items[i], binaries);
	for (size_t i = 0; i < count; i++) {
		if (binaries[i].was_sought)
			store_binary(loader, model->mappings.binaries.items[i],
				     &binaries[i].symbols);
		user_symbols_free(&binaries[i].symbols);
	}
}
