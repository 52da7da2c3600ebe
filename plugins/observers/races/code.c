/* Finds the instructions of a loaded plugin. Its table for unwinding says where functions lie,
 * even if it has been stripped. */
#include "races.h"

#include <dlfcn.h>
#include <errno.h>
#include <sys/mman.h>
#include <unistd.h>

/* The section .eh_frame_hdr, as linkers write it. Offsets count from its start. */
typedef struct
{
  guint8 version_and_encodings[4];
  gint32 frames_offset;
  guint32 count;
  struct
  {
    gint32 code_offset;
    gint32 description_offset;
  } functions[];
} UnwindTable;

static const guint8 usual_encodings[] = { 1, 0x1b, 0x03, 0x3b };

/* Where a function's description, an FDE, has the length of its code. */
#define LENGTH_OFFSET 12

static gboolean
open_function (guint8 *start, gsize length, AccessFunc func)
{
  gsize page_offset = (guintptr) start % (gsize) getpagesize ();
  AccessKind kind;

  if (mprotect (start - page_offset, page_offset + length, PROT_READ | PROT_WRITE | PROT_EXEC) != 0)
    return FALSE;
  for (gsize at = 0, step; (step = races_decode (start + at, length - at, &kind)) != 0; at += step)
    if (kind != ACCESS_NONE)
      func (start + at, kind);
  return TRUE;
}

gboolean
races_open_code (gconstpointer address, AccessFunc func, GError **error)
{
  struct dl_find_object object;
  const UnwindTable *table =
      _dl_find_object ((gpointer) address, &object) == 0 ? object.dlfo_eh_frame : NULL;

  if (table == NULL || memcmp (table, usual_encodings, sizeof usual_encodings) != 0)
    {
      g_set_error (error, PETRI_VM_ERROR, 0, "it was built without tables for unwinding");
      return FALSE;
    }
  for (guint i = 0; i < table->count; i++)
    {
      const char *description = (const char *) table + table->functions[i].description_offset;

      if (!open_function ((guint8 *) table + table->functions[i].code_offset,
                          *(const guint32 *) (description + LENGTH_OFFSET), func))
        {
          g_set_error (error, PETRI_VM_ERROR, 0, "its code cannot be changed: %s",
                       g_strerror (errno));
          return FALSE;
        }
    }
  return TRUE;
}
