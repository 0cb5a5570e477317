/* These tables need the kernel's symbols, which are sought only if some address wants a name. */
#include <stdio.h>

#include "model/source_symbols.h"
#include "store/write/loader.h"

static int read_symbols(struct loader *loader, struct symtab *table, struct error *warning,
			struct error *err)
{
	const struct symbol_options *options = &loader->options->symbols;
	struct buffer *text = loader->kallsyms;

	if (options->kallsyms && !text->size && input_read_whole(options->kallsyms, text, err) < 0)
		return -1;
	if (options->kallsyms)
		buffer_put(&table->text, text->data, text->size);
	return sources_load_symbols(loader->model, loader->trace, options, table, warning, err);
}

static const char *find_symbol(void *table, uint64_t address, bool is_data)
{
	const struct symbol *symbol = symtab_find(table, address);

	return symbol && !(is_data && strchr("tTwW", symbol->type)) ? symbol->name : NULL;
}

int loader_offer_symbols(struct loader *loader, struct error *err)
{
	const struct event_source *source = loader->options->source;
	struct error repeated_later = { 0 };

	if (source) {
		loader->model->symbols =
			(struct symbol_finder){ source->find_symbol, loader->trace };
		return 0;
	}
	loader->model->symbols = (struct symbol_finder){ find_symbol, &loader->lock_symbols };
	return read_symbols(loader, &loader->lock_symbols, &repeated_later, err);
}

void loader_consider_symbols(struct loader *loader)
{
	if (!symbol_options_given(&loader->options->symbols) &&
	    needs_table(loader->needs, "sources"))
		early_symbols_consider(&loader->early_symbols, loader->model);
}

int loader_seek_symbols(struct loader *loader, struct error *err)
{
	const struct symbol_options *options = &loader->options->symbols;
	const struct needs *needs = loader->needs;
	struct error warning = { 0 };

	early_symbols_take(&loader->early_symbols, &loader->symbols);
	if (!symbol_options_given(options) && !needs_table(needs, "symbols") &&
	    !(needs_table(needs, "stacks") && loader->model->stack_list.count) &&
	    !(needs_table(needs, "sources") && loader->model->sources.has_addresses))
		return 0;
	if (read_symbols(loader, &loader->symbols, &warning, err) < 0)
		return -1;
	if (warning.message[0])
		loader_warn(loader, "%s", warning.message);
	if (loader->lock_symbols.symbols.count && !loader->symbols.symbols.count)
		loader_warn(loader,
			    "locks were named before that was known; do not trust their names");
	return 0;
}

static void store_source(struct loader *loader, const struct source *source)
{
	const struct symbol *symbol = symtab_find(&loader->symbols, source->address);
	const char *name = source->name;
	struct row *row = row_start_keyed(&loader->row);
	SCOPED(buffer_free) struct buffer label = { 0 };
	const struct work_class *class = class_find(source->class);
	bool is_of_spans = class && class->kind == KIND_SPAN;
	char address[32];

	if (!name && source->address) {
		snprintf(address, sizeof(address), "0x%llx", (unsigned long long)source->address);
		name = symbol ? symbol->name : address;
	}
	buffer_printf(&label, "%s%s", source->prefix,
		      name
			      ?: source->number == NO_VALUE || is_of_spans ? source->class
									   : "?");
	if (source->number_name)
		buffer_printf(&label, ":%s", source->number_name);
	else if (source->number != NO_VALUE)
		buffer_printf(&label, ":%lld", (long long)source->number);
	row_put_text(row, source->class);
	row_put_text(row, name);
	row_put_integer(row, source->number);
	row_put_integer(row,
			source->address && !source->name ? (int64_t)source->address : NO_VALUE);
	row_put_text(row, source->prefix);
	row_put_text(row, buffer_text(&label));
	row_put_integer(row, source->self_known);
	loader_append_at(loader, "sources", source->id);
}

static void store_symbol_range(struct loader *loader, size_t first, size_t end)
{
	const struct symbol *all = loader->symbols.symbols.items;
	struct btree *table = table_file_rows(&loader->file, "symbols");

	for (size_t i = first; i < end; i++) {
		if (i + 1 < end && all[i + 1].address == all[i].address)
			continue;

		uint64_t reach;
		const struct symbol *symbol = symtab_best_alias(&loader->symbols, i, &reach);
		struct row *row = row_start_keyed(&loader->row);

		row_put_integer(row, (int64_t)reach);
		row_put_text(row, symbol->name);
		row_put_text(row, symbol->module);
		row_queue_put(&loader->file.queue, table, (int64_t)symbol->address, row);
	}
}

void load_symbols(struct loader *loader)
{
	size_t count = loader->symbols.symbols.count, positive = 0;

	/* Rowids are signed, so the upper half of the address space goes first. */
	while (positive < count && loader->symbols.symbols.items[positive].address <= INT64_MAX)
		positive++;
	store_symbol_range(loader, positive, count);
	store_symbol_range(loader, 0, positive);
}

void load_sources(struct loader *loader)
{
	for (size_t i = 0; i < loader->model->sources.all.count; i++)
		store_source(loader, loader->model->sources.all.items[i]);
	for (size_t i = 0; i < loader->model->sources.of_pairs.count; i++)
		store_source(loader, loader->model->sources.of_pairs.items[i]);
}
