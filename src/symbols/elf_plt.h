/* Names the stubs through which a program calls its libraries. ELF gives them no symbols. */
#pragma once

#include <gelf.h>

#include "symbols/symtab.h"

/* Adds NAME@plt for x86-64 and AArch64. A table whose layout is in doubt gets no names. */
void elf_add_plt_symbols(Elf *elf, const GElf_Ehdr *file, struct symtab *table);
