/* Finding a method's intrinsic. */
#include "intrinsics/table.h"

#include <petri/loader.h>
#include <petri/symbols.h>

typedef struct Entry
{
  PetriIntrinsic intrinsic; /* its names are symbols */
  struct Entry *namesake;
} Entry;

static GHashTable *entries; /* by the method's name */
static const char *unsafe_name;

static void
add_table (const PetriIntrinsic *table)
{
  for (; table->name != NULL; table++)
    {
      Entry *entry = g_new0 (Entry, 1);
      const char *name = petri_symbol_intern (table->name);

      entry->intrinsic = *table;
      entry->intrinsic.owner = petri_symbol_intern (table->owner);
      entry->intrinsic.descriptor = petri_symbol_intern (table->descriptor);
      entry->namesake = g_hash_table_lookup (entries, name);
      g_hash_table_insert (entries, (gpointer) name, entry);
    }
}

void
petri_intrinsics_start (void)
{
  entries = g_hash_table_new (NULL, NULL);
  unsafe_name = petri_symbol_intern ("jdk/internal/misc/Unsafe");
  add_table (petri_number_intrinsics);
  add_table (petri_object_intrinsics);
  add_table (petri_array_intrinsics);
}

static const PetriIntrinsic *
find (const PetriMethod *method)
{
  if (method->owner->loader != petri_boot_loader)
    return NULL;
  for (const Entry *entry = g_hash_table_lookup (entries, method->name); entry != NULL;
       entry = entry->namesake)
    if (entry->intrinsic.owner == method->owner->name
        && entry->intrinsic.descriptor == method->descriptor)
      return &entry->intrinsic;
  return NULL;
}

gboolean
petri_intrinsic_exists (const PetriMethod *method)
{
  return find (method) != NULL;
}

gboolean
petri_intrinsic_apply (PetriParser *parser, PetriInvocation call)
{
  const PetriClass *owner = call.method->owner;

  if (!petri_graph_may (parser->graph, PETRI_OPTIMISE_INTRINSICS))
    return FALSE;

  const PetriIntrinsic *intrinsic = find (call.method);
  if (intrinsic != NULL && intrinsic->build (parser, call, intrinsic))
    return TRUE;
  if (owner->loader != petri_boot_loader)
    return FALSE;
  if (owner->name == unsafe_name && petri_intrinsic_build_unsafe (parser, call))
    return TRUE;

  const PetriLeafMethod *leaf = petri_leaf_find (call.method);
  return leaf != NULL && leaf->suits_compiler && petri_intrinsic_build_leaf (parser, call, leaf);
}

const PetriRoutine *
petri_intrinsic_get_routine (PetriParser *parser, const PetriIntrinsic *self, PetriType result,
                             PetriType writes)
{
  PetriRoutine *routine = petri_graph_allocate (parser->graph, PetriRoutine, 1);

  *routine = (PetriRoutine){ self->name, self->function, petri_type_widen (result), writes };
  return routine;
}

gboolean
petri_intrinsic_finish (PetriParser *parser, PetriInvocation call, PetriNode *result)
{
  petri_parser_deliver (parser, call.results, result);
  return TRUE;
}

void
petri_intrinsic_require (PetriParser *parser, PetriInvocation call, PetriRelation test)
{
  if (petri_parser_may_speculate (parser, PETRI_REASON_INTRINSIC))
    {
      petri_parser_guard (parser, test, PETRI_REASON_INTRINSIC);
      return;
    }

  PetriPath covered = petri_parser_branch (parser, petri_relation_negate (test), 0.01F);
  petri_parser_emit_call (parser, call, PETRI_DISPATCH_DIRECT);
  parser->path = covered;
}

PetriNode *
petri_intrinsic_get_truth (PetriParser *parser, PetriRelation test)
{
  return petri_emit_select (petri_parser_here (parser), test, petri_constant_int (parser->graph, 1),
                            petri_constant_int (parser->graph, 0));
}

PetriClass *
petri_intrinsic_get_constant_class (PetriParser *parser, const PetriNode *mirror)
{
  if (mirror->op != PETRI_IR_OBJECT || mirror->stamp.klass != petri_base_classes.class)
    return NULL;

  PetriClass *klass = petri_class_from_mirror (*mirror->root);
  petri_graph_mention (parser->graph, klass);
  return klass;
}

PetriNode *
petri_intrinsic_get_thread (PetriParser *parser)
{
  return petri_parser_add (parser, PETRI_IR_THREAD, PETRI_TYPE_LONG, 0, NULL);
}
