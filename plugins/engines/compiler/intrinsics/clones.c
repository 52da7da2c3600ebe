/* Object.clone (). Where new objects need no barriers, a leaf function makes most
 * copies from the allocator's fast path, which spares them the way into the runtime. */
#include "intrinsics/table.h"
#include "lowering/allocation.h"

#include <petri/compound-objects.h>
#include <petri/short-spans.h>

static gboolean
is_needless_on_fresh_object (PetriBarrierPoint point)
{
  const PetriBarrier *statement = petri_barriers_find (&petri_heap.barriers, point);

  return statement == NULL || (point != PETRI_AFTER_LOAD && statement->skip_on_fresh_object);
}

static gboolean
can_copy_plainly (void)
{
  const PetriAccessRule *rule = &petri_access_rules[PETRI_ACCESS_CLONE];

  return is_needless_on_fresh_object (rule->on_read)
         && is_needless_on_fresh_object (rule->before_write)
         && is_needless_on_fresh_object (rule->after_write)
         && petri_heap.barriers.handle_table == NULL;
}

/* Null if the runtime must do it. Other threads may be writing fields, so none is copied in parts.
 */
static PetriRef
try_clone (PetriThread *thread, PetriRef original)
{
  const PetriObject *from = petri_ref_get_object (original);
  const PetriClass *klass = petri_ref_get_class (original);
  gsize size = petri_object_get_size (&petri_shapes, from);

  if ((klass->flags & PETRI_CLASS_HAS_FINALIZER) || !petri_can_allocate_inline (size)
      || (petri_shapes.shapes[klass->id].flags & PETRI_SHAPE_STRENGTH_MASK))
    return PETRI_NULL;

  guint64 *to = petri_fast_path_allocate (&petri_heap.fast_path, &thread->mutator, size);
  if (to == NULL)
    return PETRI_NULL;
  if (petri_has_short_spans () && size - sizeof *from <= PETRI_SHORT_MOVE)
    petri_short_move (to + 1, from + 1, size - sizeof *from);
  else
    for (gsize i = 1; i < size / sizeof (guint64); i++)
      to[i] = __atomic_load_n ((const guint64 *) from + i, __ATOMIC_RELAXED);
  to[0] = petri_header_for_class (klass->id) | petri_heap.new_header_bits;
  __atomic_thread_fence (__ATOMIC_RELEASE);
  return (PetriRef) ((guintptr) to >> PETRI_REF_SHIFT);
}

static void
finish (PetriParser *parser, PetriInvocation call, PetriNode *copy)
{
  PetriStamp stamp = call.arguments[0]->stamp;

  stamp.stable_dimensions = 0;
  petri_intrinsic_finish (parser, call, petri_parser_narrow (parser, copy, stamp));
}

void
petri_intrinsic_clone (PetriParser *parser, PetriInvocation call)
{
  PetriNode *copy;

  if (can_copy_plainly ())
    {
      copy = petri_parser_call_routine (
          parser, PETRI_IR_CALL_LEAF, petri_intrinsic_get_routine (parser, call, try_clone), 2,
          (PetriNode *[]){ petri_intrinsic_get_thread (parser), call.arguments[0] });

      PetriPath failed =
          petri_parser_branch (parser, petri_parser_test_non_null (parser, copy), 0.99F);
      finish (parser, call, copy);
      parser->path = failed;
    }

  copy = petri_parser_call_routine (parser, PETRI_IR_CALL_RUNTIME,
                                    petri_intrinsic_get_routine (parser, call, petri_heap_clone), 1,
                                    call.arguments);
  copy->state =
      petri_parser_make_state (parser, parser->bci, parser->path.stack_count, PETRI_RESUME_AFTER);
  finish (parser, call, copy);
}
