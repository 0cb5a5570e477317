#include "symbols/elf_file.h"

#include <fcntl.h>
#include <gelf.h>
#include <string.h>

#include "base/files/inputs.h"
#include "symbols/elf_plt.h"

/* A symbol with no size, such as _init, must not reach into the next section, such as the PLT. */
static uint32_t size_of(Elf *elf, const GElf_Sym *entry)
{
	const uint64_t near = 4096;
	GElf_Shdr section;

	if (entry->st_size || !gelf_getshdr(elf_getscn(elf, entry->st_shndx), &section))
		return (uint32_t)MIN(entry->st_size, UINT32_MAX);

	uint64_t left = section.sh_addr + section.sh_size - entry->st_value;

	return left < near ? (uint32_t)left : 0;
}

static void read_symbols(Elf *elf, Elf_Scn *section, const GElf_Shdr *header, bool is_arm,
			 struct symtab *table)
{
	Elf_Data *data = elf_getdata(section, NULL);
	GElf_Sym entry;

	for (int i = 0; data && gelf_getsym(data, i, &entry); i++) {
		const char *name = elf_strptr(elf, header->sh_link, entry.st_name);
		int type = GELF_ST_TYPE(entry.st_info), binding = GELF_ST_BIND(entry.st_info);

		if (!name || !*name || *name == '$' || !strncmp(name, ".L", 2) ||
		    entry.st_shndx == SHN_UNDEF || entry.st_shndx == SHN_ABS ||
		    (type > STT_FUNC && type != STT_GNU_IFUNC))
			continue;
		*array_push(&table->symbols) = (struct symbol){
			/* The low bit of an Arm function marks Thumb code. */
			.address = entry.st_value & ~(uint64_t)(is_arm && type == STT_FUNC),
			.name = arena_strdup(&table->arena, name),
			.size = size_of(elf, &entry),
			.type = (char)(binding == STB_WEAK    ? 'W'
				       : binding == STB_LOCAL ? 't'
							      : 'T'),
		};
	}
}

static void read_contents(Elf *elf, const GElf_Ehdr *file, struct symtab *table,
			  struct elf_facts *facts)
{
	GElf_Phdr program;
	GElf_Shdr header;

	for (int i = 0; gelf_getphdr(elf, i, &program); i++)
		if (program.p_type == PT_LOAD)
			*array_push(&facts->segments) =
				(struct elf_segment){ program.p_offset, program.p_filesz,
						      program.p_vaddr };
	for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
		if (!gelf_getshdr(section, &header))
			continue;
		if (header.sh_type == SHT_NOTE && !facts->build_id.size) {
			/* libelf hands notes over in this machine's byte order. */
			const Elf_Data *notes = elf_getdata(section, NULL);

			if (notes)
				facts->build_id = build_id_from_notes(notes->d_buf, notes->d_size);
		} else if (header.sh_type == SHT_SYMTAB || header.sh_type == SHT_DYNSYM) {
			read_symbols(elf, section, &header, file->e_machine == EM_ARM, table);
		}
	}
	elf_add_plt_symbols(elf, file, table);
}

int elf_read(const char *path, struct symtab *table, struct elf_facts *facts, struct error *err)
{
	/* A path from a trace may name a pipe, which must not block. */
	SCOPED(scoped_close) int fd = inputs_add(open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK));

	if (fd < 0)
		return error_errno(err, "%s", path);
	elf_version(EV_CURRENT);

	Elf *elf = elf_begin(fd, ELF_C_READ, NULL);
	GElf_Ehdr file;
	bool is_elf = elf && gelf_getehdr(elf, &file);

	if (is_elf)
		read_contents(elf, &file, table, facts);
	elf_end(elf);
	return is_elf ? 0 : error_set(err, "%s: not an ELF file", path);
}
