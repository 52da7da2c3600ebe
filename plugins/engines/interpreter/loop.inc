/* The interpreter's loop. Each handler ends by jumping straight to the next one's code, so they are
 * all labels in one function; handlers/ holds them by subject. */
#include "handlers/support.h"

#define HANDLER(name) do_##name:
#define SLOW_PATH(name) \
  name:

/* The slots that the instruction names. */
#define A (fp[pc->a])
#define B (fp[pc->b])
#define C (fp[pc->c])

/* The field at @offset in @holder, where a handler has those two. */
#define FIELD(type) (*(type *) petri_object_get_field (get_object (holder), offset))

#define TRANSLATION (petri_frame_get_header (fp)->translation)

#define DISPATCH goto *__atomic_load_n (&pc->handler, __ATOMIC_ACQUIRE)
#define NEXT goto *__atomic_load_n (&(++pc)->handler, __ATOMIC_ACQUIRE)

/* Every jump and every call polls. */
#define POLL_AND_DISPATCH                    \
  G_STMT_START                               \
  {                                          \
    if (G_UNLIKELY (thread->poll_requested)) \
      goto poll;                             \
    DISPATCH;                                \
  }                                          \
  G_STMT_END

#define JUMP(bytes)                          \
  G_STMT_START                               \
  {                                          \
    pc = petri_instruction_jump (pc, bytes); \
    POLL_AND_DISPATCH;                       \
  }                                          \
  G_STMT_END

#define REQUIRE(condition, otherwise) \
  G_STMT_START                        \
  {                                   \
    if (G_UNLIKELY (!(condition)))    \
      goto otherwise;                 \
  }                                   \
  G_STMT_END

/* The end of a constructor needs no fence here, since each store of a reference releases. Those of
 * compiled code do not, so the fence comes before any object can reach it. */
#define PUBLISH_TO_COMPILED_CODE petri_fence (PETRI_FENCE_RELEASE)

/* Comes before anything that can reach a safepoint. */
#define SAVE_POSITION (activation.top = (PetriPosition){ fp, pc })

PetriValue
LOOP_NAME (PetriThread *thread, PetriValue *fp, PetriInstruction *pc, gboolean is_throwing)
{
  static const gconstpointer handlers[PETRI_OPERATION_COUNT] = {
#define PETRI_OPERATION(name, slots, flow) &&do_##name,
#include "operations.def"
#undef PETRI_OPERATION
  };
  PetriInterpretedActivation activation;

  if (G_UNLIKELY (thread == NULL))
    {
      petri_handlers = handlers;
      return from_int (0);
    }

  activation.older_interpreted = thread->engine_words[PETRI_THREAD_WORD_INTERPRETED];
  thread->engine_words[PETRI_THREAD_WORD_INTERPRETED] = &activation;
  petri_activation_push (thread, &activation.parent, &petri_interpreted_activation_kind);
  if (G_LIKELY (!is_throwing))
    DISPATCH;
  SAVE_POSITION;
  goto unwind;

#include "handlers/arithmetic.inc"
#include "handlers/arrays.inc"
#include "handlers/branches.inc"
#include "handlers/calls.inc"
#include "handlers/objects.inc"
#include "handlers/probes.inc"
#include "handlers/tiers.inc"

  HANDLER (DATA)
  {
    g_assert_not_reached ();
  }

  HANDLER (RESOLVE)
  {
    SAVE_POSITION;
    REQUIRE (petri_position_get_site (activation.top).operation != PETRI_DO_CALL_STATIC,
             call_slowly);
    gconstpointer handler = petri_instruction_resolve (thread, activation.top);
    REQUIRE (handler != NULL, unwind);
    goto *handler;
  }

  HANDLER (PASS_WATERMARK)
  {
    pc = ((PetriDiversion *) (pc - PETRI_CALL_UNITS))->call + PETRI_CALL_UNITS;
    petri_thread_advance_stack (thread);
    DISPATCH;
  }

  HANDLER (BURN_FUEL)
  {
    pc++;
    REQUIRE (--thread->fuel >= 0, poll);
    DISPATCH;
  }

poll:
  SAVE_POSITION;
  petri_thread_poll (thread);
  if (G_LIKELY (thread->async_exception == PETRI_NULL)
      || !petri_position_throw_async (thread, &activation.top))
    DISPATCH;
  goto unwind;

null_pointer:
  SAVE_POSITION;
  petri_throw_null_pointer (thread);

unwind:
  if (petri_unwind (thread, &activation.top))
    {
      fp = activation.top.fp;
      pc = activation.top.pc;
      POLL_AND_DISPATCH;
    }
  fp = activation.top.fp;
  fp[0] = from_int (0);

  HANDLER (LEAVE_INTERPRETER)
  {
    PUBLISH_TO_COMPILED_CODE;
    petri_activation_pop (thread, &activation.parent);
    thread->engine_words[PETRI_THREAD_WORD_INTERPRETED] = activation.older_interpreted;
    return fp[0];
  }
}
