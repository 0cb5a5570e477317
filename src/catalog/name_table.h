/*
 * A name table is one string, in which a comma ends each entry. An entry that starts with a digit
 * is the number of the next name, and any other name has the number after that of the one before.
 * So "0,read,write,9,mmap," names 0, 1 and 9. Each search reads the string from its start.
 */
#pragma once

#include <stdbool.h>

#include "base/util.h"

#define TABLE_NAME_SIZE 48

extern const char x86_64_syscall_names[], i386_syscall_names[], arm_syscall_names[],
	arm64_syscall_names[], ppc_syscall_names[], ppc64_syscall_names[], s390x_syscall_names[],
	riscv32_syscall_names[], riscv64_syscall_names[];
/* The errno values, with those that the kernel keeps to itself, such as ERESTARTSYS. */
extern const char error_names[];
/* The reasons of KVM exits, as the kernel prints them. */
extern const char vmx_exit_names[], svm_exit_names[], arm64_trap_names[], powerpc_trap_names[];
/* The same reasons of SVM, as the kernel's macros call them after SVM_EXIT_. */
extern const char svm_exit_macros[];

/* Copies the name of @number into @name and gives that, or gives NULL. @table may be NULL. */
const char *name_table_name(const char *table, int64_t number, char name[TABLE_NAME_SIZE]);
/* Gives the number of @name, or NO_VALUE. @table may be NULL. */
int64_t name_table_number(const char *table, const char *name);
