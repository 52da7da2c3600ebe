/* Deoptimisation and unwinding. The interpreter runs a deoptimised frame to its end, further down
 * the machine stack, and the result then goes to the dead frame's caller. */
#include "runtime/deoptimise.h"

#include <engine/debugging.h>
#include <engine/interpreter.h>
#include <petri/exceptions.h>
#include <petri/monitor.h>
#include <string.h>

typedef struct
{
  PetriThread *thread;
  const PetriCompiledFrame *frame;
  const PetriCompiledCode *code;
  const PetriVirtualRecord *objects;
  guint object_count;
  PetriRef **handles; /* by value: for references in variables, and for rebuilt objects */
} Deoptimisation;

#define FOR_EACH_SCOPE(scope, self)                                                        \
  for (const PetriInlinedFrame *scope = &(self)->code->scopes[(self)->frame->site->scope]; \
       (scope) != (self)->code->scopes; (scope) = &(self)->code->scopes[(scope)->caller])

#define FOR_EACH_OBJECT(object, self)                                                          \
  for (const PetriVirtualRecord *object = (self)->objects, *end_ = find_end_of_objects (self); \
       (object) != end_; (object) = petri_virtual_record_get_next (object))

static const PetriVirtualRecord *
find_end_of_objects (const Deoptimisation *self)
{
  const PetriVirtualRecord *object = self->objects;

  for (guint i = 0; i < self->object_count; i++)
    object = petri_virtual_record_get_next (object);
  return object;
}

static const guint16 *
get_locks (const Deoptimisation *self, const PetriInlinedFrame *scope)
{
  return &self->code->words[scope->words + scope->local_count + scope->stack_count];
}

static gboolean
is_virtual (const Deoptimisation *self, guint number)
{
  return self->code->values[number].kind == PETRI_VALUE_VIRTUAL;
}

static PetriValue
read_value (const Deoptimisation *self, guint number)
{
  return self->handles[number] != NULL ? (PetriValue){ .j = *self->handles[number] }
                                       : petri_compiled_frame_read (self->frame, number);
}

static void
protect (Deoptimisation *self, guint number)
{
  const PetriValueSource *source = &self->code->values[number];

  if (source->kind == PETRI_VALUE_VARIABLE && source->type == PETRI_TYPE_REFERENCE
      && self->handles[number] == NULL)
    self->handles[number] = petri_handle_new (self->thread, read_value (self, number).ref);
}

/* A guard has no stack map. */
static void
protect_references (Deoptimisation *self)
{
  FOR_EACH_SCOPE (scope, self)
  for (guint i = 0; i < (guint) scope->local_count + scope->stack_count + scope->lock_count; i++)
    protect (self, self->code->words[scope->words + i]);
  FOR_EACH_OBJECT (object, self)
  for (guint i = 0; i < object->field_count; i++)
    protect (self, object->fields[i].value);
}

static gboolean
is_box (const PetriVirtualRecord *object)
{
  return object->field_count == 2 && object->fields[1].type == PETRI_TYPE_VOID;
}

/* Null unless @object is a box whose number has one in the cache. */
static PetriRef
find_cached_box (const Deoptimisation *self, const PetriVirtualRecord *object)
{
  if (!is_box (object))
    return PETRI_NULL;

  PetriValue number = read_value (self, object->fields[0].value);
  PetriRef cache = read_value (self, object->fields[1].value).ref;
  guint64 index = (guint64) (object->fields[0].type == PETRI_TYPE_LONG ? number.j : number.i)
                  - PETRI_LOWEST_CACHED_BOX;
  return index < (guint64) petri_array_get_length (cache)
             ? petri_array_load (self->thread, cache, (gint32) index)
             : PETRI_NULL;
}

