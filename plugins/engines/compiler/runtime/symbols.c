/* gdb looks for the two exported names of its JIT interface. It reads the list when it attaches or
 * opens a core dump, and learns of changes by a breakpoint in the function. */
#include "runtime/symbols.h"

#include "runtime/code-cache.h"
#include "runtime/object-file.h"

#include <errno.h>
#include <fcntl.h>
#include <petri/perf-map.h>
#include <petri/registry.h>
#include <stdio.h>
#include <unistd.h>

/* Protected, since a library in the same process may have the same two. */
#define SEEN_BY_GDB(name) __asm__(name) __attribute__ ((visibility ("protected")))

typedef struct Symbol
{
  /* gdb reads these four. */
  struct Symbol *next;
  struct Symbol *previous;
  const guint8 *file;
  guint64 file_size;

  gconstpointer start;
  guint32 size;
  guint32 name_offset;
  guint8 bytes[];
} Symbol;

typedef enum
{
  NO_CHANGE,
  ADDED,
  REMOVED,
} Change;

struct
{
  guint32 version;
  Change change;
  Symbol *changed;
  Symbol *first;
} petri_symbol_list SEEN_BY_GDB ("__jit_debug_descriptor") = { .version = 1 };

void petri_symbol_list_changed (void) SEEN_BY_GDB ("__jit_debug_register_code");

__attribute__ ((noinline)) void
petri_symbol_list_changed (void)
{
  __asm__ volatile("" ::: "memory");
}

static GMutex lock;
static GHashTable *by_start;
static FILE *perf_map; /* NULL unless it is kept up to date */

static void
announce (Change change, Symbol *symbol)
{
  petri_symbol_list.change = change;
  petri_symbol_list.changed = symbol;
  petri_symbol_list_changed ();
  petri_symbol_list.change = NO_CHANGE;
}

/* perf looks for exactly this name, where anyone may have put a link or a file of their own. */
static FILE *
create_perf_map (GError **error)
{
  g_autofree char *path = g_strdup_printf (PETRI_PERF_MAP_PATH, getpid ());

  (void) unlink (path);

  int file = open (path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
  if (file >= 0)
    return fdopen (file, "w");
  g_set_error (error, G_FILE_ERROR, g_file_error_from_errno (errno), "cannot write %s: %s", path,
               g_strerror (errno));
  return NULL;
}

static void
write_line (FILE *map, const Symbol *symbol)
{
  (void) fprintf (map, "%x %x %s\n", GPOINTER_TO_UINT (symbol->start), symbol->size,
                  (const char *) symbol->bytes + symbol->name_offset);
}

static gboolean
write_perf_map (GError **error)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);
  FILE *map = perf_map == NULL ? create_perf_map (error) : NULL;

  if (map == NULL)
    return perf_map != NULL;
  for (const Symbol *symbol = petri_symbol_list.first; symbol != NULL; symbol = symbol->next)
    write_line (map, symbol);

  gboolean has_failed = ferror (map);
  if (fclose (map) == 0 && !has_failed)
    return TRUE;
  g_set_error (error, G_FILE_ERROR, g_file_error_from_errno (errno),
               "cannot write all of the map: %s", g_strerror (errno));
  return FALSE;
}

void
petri_symbols_start (gboolean has_perf_map)
{
  static const PetriPerfMap table = { write_perf_map };
  g_autoptr (GError) error = NULL;

  by_start = g_hash_table_new (NULL, NULL);
  if (has_perf_map && (perf_map = create_perf_map (&error)) == NULL)
    g_printerr ("petri: %s\n", error->message);
  petri_code_cache.never_reuses = perf_map != NULL;
  petri_registry_publish (PETRI_PERF_MAP, 1, &table);
}

void
petri_symbols_add (gconstpointer start, gsize size, const char *name,
                   const PetriAssembler *assembler)
{
  g_autoptr (GByteArray) file = g_byte_array_sized_new (1024);
  guint name_offset = petri_object_file_write (file, start, size, name, assembler);
  Symbol *symbol = g_malloc (sizeof *symbol + file->len);
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);

  *symbol =
      (Symbol){ petri_symbol_list.first, NULL, symbol->bytes, file->len, start, size, name_offset };
  memcpy (symbol->bytes, file->data, file->len);
  if (symbol->next != NULL)
    symbol->next->previous = symbol;
  petri_symbol_list.first = symbol;
  g_hash_table_insert (by_start, (gpointer) start, symbol);
  announce (ADDED, symbol);
  if (perf_map != NULL)
    {
      write_line (perf_map, symbol);
      (void) fflush (perf_map);
    }
}

void
petri_symbols_remove (gconstpointer start)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);
  g_autofree Symbol *symbol = g_hash_table_lookup (by_start, start);

  g_hash_table_remove (by_start, start);
  *(symbol->previous != NULL ? &symbol->previous->next : &petri_symbol_list.first) = symbol->next;
  if (symbol->next != NULL)
    symbol->next->previous = symbol->previous;
  announce (REMOVED, symbol);
}

char *
petri_method_dup_symbol (const PetriMethod *method)
{
  g_autofree char *owner = petri_class_dup_java_name (method->owner);

  /* A class file may put anything in a name, and the map has a line for each. */
  return g_strdelimit (g_strconcat (owner, "::", method->name, NULL), "\r\n", ' ');
}
