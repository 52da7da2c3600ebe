#include "histogram.h"
#include "commands.h"

#include <petri/live-heap.h>

typedef struct
{
  PetriClass *klass;
  gsize count;
  gsize bytes;
} Row;

/* By class id. */
static GArray *
count_objects (const PetriObjectSet *objects)
{
  GArray *rows = g_array_new (FALSE, TRUE, sizeof (Row));

  for (PetriRef ref = PETRI_NULL; (ref = petri_object_set_next (objects, ref)) != PETRI_NULL;)
    {
      PetriClass *klass = petri_ref_get_class (ref);

      if (klass->id >= rows->len)
        g_array_set_size (rows, klass->id + 1);

      Row *row = &g_array_index (rows, Row, klass->id);
      *row =
          (Row){ klass, row->count + 1,
                 row->bytes + petri_object_get_size (&petri_shapes, petri_ref_get_object (ref)) };
    }
  return rows;
}

static gint
put_largest_first (gconstpointer first, gconstpointer second)
{
  const Row *one = first, *other = second;

  return (one->bytes < other->bytes) - (one->bytes > other->bytes);
}

static void
append_rows (GString *text, const GArray *rows)
{
  Row total = {};

  g_string_append (text, " num     #instances         #bytes  class name (module)\n"
                         "-------------------------------------------------------\n");
  for (guint i = 0; i < rows->len && g_array_index (rows, Row, i).count > 0; i++)
    {
      const Row *row = &g_array_index (rows, Row, i);
      g_autofree char *name = petri_class_dup_java_name (row->klass);

      g_string_append_printf (text, "%4u: %13zu  %13zu  %s", i + 1, row->count, row->bytes, name);
      petri_attach_host->append_module (text, row->klass);
      g_string_append_c (text, '\n');
      total.count += row->count;
      total.bytes += row->bytes;
    }
  g_string_append_printf (text, "Total %13zu  %13zu\n", total.count, total.bytes);
}

void
petri_histogram_append (GString *text, PetriThread *thread, gboolean has_garbage)
{
  petri_world_stop (thread);
  if (has_garbage)
    petri_heap_make_walkable ();

  g_autoptr (PetriObjectSet) objects =
      has_garbage ? petri_object_set_new_all () : petri_object_set_new_reachable ();
  g_autoptr (GArray) rows = count_objects (objects);

  g_array_sort (rows, put_largest_first);
  append_rows (text, rows);
  petri_world_resume ();
}