/* A cached box is given the number that it has already. */
static void
fill_object (const Deoptimisation *self, const PetriVirtualRecord *object)
{
  PetriRef ref = *self->handles[object->value];

  for (guint i = 0; i < (is_box (object) ? 1 : object->field_count); i++)
    {
      PetriVirtualField field = object->fields[i];
      PetriValue value = read_value (self, field.value);

      if (field.type == PETRI_TYPE_REFERENCE)
        petri_heap_store (self->thread, ref, field.offset, value.ref);
      else
        memcpy (petri_ref_get_field (ref, field.offset), &value, petri_type_get_size (field.type));
    }
}

static void
lock_objects (const Deoptimisation *self, const PetriInlinedFrame *scope)
{
  if (scope->caller != 0)
    lock_objects (self, &self->code->scopes[scope->caller]);
  for (guint i = 0; i < scope->lock_count; i++)
    if (is_virtual (self, get_locks (self, scope)[i]))
      petri_monitor_enter (self->thread, *self->handles[get_locks (self, scope)[i]]);
}

/* Makes the objects that escape analysis removed. */
static gboolean
rebuild_objects (Deoptimisation *self)
{
  FOR_EACH_OBJECT (object, self)
  {
    PetriRef ref = find_cached_box (self, object)
                       ?: petri_heap_allocate (self->thread, object->klass->id, object->length);
    if (ref == PETRI_NULL)
      return FALSE;
    self->handles[object->value] = petri_handle_new (self->thread, ref);
  }
  FOR_EACH_OBJECT (object, self)
  fill_object (self, object);
  lock_objects (self, &self->code->scopes[self->frame->site->scope]);
  return TRUE;
}

/* Without memory for its objects the frame cannot go on, even in a handler. */
static void
abandon (const Deoptimisation *self)
{
  FOR_EACH_SCOPE (scope, self)
  for (guint i = scope->lock_count; i-- > 0;)
    if (!is_virtual (self, get_locks (self, scope)[i]))
      petri_monitor_exit (self->thread, read_value (self, get_locks (self, scope)[i]).ref);
}

/* Appends the frames, oldest first. Each one's .locals is to be freed. */
static void
describe_frames (const Deoptimisation *self, const PetriInlinedFrame *scope, GArray *frames)
{
  guint count = (guint) scope->local_count + scope->stack_count;
  PetriValue *values =
      g_new0 (PetriValue, count + petri_method_get_code (scope->method)->max_locals + 1);
  PetriResumedFrame frame = { scope->method,
                              scope->bci,
                              scope->resume == PETRI_RESUME_AT ? PETRI_RESUME_EXECUTE
                                                               : PETRI_RESUME_AFTER_CALL,
                              values,
                              values + scope->local_count,
                              scope->stack_count };

  if (scope->caller != 0)
    describe_frames (self, &self->code->scopes[scope->caller], frames);
  for (guint i = 0; i < count; i++)
    values[i] = read_value (self, self->code->words[scope->words + i]);
  if ((scope->method->access & PETRI_ACC_SYNCHRONIZED) && scope->lock_count > 0)
    frame.lock = read_value (self, get_locks (self, scope)[0]).ref;
  g_array_append_val (frames, frame);
}

static void
clear_frame (gpointer frame)
{
  g_free ((gpointer) ((PetriResumedFrame *) frame)->locals);
}

/* Fills @frames, or leaves it empty after throwing OutOfMemoryError. The compiled frame is still in
 * sight, which keeps its code and classes alive. */
