#include "runtime/object-file.h"

#include <elf.h>

enum
{
  TEXT = 1,
  FRAMES,
  SYMBOLS,
  NAMES,
  SECTION_COUNT,
};

/* One table has the names of the sections, and after them the code's. */
typedef struct
{
  char none[1];
  char text[sizeof ".text"];
  char frames[sizeof ".debug_frame"];
  char symbols[sizeof ".symtab"];
  char names[sizeof ".strtab"];
} SectionNames;

/* DWARF's common information entry and frame description entry. */
typedef struct __attribute__ ((packed))
{
  guint32 length;
  guint32 id;
  guint8 version;
  char augmentation[1];
  guint8 code_alignment;
  guint8 data_alignment;
  guint8 return_address;
  guint8 rules[7];
} Cie;

typedef struct
{
  guint32 length;
  guint32 cie;
  guint64 start;
  guint64 size;
} Fde;

/* The FDE's rules and the names follow it. */
typedef struct
{
  Elf64_Ehdr header;
  Elf64_Shdr sections[SECTION_COUNT];
  Elf64_Sym symbols[2];
  guint32 padding;
  Cie cie;
  Fde fde;
} Head;

G_STATIC_ASSERT (offsetof (Head, fde) == offsetof (Head, cie) + sizeof (Cie));

static const SectionNames section_names = { "", ".text", ".debug_frame", ".symtab", ".strtab" };

static const Head usual_head = {
  .header = { .e_ident = { ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64, ELFDATA2LSB,
                           EV_CURRENT },
              .e_type = ET_REL,
              .e_machine = PETRI_ELF_MACHINE,
              .e_version = EV_CURRENT,
              .e_shoff = offsetof (Head, sections),
              .e_ehsize = sizeof (Elf64_Ehdr),
              .e_shentsize = sizeof (Elf64_Shdr),
              .e_shnum = SECTION_COUNT,
              .e_shstrndx = NAMES },
  .sections = { [TEXT] = { offsetof (SectionNames, text), SHT_NOBITS, SHF_ALLOC | SHF_EXECINSTR },
                [FRAMES] = { offsetof (SectionNames, frames), SHT_PROGBITS,
                             .sh_offset = offsetof (Head, cie) },
                [SYMBOLS] = { offsetof (SectionNames, symbols), SHT_SYMTAB,
                              .sh_offset = offsetof (Head, symbols),
                              .sh_size = sizeof usual_head.symbols, .sh_link = NAMES, .sh_info = 1,
                              .sh_entsize = sizeof (Elf64_Sym) },
                [NAMES] = { offsetof (SectionNames, names), SHT_STRTAB } },
  .symbols[1] = { sizeof (SectionNames), ELF64_ST_INFO (STB_GLOBAL, STT_FUNC), .st_shndx = TEXT },
  .cie = { .length = sizeof (Cie) - sizeof (guint32),
           .id = G_MAXUINT32,
           .version = 1,
           .code_alignment = 1,
           .data_alignment = -PETRI_SLOT_SIZE & 0x7f,
           .return_address = PETRI_DWARF_RETURN_ADDRESS,
           .rules = PETRI_DWARF_RULES_AT_ENTRY },
};

guint
petri_object_file_write (GByteArray *file, gconstpointer start, gsize size, const char *name,
                         const PetriAssembler *assembler)
{
  g_byte_array_append (file, (const guint8 *) &usual_head, sizeof usual_head);
  petri_assembler_append_rules (assembler, file);

  guint names = file->len;
  g_byte_array_append (file, (const guint8 *) &section_names, sizeof section_names);
  g_byte_array_append (file, (const guint8 *) name, strlen (name) + 1);

  Head *head = (Head *) file->data;
  head->sections[TEXT].sh_addr = (guintptr) start;
  head->sections[TEXT].sh_size = head->symbols[1].st_size = size;
  head->sections[FRAMES].sh_size = names - offsetof (Head, cie);
  head->sections[NAMES].sh_offset = names;
  head->sections[NAMES].sh_size = file->len - names;
  head->fde = (Fde){ names - offsetof (Head, fde.cie), 0, (guintptr) start, size };
  return names + sizeof section_names;
}
