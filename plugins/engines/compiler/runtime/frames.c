/* Entering compiled code, and walking its frames for traces and for collectors. */
#include "runtime/frames.h"

#include <engine/debugging.h>
#include <engine/interpreter.h>
#include <petri/exceptions.h>

/* Copies of the weak roots of running code, which stand in for them as strong ones. */
static GSList *kept_roots;
static GMutex kept_roots_lock;
static _Atomic guint64 visit_count;

#define FOR_EACH_FRAME(frame, activation)                                       \
  for (PetriReturnSlot next_ = ((PetriCompiledActivation *) (activation))->top; \
       petri_compiled_frame_find (&(frame), next_);                             \
       next_ = petri_compiled_frame_get_exit (&(frame)))

static void
divert (PetriReturnSlot slot)
{
  slot[1 + PETRI_SAVED_ADDRESS_SLOT] = *slot;
  *slot = (guint8 *) petri_stubs.invalid_return;
}

void
petri_compiled_frame_patch (const PetriCompiledFrame *self)
{
  if (petri_current_thread != NULL)
    petri_frames_pass_watermark (petri_current_thread, self->slot);
  if (petri_compiled_frame_is_patched (self))
    return;
  divert (self->slot);
}

static const guint16 *
get_register_list (const PetriCompiledFrame *self)
{
  const guint16 *slots = &self->code->words[self->site->words];

  return slots + 1 + slots[0];
}

PetriValue
petri_compiled_frame_read (const PetriCompiledFrame *self, guint number)
{
  const PetriValueSource *source = &self->code->values[number];
  const guint16 *registers = get_register_list (self);

  if (source->kind == PETRI_VALUE_CONSTANT)
    return (PetriValue){ .j = source->bits };
  if (source->kind == PETRI_VALUE_ROOT)
    return (PetriValue){ .j = *source->root };
  for (guint i = 0; i < registers[0]; i++)
    if (registers[1 + 2 * i] == number)
      return petri_compiled_frame_get_registers (self)[registers[2 + 2 * i]];
  return petri_compiled_frame_get_slots (self)[source->slot];
}

const PetriVirtualRecord *
petri_compiled_frame_get_objects (const PetriCompiledFrame *self, guint *count)
{
  const guint16 *registers = get_register_list (self);
  const guint16 *objects = registers + 1 + 2 * (gsize) registers[0];

  *count = objects[0];
  return (const PetriVirtualRecord *) (objects + 1);
}

/* Traces. */

static void
report_value (const PetriCompiledFrame *frame, guint number, gint local, PetriFrameRefFunc func,
              gpointer data)
{
  const PetriValueSource *source = &frame->code->values[number];

  if (source->type != PETRI_TYPE_REFERENCE || source->kind == PETRI_VALUE_VIRTUAL)
    return;

  PetriRef ref = petri_compiled_frame_read (frame, number).ref;
  if (ref != PETRI_NULL)
    func (local, ref, data);
}

/* Virtual objects are not in the heap, so the frame itself holds what they refer to. */
static void
report_virtual_fields (const PetriCompiledFrame *frame, PetriFrameRefFunc func, gpointer data)
{
  guint count;

  for (const PetriVirtualRecord *object = petri_compiled_frame_get_objects (frame, &count);
       count-- > 0; object = petri_virtual_record_get_next (object))
    for (guint i = 0; i < object->field_count; i++)
      if (object->fields[i].type == PETRI_TYPE_REFERENCE)
        report_value (frame, object->fields[i].value, -1, func, data);
}

static void
report_references (const PetriCompiledFrame *frame, const PetriInlinedFrame *scope,
                   PetriFrameRefFunc func, gpointer data)
{
  guint count = (guint) scope->local_count + scope->stack_count + scope->lock_count;

  /* A trap's frame is being taken apart, and its references are in handles. */
  if (frame->site->kind > PETRI_SITE_RUNTIME)
    return;
  for (guint i = 0; i < count; i++)
    report_value (frame, frame->code->words[scope->words + i],
                  i < scope->local_count ? (gint) i : -1, func, data);
  if (scope->caller == 0)
    report_virtual_fields (frame, func, data);
}

