/* Work on a few elements with no branch on how many they are.
 *
 * Most strings and arrays are short, and their lengths cannot be predicted, so a loop over one
 * costs more in a mispredicted branch than in work. Some processors can mask off the lanes of a
 * vector that lie beyond the end. Each function here touches only the elements that it is given. */
#pragma once

#include <glib.h>
#include <string.h>

/* The most elements, but for petri_short_move (). */
#define PETRI_SHORT_SPAN 32
#define PETRI_SHORT_MOVE 64

/* Whether the others may be called. */
static inline gboolean petri_has_short_spans (void);

/* As memmove (), but it never splits an aligned element. */
static inline void petri_short_move (gpointer to, gconstpointer from, gsize size);

/* Repeats the eight bytes of @pattern over up to PETRI_SHORT_MOVE. */
static inline void petri_short_fill (gpointer to, guint64 pattern, gsize size);

static inline void petri_short_widen (guint16 *to, const guint8 *from, gsize count);

/* The rest return a bit for each element of which their name holds. */

static inline guint32 petri_short_find_unequal (const guint8 *first, const guint8 *second,
                                                gsize count);
static inline guint32 petri_short_find_negative (const guint8 *bytes, gsize count);

/* Each element has @size bytes, 1 or 2. */
static inline guint32 petri_short_find_equal (gconstpointer elements, gsize size, guint16 value,
                                              gsize count);

/* It narrows those before the first that is @limit or more, and reads each only once. */
static inline guint32 petri_short_find_too_wide (guint8 *to, const guint16 *from, guint16 limit,
                                                 gsize count);

#include <petri/x86-64/short-spans.h>

/* Moves from @width to twice @width bytes, as a first and a last piece that may overlap. */
static inline __attribute__ ((always_inline)) void
petri_move_ends (char *to, const char *from, gsize size, gsize width)
{
  char first[16];
  char last[16];

  memcpy (first, from, width);
  memcpy (last, from + size - width, width);
  memcpy (to, first, width);
  memcpy (to + size - width, last, width);
}

/* As memmove (), on any processor. Most copies are too short to be worth a call. */
static inline void
petri_move_bytes (gpointer to, gconstpointer from, gsize size)
{
  if (petri_has_short_spans () && size <= PETRI_SHORT_MOVE)
    petri_short_move (to, from, size);
  else if (size > 32)
    memmove (to, from, size);
  else if (size >= 16)
    petri_move_ends (to, from, size, 16);
  else if (size >= 8)
    petri_move_ends (to, from, size, 8);
  else if (size >= 4)
    petri_move_ends (to, from, size, 4);
  else if (size >= 2)
    petri_move_ends (to, from, size, 2);
  else if (size == 1)
    *(char *) to = *(const char *) from;
}