static void
take_apart (PetriThread *thread, const PetriCompiledFrame *frame, PetriCompiledCode *victim,
            GArray *frames, PetriValue *result)
{
  g_auto (PetriScope) scope = petri_scope_open (thread);
  g_autofree PetriRef **handles = g_new0 (PetriRef *, frame->code->value_count);
  Deoptimisation self = { thread, frame, frame->code, .handles = handles };
  const PetriInlinedFrame *newest = &self.code->scopes[frame->site->scope];
  gboolean gives_reference = frame->site->result == PETRI_TYPE_REFERENCE
                             && newest->resume == PETRI_RESUME_AFTER
                             && !petri_has_exception (thread);
  PetriRef *kept_result = petri_handle_new (thread, gives_reference ? result->ref : PETRI_NULL);
  PetriRef *exception = petri_handle_new (thread, petri_take_exception (thread));

  self.objects = petri_compiled_frame_get_objects (frame, &self.object_count);
  protect_references (&self);
  if (victim != NULL)
    petri_code_invalidate (thread, victim, "stress");
  if (!rebuild_objects (&self))
    return abandon (&self);

  describe_frames (&self, newest, frames);
  if (gives_reference)
    result->ref = *kept_result;
  thread->exception = *exception;
  if (petri_has_exception (thread))
    g_array_index (frames, PetriResumedFrame, frames->len - 1).kind = PETRI_RESUME_THROW;
}

/* Returns the slot that the frame returned through, perhaps with an exception pending. */
static PetriReturnSlot
interpret_rest (PetriThread *thread, PetriCallout *callout, const PetriCompiledFrame *frame,
                PetriCompiledCode *victim)
{
  PetriCompiledActivation *activation = thread->engine_words[PETRI_THREAD_WORD_ACTIVATION];
  PetriReturnSlot exit = petri_compiled_frame_get_exit (frame);
  PetriType return_type = frame->code->method->return_type;
  PetriValue result = callout->registers[petri_type_get_result_register (frame->site->result)];
  g_autoptr (GArray) frames = g_array_new (FALSE, FALSE, sizeof (PetriResumedFrame));

  g_array_set_clear_func (frames, clear_frame);
  activation->top = frame->slot;
  take_apart (thread, frame, victim, frames, &result);
  activation->top = exit;
  if (frames->len > 0)
    result = petri_interpreter_resume (thread, g_steal_pointer (&frames), result);
  petri_callout_set_result (callout, return_type, result);
  return exit;
}

PetriReturnSlot
petri_compiled_unwind (PetriThread *thread, PetriCallout *callout, PetriReturnSlot slot)
{
  PetriCompiledFrame frame;

  while (petri_has_exception (thread) && petri_compiled_frame_find (&frame, slot))
    {
      petri_frames_pass_watermark (thread, slot);

      const PetriSite *site = frame.site;
      gboolean is_valid = !petri_compiled_frame_is_patched (&frame);

      if (site->handler != 0 && is_valid)
        {
          *slot = frame.code->start + site->handler;
          break;
        }
      if (site->handler == 0 && !site->catches)
        {
          slot = petri_compiled_frame_get_exit (&frame);
          continue;
        }
      if (is_valid && !petri_is_debuggable)
        {
          const PetriInlinedFrame *scope = &frame.code->scopes[site->scope];
          petri_code_blame (frame.code,
                            (PetriTrap){ scope->method, scope->bci, PETRI_REASON_EXCEPTION });
        }

      /* Dead frames may fill the stack below, as after an overflow. Returning drops them. */
      if (slot != &callout->return_address)
        {
          petri_compiled_frame_patch (&frame);
          break;
        }
      slot = interpret_rest (thread, callout, &frame, NULL);
    }

  /* The frames that have been dropped have not put their callers' frame pointers back. */
  if (petri_keeps_frame_pointer () && slot != &callout->return_address)
    callout->registers[PETRI_FRAME_POINTER].j = (gint64) petri_compiled_find_frame_pointer (
        thread->engine_words[PETRI_THREAD_WORD_ACTIVATION], slot);
  return slot;
}

PetriReturnSlot
petri_deoptimise (PetriThread *thread, PetriCallout *callout, PetriCompiledCode *victim)
{
  PetriCompiledFrame frame;

  petri_compiled_frame_find (&frame, &callout->return_address);
  return petri_compiled_unwind (thread, callout, interpret_rest (thread, callout, &frame, victim));
}