/* To be freed. Under a debugger no value is virtual. */
static PetriValue *
copy_locals (const PetriCompiledFrame *frame, const PetriInlinedFrame *scope)
{
  PetriValue *locals = g_new (PetriValue, scope->local_count + 1);

  for (guint i = 0; i < scope->local_count; i++)
    locals[i] = petri_compiled_frame_read (frame, frame->code->words[scope->words + i]);
  return locals;
}

gboolean
petri_compiled_walk (PetriActivation *activation, PetriFrameFunc func, PetriFrameRefFunc ref_func,
                     gpointer data)
{
  gboolean lends_locals = petri_is_debuggable && petri_walk_lends_locals;
  PetriCompiledFrame frame;

  FOR_EACH_FRAME (frame, activation)
  for (guint32 index = frame.site->scope; index != 0; index = frame.code->scopes[index].caller)
    {
      const PetriInlinedFrame *scope = &frame.code->scopes[index];
      PetriValue *locals = lends_locals ? copy_locals (&frame, scope) : NULL;
      gboolean goes_on = func (
          &(PetriFrame){ scope->method, frame.code->is_bridge ? -1 : scope->bci, locals }, data);

      if (lends_locals)
        g_free (locals);
      if (!goes_on)
        return FALSE;
      if (ref_func != NULL)
        report_references (&frame, scope, ref_func, data);
    }
  return TRUE;
}

/* Roots. */

static void
visit (PetriRootVisitor *visitor, PetriRef *slot)
{
  if (*slot != PETRI_NULL)
    visitor->visit (visitor, slot);
}

static inline void
visit_value (PetriValue *value, gpointer visitor)
{
  visit (visitor, &value->ref);
}

static void
keep_alive (PetriCompiledCode *code, PetriRootVisitor *visitor)
{
  visitor->keep_class (visitor, code->method->owner->id);
  for (guint i = 0; i < code->class_count; i++)
    visitor->keep_class (visitor, code->classes[i]->id);
  if (!code->has_weak_roots)
    return;

  PetriRef *copies = g_new (PetriRef, code->root_count);
  g_mutex_lock (&kept_roots_lock);
  kept_roots = g_slist_prepend (kept_roots, copies);
  g_mutex_unlock (&kept_roots_lock);
  for (guint i = 0; i < code->root_count; i++)
    {
      copies[i] = *code->roots[i];
      visit (visitor, &copies[i]);
    }
}

/* Several threads may visit stacks at once. Then code may be kept twice, which does no harm. */
static void
visit_frame (const PetriCompiledFrame *frame, PetriRootVisitor *visitor, guint64 number)
{
  petri_compiled_frame_foreach_reference (frame, visit_value, visitor);
  if (visitor->keep_class == NULL
      || __atomic_load_n (&frame->code->last_visit, __ATOMIC_RELAXED) == number)
    return;
  __atomic_store_n (&frame->code->last_visit, number, __ATOMIC_RELAXED);
  keep_alive (frame->code, visitor);
}

/* Returns the slot that returns into the first frame that is left to visit. */
static PetriReturnSlot
remove_watermark (const PetriWatermark *self)
{
  PetriCompiledFrame frame;

  petri_compiled_frame_find (&frame, self->frame);
  *frame.slot = frame.slot[1 + PETRI_SAVED_ADDRESS_SLOT];
  return petri_compiled_frame_get_exit (&frame);
}

