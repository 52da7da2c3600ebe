/* The natives of java.lang.StackWalker. */
#include "stack/walks.h"

#define CLASS_INFO "java/lang/ClassFrameInfo"
#define INFO "java/lang/StackFrameInfo"
#define RESOLVED "java/lang/invoke/ResolvedMethodName"

/* Bits of a walk's mode. */
#define ONLY_CLASSES 0x2
#define SHOWS_HIDDEN_FRAMES 0x20
#define READS_LOCALS 0x100

/* Bits of ClassFrameInfo.flags, above the modifiers. */
#define IS_CALLER_SENSITIVE 0x100000
#define IS_HIDDEN 0x400000
#define LIBRARY_FLAGS 0xff000000U

PETRI_INJECT (info, INFO, { "method", "J" });

static PetriKnownField info_member = { CLASS_INFO, "classOrMemberName" };
static PetriKnownField info_flags = { CLASS_INFO, "flags" };
static PetriKnownField info_method = { INFO, "method" };
static PetriKnownField info_bci = { INFO, "bci" };

/* The library reads a frame's class from this. */
static PetriRef
new_resolved_name (PetriThread *thread, const PetriMethod *method)
{
  static PetriKnownClass klass = { RESOLVED };
  static PetriKnownField holder = { RESOLVED, "vmholder" };
  PetriRef name = petri_known_new (thread, &klass);

  if (name != PETRI_NULL)
    petri_set_ref (thread, name, &holder, petri_class_get_mirror (method->owner));
  return name;
}

static void
fill_info (PetriThread *thread, const PetriRef *buffer, gint32 index, PetriFrame frame, gint64 mode)
{
  PetriMethod *method = frame.method;
  PetriRef member = mode & ONLY_CLASSES ? petri_class_get_mirror (method->owner)
                                        : new_resolved_name (thread, method);
  PetriRef info = petri_array_load (thread, *buffer, index);
  guint32 *flags = &PETRI_FIELD (guint32, info, &info_flags);

  *flags = (*flags & LIBRARY_FLAGS) | (method->access & PETRI_METHOD_MODIFIERS)
           | (method->marks & PETRI_MARK_CALLER_SENSITIVE ? IS_CALLER_SENSITIVE : 0)
           | (petri_method_is_hidden (method) ? IS_HIDDEN : 0);
  petri_set_ref (thread, info, &info_member, member);
  if (!(mode & ONLY_CLASSES))
    {
      PETRI_FIELD (PetriMethod *, info, &info_method) = method;
      PETRI_FIELD (gint32, info, &info_bci) = MAX (frame.bci, 0);
    }
}

/* @batch is (int bufferSize, int startIndex, T[] frames). Returns how many it has filled. */
static gint32
fill_batch (PetriThread *thread, PetriWalk *self, const PetriValue *batch)
{
  gint32 index = batch[1].i;

  for (; index < batch[0].i && !petri_has_exception (thread) && petri_walk_peek (self) != NULL;
       index++, self->next++)
    fill_info (thread, &batch[2].ref, index, *petri_walk_peek (self), self->mode);
  return index - batch[1].i;
}

/* callStackWalk (int mode, int skipFrames, ContinuationScope, Continuation, and a batch) */
PETRI_NATIVE (call_stack_walk)
{
  static PetriKnownMethod consume = { PETRI_STACK_WALKER, "doStackWalk",
                                      "(JIIII)Ljava/lang/Object;" };
  PetriValue result = PETRI_VOID;
  PetriWalk walk;

  if (arguments[1].i & READS_LOCALS)
    return PETRI_THROW ("java/lang/UnsupportedOperationException",
                        "Petri does not support java.lang.LiveStackFrame");

  petri_walk_begin (&walk, method, arguments[1].i, (arguments[1].i & SHOWS_HIDDEN_FRAMES) != 0,
                    arguments[4].ref);
  walk.next += arguments[2].i;
  gint32 count = fill_batch (thread, &walk, arguments + 5);
  if (!petri_has_exception (thread))
    result = petri_call_known (thread, &consume,
                               PETRI_ARGUMENTS (arguments[0], PETRI_LONG (&walk), PETRI_VOID,
                                                arguments[2], PETRI_INT (count), arguments[6],
                                                PETRI_INT (arguments[6].i + count)));
  petri_walk_end (&walk);
  return result;
}

/* fetchStackFrames (int mode, long anchor, int lastCount, and a batch) */
PETRI_NATIVE (fetch_stack_frames)
{
  return PETRI_INT (fill_batch (thread, GSIZE_TO_POINTER (arguments[2].j), arguments + 5));
}

PETRI_NATIVES (walker, PETRI_STACK_WALKER, { "callStackWalk", call_stack_walk },
               { "fetchStackFrames", fetch_stack_frames });

/* The library accepts a descriptor as a type, and may have turned it into a MethodType already. */
PETRI_NATIVE (expand)
{
  static PetriKnownField name = { INFO, "name" }, type = { INFO, "type" };
  const PetriRef *info = &arguments[0].ref;
  const PetriMethod *target = PETRI_FIELD (PetriMethod *, *info, &info_method);

  if (petri_fill_field (thread, info, &name, petri_string_intern_text (thread, target->name))
      && petri_get_ref (thread, *info, &type) == PETRI_NULL)
    petri_fill_field (thread, info, &type, petri_string_intern_text (thread, target->descriptor));
  return PETRI_VOID;
}

PETRI_NATIVES (info, INFO, { "expandStackFrameInfo", expand });

PETRI_NATIVE (init_stack_trace_element)
{
  PetriRef info = arguments[1].ref;
  PetriFrame frame = { PETRI_FIELD (PetriMethod *, info, &info_method),
                       PETRI_FIELD (gint32, info, &info_bci) };

  petri_stack_trace_element_fill (thread, &arguments[0].ref, frame);
  return PETRI_VOID;
}

PETRI_NATIVES (element, "java/lang/StackTraceElement",
               { "initStackTraceElement", init_stack_trace_element });
