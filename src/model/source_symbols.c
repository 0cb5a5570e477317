#include "model/source_symbols.h"

#include <stdlib.h>

int sources_load_symbols(const struct model *model, struct trace *trace,
			 const struct symbol_options *options, struct symtab *table,
			 struct error *warning, struct error *err)
{
	ARRAY(uint64_t) functions = { 0 };
	int status = 0;

	if (options->kallsyms)
		status = input_read_whole(options->kallsyms, &table->text, err);
	else if (!options->vmlinux)
		status = trace_read_kallsyms(trace, &table->text, err);
	for (size_t i = 0; status == 0 && i < model->sources.all.count; i++) {
		const struct source *source = model->sources.all.items[i];

		if (!source->address || source->name)
			continue;
		if (array_extend_to(&functions, functions.count + 1))
			functions.items[functions.count - 1] = source->address;
		else
			status = error_no_memory(err);
	}

	const struct trace_info *info = &trace->info;
	struct traced_kernel kernel = {
		info->kernel,	     info->kernel_build_id,
		info->kernel_anchor, info->kernel_anchor_address,
		functions.items,     functions.count,
	};

	if (status == 0)
		status = kernel_symbols_load(table, &kernel, options, warning, err);
	free(functions.items);
	return status;
}
