/* A piece of machine code, described to gdb as a small ELF file. */
#pragma once

#include "target/target.h"

/* Appends a file that has the code's address, its name, and the rules by which to unwind its frame,
 * which @assembler has gathered. It has no copy of the code. Returns where the name is in @file. */
guint petri_object_file_write (GByteArray *file, gconstpointer start, gsize size, const char *name,
                               const PetriAssembler *assembler);
