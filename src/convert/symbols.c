/* The kernel's symbols travel with the converted trace, from wherever a report would take them. */
#include "convert/conversion.h"
#include "model/source_symbols.h"

static void mark(struct carried_symbols *symbols, const struct symbol *symbol)
{
	if (symbol)
		symbols->used[symbol - symbols->table.symbols.items] = true;
}

int symbols_seek(struct conversion *conversion, struct error *err)
{
	static const char *const landmarks[] = { "_text", "_stext", "_etext" };
	struct carried_symbols *symbols = &conversion->symbols;
	const struct survey *survey = &conversion->survey;
	struct error warning = { 0 };

	if (sources_load_symbols(survey->model, survey->trace, &conversion->options->symbols,
				 &symbols->table, &warning, err) < 0)
		return -1;
	if (warning.message[0])
		conversion->options->on_warning(warning.message);
	if (cut_is_whole(conversion->options) || !symbols->table.symbols.count)
		return 0;
	symbols->used = allocate(symbols->table.symbols.count, sizeof(*symbols->used));
	for (size_t i = 0; i < ARRAY_SIZE(landmarks); i++)
		mark(symbols, symtab_find_name(&symbols->table, landmarks[i]));
	return 0;
}

void symbols_note_sample(struct conversion *conversion, const struct event *event)
{
	struct carried_symbols *symbols = &conversion->symbols;
	const struct symtab *table = &symbols->table;
	uint32_t word = conversion->abi.long_size;
	bool swap = conversion->abi.big_endian != HOST_BIG_ENDIAN;
	/* Any word may be an address. The arguments of trace_printk() are packed more tightly. */
	uint32_t step = event->type->has_message ? 4 : word;

	if (!symbols->used)
		return;
	mark(symbols, symtab_find(table, event->ip));
	for (uint32_t i = 0; i < event->stack.kernel_depth; i++)
		mark(symbols, symtab_find(table, event->stack.addresses[i]));
	for (uint32_t at = 8; at + word <= event->payload_size; at += step) {
		uint64_t value = load_unsigned(event->payload + at, word, swap);

		if (value >= table->symbols.items[0].address)
			mark(symbols, symtab_find(table, value));
	}
}

void symbols_put(struct conversion *conversion, struct buffer *text)
{
	const struct carried_symbols *symbols = &conversion->symbols;
	const struct symbol *open = NULL; /* written, and lacking the symbol that ends it */

	for (size_t i = 0; i < symbols->table.symbols.count; i++) {
		const struct symbol *symbol = &symbols->table.symbols.items[i];
		bool is_used = !symbols->used || symbols->used[i];

		if (!is_used && (!open || open->address == symbol->address))
			continue;
		open = is_used ? symbol : NULL;
		symbol_put_line(text, symbol, 2 * conversion->abi.long_size);
	}
}
