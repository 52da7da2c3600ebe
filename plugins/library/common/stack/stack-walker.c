/* java.lang.StackWalker. The frames are handed over in batches while the native that began the walk
 * is still running, which keeps their classes loaded. Most walks want only the newest few, so the
 * stack is listed further only as that is needed. */
#include "invoke/member-names.h"
#include "stack.h"

#define WALKER "java/lang/StackStreamFactory$AbstractStackWalker"

/* Bits of a walk's mode. */
#define ONLY_CLASSES 0x2
#define FINDS_CALLER 0x4
#define SHOWS_HIDDEN_FRAMES 0x20
#define READS_LOCALS 0x100

#define FIRST_LIMIT 32
#define LIMIT_GROWTH 8

static PetriKnownField info_member_name = { "java/lang/StackFrameInfo", "memberName" };
static PetriKnownField info_bci = { "java/lang/StackFrameInfo", "bci" };

/* The library knows this as the walk's "anchor". */
typedef struct
{
  const PetriMethod *root; /* the native that began it */
  guint nesting;           /* the walks under way when it did, itself included */
  gint64 mode;
  GArray *frames; /* those beneath the root, up to the limit */
  guint limit;
  guint roots_to_pass;
  guint next;
} Walk;

static __thread guint walk_count;

static gboolean
add_frame (const PetriFrame *frame, gpointer data)
{
  Walk *self = data;

  if (self->roots_to_pass > 0)
    self->roots_to_pass -= frame->method == self->root;
  else
    g_array_append_val (self->frames, *frame);
  return self->frames->len < self->limit;
}

static gboolean
has_next_frame (Walk *self)
{
  while (self->next >= self->frames->len && self->frames->len == self->limit)
    {
      self->limit = MAX (self->limit * LIMIT_GROWTH, FIRST_LIMIT);
      self->roots_to_pass = walk_count - self->nesting + 1;
      g_array_set_size (self->frames, 0);
      petri_vm.engine->walk_frames (petri_current_thread, add_frame, self);
    }
  return self->next < self->frames->len;
}

static const PetriFrame *
peek_frame (Walk *self)
{
  for (; has_next_frame (self); self->next++)
    {
      const PetriFrame *frame = &g_array_index (self->frames, PetriFrame, self->next);

      if ((self->mode & SHOWS_HIDDEN_FRAMES) || !petri_method_is_hidden (frame->method))
        return frame;
    }
  return NULL;
}

/* Returns the index after the last one filled. No safepoint. */
static gint32
fill_batch (PetriThread *thread, Walk *self, PetriRef buffer, gint32 start, gint32 count)
{
  gint32 end = MIN (start + count, petri_array_get_length (buffer));
  gint32 index = start;

  for (; index < end && peek_frame (self) != NULL; index++, self->next++)
    {
      const PetriFrame *frame = peek_frame (self);

      if (self->mode & ONLY_CLASSES)
        petri_array_store (thread, buffer, index, petri_class_get_mirror (frame->method->owner));
      else
        {
          PetriRef info = petri_array_load (thread, buffer, index);

          petri_member_name_set_method (thread, petri_get_ref (thread, info, &info_member_name),
                                        frame->method);
          PETRI_FIELD (gint32, info, &info_bci) = MAX (frame->bci, 0);
        }
    }
  return index;
}

static gboolean
belongs_to_walker (const PetriFrame *frame)
{
  return frame != NULL
         && (petri_class_extends_boot_class (frame->method->owner, WALKER)
             || petri_class_extends_boot_class (frame->method->owner, "java/lang/StackWalker"));
}

static PetriValue
run_walk (PetriThread *thread, Walk *walk, PetriValue *arguments)
{
  static PetriKnownMethod consume = { WALKER, "doStackWalk", "(JIIII)Ljava/lang/Object;" };

  while (belongs_to_walker (peek_frame (walk)))
    walk->next++;
  walk->next += arguments[3].i;

  const PetriFrame *first = peek_frame (walk);
  if ((walk->mode & FINDS_CALLER) && first != NULL
      && (first->method->marks & PETRI_MARK_CALLER_SENSITIVE))
    return PETRI_THROW ("java/lang/UnsupportedOperationException",
                        "StackWalker::getCallerClass called from @CallerSensitive %s method",
                        first->method->name);

  gint32 end = fill_batch (thread, walk, arguments[6].ref, arguments[5].i, arguments[4].i);
  return petri_call_known (thread, &consume,
                           PETRI_ARGUMENTS (arguments[0], PETRI_LONG ((guintptr) walk), PETRI_VOID,
                                            arguments[3], arguments[4], arguments[5],
                                            PETRI_INT (end)));
}

/* callStackWalk (long mode, int skipFrames, int batchSize, int startIndex, T[] frames) */
PETRI_NATIVE (call_stack_walk)
{
  if (arguments[1].j & READS_LOCALS)
    return PETRI_THROW ("java/lang/UnsupportedOperationException",
                        "Petri does not support java.lang.LiveStackFrame");

  g_autoptr (GArray) frames = g_array_sized_new (FALSE, FALSE, sizeof (PetriFrame), FIRST_LIMIT);
  PetriValue result =
      run_walk (thread, &(Walk){ method, ++walk_count, arguments[1].j, frames }, arguments);

  walk_count--;
  return result;
}

/* fetchStackFrames (long mode, long anchor, int batchSize, int startIndex, T[] frames) */
PETRI_NATIVE (fetch_stack_frames)
{
  Walk *walk = (Walk *) (guintptr) arguments[3].j;

  return PETRI_INT (fill_batch (thread, walk, arguments[7].ref, arguments[6].i, arguments[5].i));
}

PETRI_NATIVES (walker, WALKER, { "callStackWalk", call_stack_walk },
               { "fetchStackFrames", fetch_stack_frames });

PETRI_NATIVE (init_stack_trace_element)
{
  PetriRef info = arguments[1].ref;
  PetriFrame frame = { petri_member_name_get_method (
                           petri_get_ref (thread, info, &info_member_name)),
                       PETRI_FIELD (gint32, info, &info_bci) };

  petri_stack_trace_element_fill (thread, &arguments[0].ref, frame);
  return PETRI_VOID;
}

PETRI_NATIVES (element, "java/lang/StackTraceElement",
               { "initStackTraceElement", init_stack_trace_element });
