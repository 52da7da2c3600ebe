/* The table through which a shared object calls other objects' functions, for plugins that put
 * their own in place of some. */
#pragma once

#include <link.h>
#include <petri/vm.h>
#include <sys/mman.h>
#include <unistd.h>

typedef struct
{
  const char *name;
  gpointer *slot;
  guint relocation_type;
  gboolean is_undefined; /* in the object itself */
} PetriImport;

/* The dynamic linker has already turned the addresses among these into absolute ones. */
static inline gpointer
petri_link_map_get_entry (const struct link_map *map, Elf64_Sxword tag)
{
  for (const Elf64_Dyn *entry = map->l_ld; entry->d_tag != DT_NULL; entry++)
    if (entry->d_tag == tag)
      return GSIZE_TO_POINTER (entry->d_un.d_val);
  return NULL;
}

static inline void
petri_imports_foreach (const struct link_map *map, void (*func) (const PetriImport *import))
{
  static const Elf64_Sxword tags[][2] = { { DT_JMPREL, DT_PLTRELSZ }, { DT_RELA, DT_RELASZ } };
  const Elf64_Sym *symbols = petri_link_map_get_entry (map, DT_SYMTAB);
  const char *texts = petri_link_map_get_entry (map, DT_STRTAB);

  for (gsize kind = 0; kind < G_N_ELEMENTS (tags); kind++)
    {
      const Elf64_Rela *table = petri_link_map_get_entry (map, tags[kind][0]);
      gsize size = GPOINTER_TO_SIZE (petri_link_map_get_entry (map, tags[kind][1]));

      for (gsize i = 0; i < size / sizeof *table; i++)
        {
          const Elf64_Sym *symbol = &symbols[ELF64_R_SYM (table[i].r_info)];

          func (&(PetriImport){ texts + symbol->st_name,
                                GSIZE_TO_POINTER (map->l_addr + table[i].r_offset),
                                ELF64_R_TYPE (table[i].r_info), symbol->st_shndx == SHN_UNDEF });
        }
    }
}

static inline void
petri_import_redirect (const PetriImport *self, gpointer value)
{
  gsize page_size = (gsize) getpagesize ();
  char *page = (char *) self->slot - (guintptr) self->slot % page_size;

  if (mprotect (page, page_size, PROT_READ | PROT_WRITE) != 0)
    petri_vm_fail ("vm.deterministic cannot redirect the import %s", self->name);
  *self->slot = value;
}