/* A watermark is the patch of invalid code, on a frame that is valid. */
static gboolean
visit_roots (PetriActivation *activation, PetriRootVisitor *visitor, PetriWatermark *watermark)
{
  PetriReturnSlot first = watermark != NULL && watermark->frame != NULL
                              ? remove_watermark (watermark)
                              : ((PetriCompiledActivation *) activation)->top;
  guint64 number = visitor->keep_class != NULL ? ++visit_count : 0;
  PetriCompiledFrame frame;

  for (PetriReturnSlot slot = first; petri_compiled_frame_find (&frame, slot);
       slot = petri_compiled_frame_get_exit (&frame))
    {
      visit_frame (&frame, visitor, number);
      if (petri_watermark_count_frame (watermark) && slot != first
          && !petri_compiled_frame_is_patched (&frame))
        {
          divert (watermark->frame = slot);
          return TRUE;
        }
    }
  return FALSE;
}

void
petri_compiled_frames_end_pause (void)
{
  g_slist_free_full (g_steal_pointer (&kept_roots), g_free);
}

static const PetriActivationKind compiled_kind = { petri_compiled_walk, visit_roots };

static void
foreach_in_thread (PetriThread *thread, gpointer data)
{
  void (*func) (const PetriCompiledFrame *frame) = data;
  PetriCompiledFrame frame;

  for (PetriActivation *each = thread->engine_words[PETRI_THREAD_WORD_ACTIVATION]; each != NULL;
       each = each->older)
    if (each->kind == &compiled_kind)
      FOR_EACH_FRAME (frame, each)
  func (&frame);
}

void
petri_compiled_frames_foreach (void (*func) (const PetriCompiledFrame *frame))
{
  petri_threads_foreach (foreach_in_thread, func);
}

static void
patch_unless_bridge (const PetriCompiledFrame *frame)
{
  if (!frame->code->is_bridge)
    petri_compiled_frame_patch (frame);
}

void
petri_compiled_frames_deoptimise (PetriThread *thread)
{
  foreach_in_thread (thread, patch_unless_bridge);
}

/* A frame that is in a call has forgotten them already. */
void
petri_compiled_frames_forget_loads (PetriThread *thread)
{
  PetriCompiledActivation *newest = thread->engine_words[PETRI_THREAD_WORD_ACTIVATION];
  PetriCompiledFrame frame;

  if (newest != NULL && newest->base.kind == &compiled_kind
      && petri_compiled_frame_find (&frame, newest->top) && frame.site->kind == PETRI_SITE_RUNTIME
      && !frame.code->is_bridge)
    petri_compiled_frame_patch (&frame);
}

/* Entering. */

gconstpointer
petri_compiled_find_frame_pointer (const PetriCompiledActivation *activation, PetriReturnSlot slot)
{
  PetriCompiledFrame frame = { slot,
                               petri_code_cache_find (petri_return_slot_get_address (slot) - 1) };

  if (frame.code != NULL)
    return petri_compiled_frame_get_exit (&frame) - 1;
  return &activation->link;
}

static void
link_to_older (PetriCompiledActivation *self)
{
  const PetriActivation *older = self->base.older;

  while (older != NULL && older->kind != &compiled_kind)
    older = older->older;

  const PetriCompiledActivation *compiled = (const PetriCompiledActivation *) older;
  self->link = compiled == NULL
                   ? (PetriFrameLink){ NULL, __builtin_return_address (0) }
                   : (PetriFrameLink){ petri_compiled_find_frame_pointer (compiled, compiled->top),
                                       *compiled->top };
}

static inline PetriValue
enter (PetriThread *thread, PetriCompiledActivation *activation, PetriType return_type,
       gconstpointer code, const PetriValue *registers, const PetriValue *stacked,
       gsize stacked_count)
{
  petri_activation_push (thread, &activation->base, &compiled_kind);
  if (G_UNLIKELY (petri_keeps_frame_pointer ()))
    link_to_older (activation);
  PetriResults results =
      ((PetriEnterFunc) petri_stubs.enter) (thread, code, registers, stacked, stacked_count);
  petri_kept_locks_release (&activation->kept_locks, thread);
  petri_activation_pop (thread, &activation->base);
  if (G_UNLIKELY (thread->has_faulted))
    petri_throw_mapping_fault (thread);
  return petri_type_is_floating (return_type) ? (PetriValue){ .d = results.vector }
                                              : (PetriValue){ .j = results.general };
}

