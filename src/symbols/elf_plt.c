#include "symbols/elf_plt.h"

#include <string.h>

#define STUB_SIZE 16
#define SLOT_SIZE 8

static Elf_Scn *find_section(Elf *elf, const GElf_Ehdr *file, const char *wanted, GElf_Shdr *header)
{
	for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
		const char *name = gelf_getshdr(section, header)
					   ? elf_strptr(elf, file->e_shstrndx, header->sh_name)
					   : NULL;

		if (name && !strcmp(name, wanted))
			return section;
	}
	return NULL;
}

/* Gives the address of the first of @count stubs, or 0. */
static uint64_t find_stubs(Elf *elf, const GElf_Ehdr *file, uint64_t count)
{
	uint64_t head = file->e_machine == EM_AARCH64 ? 2 * STUB_SIZE : STUB_SIZE;
	GElf_Shdr header;

	/* With indirect branch tracking, calls go through a second table that has no head. */
	if (find_section(elf, file, ".plt.sec", &header))
		head = 0;
	else if (!find_section(elf, file, ".plt", &header))
		return 0;
	return header.sh_size == head + count * STUB_SIZE ? header.sh_addr + head : 0;
}

void elf_add_plt_symbols(Elf *elf, const GElf_Ehdr *file, struct symtab *table)
{
	GElf_Shdr header, names;
	Elf_Scn *section = find_section(elf, file, ".rela.plt", &header);
	Elf_Scn *dynamic = section ? elf_getscn(elf, header.sh_link) : NULL;

	if ((file->e_machine != EM_X86_64 && file->e_machine != EM_AARCH64) ||
	    gelf_getclass(elf) != ELFCLASS64 || !dynamic || !gelf_getshdr(dynamic, &names))
		return;

	Elf_Data *relocations = elf_getdata(section, NULL), *symbols = elf_getdata(dynamic, NULL);
	uint64_t first_slot = UINT64_MAX;
	GElf_Rela relocation;
	GElf_Sym entry;
	int count = 0;

	for (; gelf_getrela(relocations, count, &relocation); count++)
		first_slot = MIN(first_slot, relocation.r_offset);

	uint64_t stubs = find_stubs(elf, file, (uint64_t)count);

	/* Stubs are in the order of the slots that they jump through; relocations need not be. */
	for (int i = 0; stubs && gelf_getrela(relocations, i, &relocation); i++) {
		uint64_t place = (relocation.r_offset - first_slot) / SLOT_SIZE;
		const char *name = gelf_getsym(symbols, (int)GELF_R_SYM(relocation.r_info), &entry)
					   ? elf_strptr(elf, names.sh_link, entry.st_name)
					   : NULL;

		if (!name || !*name || place >= (uint64_t)count)
			continue;
		*array_push(&table->symbols) = (struct symbol){
			.address = stubs + place * STUB_SIZE,
			.name = arena_printf(&table->arena, "%s@plt", name),
			.size = STUB_SIZE,
			.type = 't',
		};
	}
}
