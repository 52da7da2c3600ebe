/* Finding a thread's frames, and reading and writing their locals. A compiled frame cannot be
 * changed: it is made to deoptimise, and gets the new values then. */
#include "continuations.h"
#include "debugging/probes.h"

__thread gboolean petri_walk_lends_locals;

static gboolean
count_frame (const PetriFrame *frame, gpointer count)
{
  ++*(guint *) count;
  return TRUE;
}

guint
petri_thread_count_frames (PetriThread *thread)
{
  guint count = 0;

  petri_frames_walk (thread, count_frame, &count);
  return count;
}

typedef struct
{
  guint to_pass;
  PetriFoundFrame found;
} Search;

static gboolean
pass_frame (const PetriFrame *frame, gpointer data)
{
  Search *search = data;

  search->found.frame = *frame;
  return search->to_pass-- > 0;
}

PetriFoundFrame
petri_thread_find_frame (PetriThread *thread, guint depth)
{
  Search search = { depth, { .height = petri_thread_count_frames (thread) - depth } };
  PetriActivation *activation = thread->engine_words[PETRI_THREAD_WORD_ACTIVATION];

  while (activation->kind->walk (activation, pass_frame, NULL, &search))
    activation = activation->older;
  search.found.is_saved = petri_activation_is_saved (activation);
  if (activation->kind != &petri_interpreted_activation_kind)
    return search.found;

  PetriPosition position = ((PetriInterpretedActivation *) activation)->top;
  while (position.fp != search.found.frame.locals)
    position = petri_position_get_caller (position);
  search.found.position = position;
  return search.found;
}

void
petri_thread_alert (PetriThread *thread)
{
  petri_thread_change_probe_flags (thread, 0, PETRI_PROBE_ALERT);
  if (petri_tier != NULL)
    petri_tier->deoptimise_thread (thread);
}

/* Checks an access to a local, and gives its slot. A method with subroutines is never compiled, and
 * keeps its references apart from other values. */
static PetriFrameResult
find_slot (const PetriFrame *frame, guint local, PetriType type, guint *slot)
{
  g_autoptr (PetriLocalTypes) types = petri_local_types_new (frame->method);
  guint count = frame->bci < 0 ? frame->method->argument_slots
                               : petri_method_get_code (frame->method)->max_locals;

  *slot = local;
  if (local >= count)
    return PETRI_FRAME_NO_SUCH_LOCAL;
  if (count > PETRI_MAX_NAMED_LOCALS)
    return PETRI_FRAME_OPAQUE;
  if (types == NULL)
    {
      *slot += type == PETRI_TYPE_REFERENCE ? 0 : count + 1;
      return PETRI_FRAME_DONE;
    }

  PetriType held = petri_local_types_get (types, MAX (frame->bci, 0))[local];
  return held == type                  ? PETRI_FRAME_DONE
         : held == PETRI_NO_LOCAL_TYPE ? PETRI_FRAME_NO_SUCH_LOCAL
                                       : PETRI_FRAME_WRONG_TYPE;
}

/* Whether the frame has subroutines, and its prologue has yet to set the references apart. */
static gboolean
is_unsettled (PetriThread *subject, guint depth)
{
  PetriPosition position = petri_thread_find_frame (subject, depth).position;
  const PetriTranslation *translation =
      position.fp != NULL ? petri_position_get_translation (position) : NULL;

  return translation != NULL && translation->has_subroutines
         && position.pc < translation->code + translation->body_start;
}

typedef struct
{
  guint to_pass;
  guint local;
  PetriType type;
  PetriValue *value;
  PetriFrameResult result;
} Reading;

static gboolean
read_from_frame (const PetriFrame *frame, gpointer data)
{
  Reading *self = data;
  guint slot;

  if (self->to_pass-- > 0)
    return TRUE;
  if (frame->locals != NULL)
    self->result = find_slot (frame, self->local, self->type, &slot);
  if (self->result == PETRI_FRAME_DONE)
    *self->value = frame->locals[slot];
  return FALSE;
}

PetriFrameResult
petri_local_get_saved (PetriFrameWalker walk, gpointer frames, guint depth, guint local,
                       PetriType type, PetriValue *value)
{
  Reading reading = { depth, local, type, value, PETRI_FRAME_OPAQUE };

  petri_walk_lends_locals = TRUE;
  walk (frames, read_from_frame, &reading);
  petri_walk_lends_locals = FALSE;
  return reading.result;
}

PetriFrameResult
petri_local_get (PetriThread *subject, guint depth, guint local, PetriType type, PetriValue *value)
{
  const GArray *writes = petri_thread_get_requests (subject)->writes;
  PetriFrameResult result = petri_local_get_saved ((PetriFrameWalker) petri_frames_walk, subject,
                                                   depth, local, type, value);
  guint height = writes->len > 0 ? petri_thread_count_frames (subject) - depth : 0;

  for (guint i = 0; i < writes->len; i++)
    {
      const PetriDeferredWrite *write = &g_array_index (writes, PetriDeferredWrite, i);

      if (write->height == height && write->local == local)
        *value = petri_kept_value_get (&write->value);
    }
  return is_unsettled (subject, depth) ? PETRI_FRAME_OPAQUE : result;
}

PetriFrameResult
petri_local_set (PetriThread *subject, guint depth, guint local, PetriType type, PetriValue value)
{
  PetriFoundFrame found = petri_thread_find_frame (subject, depth);
  guint slot;
  PetriFrameResult result = found.frame.bci < 0 || found.is_saved || is_unsettled (subject, depth)
                                ? PETRI_FRAME_OPAQUE
                                : find_slot (&found.frame, local, type, &slot);

  if (result != PETRI_FRAME_DONE)
    return result;
  if (found.position.fp != NULL)
    {
      found.position.fp[slot] = value;
      return PETRI_FRAME_DONE;
    }

  PetriDeferredWrite write = { petri_kept_value_new (type, value), found.height, local };
  g_array_append_val (petri_thread_get_requests (subject)->writes, write);
  petri_thread_alert (subject);
  return PETRI_FRAME_DONE;
}

void
petri_thread_apply_writes (PetriThread *thread, PetriPosition top, guint count)
{
  GArray *writes = petri_thread_get_requests (thread)->writes;
  guint base = petri_thread_count_frames (thread);

  for (guint height = base + count; height > base; height--, top = petri_position_get_caller (top))
    for (guint i = 0; i < writes->len;)
      {
        const PetriDeferredWrite *write = &g_array_index (writes, PetriDeferredWrite, i);

        if (write->height != height)
          {
            i++;
            continue;
          }
        top.fp[write->local] = petri_kept_value_get (&write->value);
        g_array_remove_index (writes, i);
      }
}