/* An initialiser for the whole would become a block instruction, which is slow to start. */
static inline PetriCompiledActivation *
clear (PetriCompiledActivation *self)
{
  self->top = NULL;
  self->kept_locks = (PetriKeptLocks){ 0 };
  self->is_loop = FALSE;
  return self;
}

PetriValue
petri_compiled_enter (PetriThread *thread, PetriType return_type, gconstpointer code,
                      const PetriValue *registers)
{
  PetriCompiledActivation activation;

  return enter (thread, clear (&activation), return_type, code, registers, NULL, 0);
}

PetriValue
petri_compiled_call (PetriThread *thread, PetriMethod *method, const PetriValue *arguments)
{
  gconstpointer code = __atomic_load_n (&method->entry, __ATOMIC_ACQUIRE);
  PetriValue registers[PETRI_REGISTER_COUNT];
  PetriValue *stacked = g_newa (PetriValue, method->argument_slots);
  PetriArgument each = { method };
  PetriCompiledActivation activation;

  /* Another thread may just have retired it. */
  if (G_UNLIKELY (code == NULL))
    return petri_interpreter_call (thread, method, arguments);

  while (petri_argument_advance (&each))
    {
      PetriValue *place = each.place.number != PETRI_NO_REGISTER
                              ? &registers[each.place.number]
                              : &stacked[each.place.slot - PETRI_FIRST_ARGUMENT_SLOT];
      place->j = petri_type_get_width (each.type) == 8 ? arguments[each.local].j
                                                       : (guint32) arguments[each.local].i;
    }
  return enter (thread, clear (&activation), method->return_type, code, registers, stacked,
                each.cursor.stacked);
}

static gboolean
stop_walk (const PetriFrame *frame, gpointer data)
{
  return FALSE;
}

static gboolean
has_frames (PetriActivation *activation)
{
  return !activation->kind->walk (activation, stop_walk, NULL, NULL);
}

/* The loop whose frame was deoptimised into the one that is now leaving the interpreter, if any. */
static PetriCompiledActivation *
find_former_loop (const PetriThread *thread)
{
  PetriActivation *interpreted = thread->engine_words[PETRI_THREAD_WORD_ACTIVATION];
  PetriCompiledActivation *older = (PetriCompiledActivation *) interpreted->older;

  return older != NULL && older->base.kind == &compiled_kind && older->is_loop
                 && !has_frames (&older->base) && !has_frames (interpreted)
             ? older
             : NULL;
}

/* A long loop may go between the engines any number of times. So as not to use more stack each
 * time, it returns to where it was first entered, with no safepoint on the way. */
PetriValue
petri_compiled_enter_loop (PetriThread *thread, gconstpointer code, const PetriValue *locals)
{
  const PetriMethod *method = ((const PetriCompiledCode *) petri_code_cache_find (code))->method;
  PetriCompiledActivation *former = find_former_loop (thread);
  PetriCompiledActivation activation = { .is_loop = TRUE };
  PetriCompiledActivation *runner = former != NULL ? former : &activation;
  PetriValue registers[PETRI_REGISTER_COUNT];
  PetriValue result = { 0 };

  runner->next_loop = code;
  runner->next_locals = locals;
  while (activation.next_loop != NULL && !petri_has_exception (thread))
    {
      registers[PETRI_SCRATCH].j = (gint64) activation.next_locals;
      result = enter (thread, &activation, method->return_type,
                      g_steal_pointer (&activation.next_loop), registers, NULL, 0);
    }
  return result;
}
