#include "table.h"

#include <petri/vm.h>
#include <sys/mman.h>
#include <unistd.h>

#define MAX_TEXT_LENGTH 1024

typedef struct
{
  guint8 magic[4];
  guint8 is_little_endian;
  guint8 major_version;
  guint8 minor_version;
  guint8 is_accessible;
  gint32 used;
  gint32 overflow; /* the bytes of the entries that did not fit */
  gint64 modification_time;
  gint32 first_entry;
  gint32 entry_count;
} Prologue;

/* Offsets count from the entry. */
typedef struct
{
  gint32 size;
  gint32 name_offset;
  gint32 vector_length;
  char type;
  guint8 is_supported;
  guint8 units;
  guint8 variability;
  gint32 data_offset;
  char name[];
} Entry;

static GMutex lock;
static union
{
  Prologue prologue;
  char bytes[PETRI_TABLE_SIZE];
} table PETRI_PAGE_ALIGNED;

void
petri_table_start (void)
{
  table.prologue = (Prologue){
    .magic = { 0xca, 0xfe, 0xc0, 0xc0 },
    .is_little_endian = G_BYTE_ORDER == G_LITTLE_ENDIAN,
    .major_version = 2,
    .is_accessible = TRUE,
    .used = sizeof (Prologue),
    .first_entry = sizeof (Prologue),
  };
}

static gsize
align (gsize size)
{
  return (size + 7) & ~(gsize) 7;
}

gpointer
petri_perf_add (PetriPerfCounter counter, gsize length)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);
  gsize name_size = strlen (counter.name) + 1;
  gsize data_offset = align (sizeof (Entry) + name_size);
  gsize size = data_offset + align (MAX (length, 1));

  if (table.prologue.used == 0)
    return NULL;
  if (table.prologue.used + size > sizeof table)
    {
      table.prologue.overflow = (gint32) MIN (table.prologue.overflow + size, G_MAXINT32);
      return NULL;
    }

  Entry *entry = (Entry *) &table.bytes[table.prologue.used];
  *entry = (Entry){
    .name_offset = sizeof (Entry),
    .vector_length = (gint32) length,
    .type = length == 0 ? 'J' : 'B',
    .is_supported = !g_str_has_prefix (counter.name, "sun."),
    .units = counter.units,
    .variability = counter.variability,
    .data_offset = (gint32) data_offset,
  };
  memcpy (entry->name, counter.name, name_size);

  /* A reader stops at an entry whose size is zero. */
  __atomic_store_n (&entry->size, size, __ATOMIC_RELEASE);
  table.prologue.used += (gint32) size;
  table.prologue.entry_count++;
  return (char *) entry + data_offset;
}

void
petri_perf_add_text (const char *name, const char *text)
{
  gsize length = MIN (strlen (text), MAX_TEXT_LENGTH);
  gpointer value = petri_perf_add (
      (PetriPerfCounter){ name, PETRI_PERF_STRING, PETRI_PERF_CONSTANT }, length + 1);

  if (value != NULL)
    memcpy (value, text, length);
}

/* Writing it all gives the file its blocks, so a full disk cannot make a later store fault. */
gboolean
petri_table_move_to (int file)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);

  return write (file, &table, sizeof table) == sizeof table
         && mmap (&table, sizeof table, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED, file, 0)
                != MAP_FAILED;
}
