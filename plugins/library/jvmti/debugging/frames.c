/* Reading and changing a frame: its locals, and how it ends. */
#include "debugging.h"
#include <petri/debug-info.h>
#include <petri/primitives.h>

/* Whether @klass or a supertype has this name. No class is loaded to find out, so loaders are not
 * compared. */
static gboolean
extends_name (const PetriClass *klass, const char *name, gsize length)
{
  if (klass == NULL || (strlen (klass->name) == length && memcmp (klass->name, name, length) == 0))
    return klass != NULL;
  for (guint i = 0; i < klass->interface_count; i++)
    if (extends_name (klass->interfaces[i], name, length))
      return TRUE;
  return extends_name (klass->super, name, length);
}

static gboolean
fits_descriptor (const PetriClass *klass, const char *descriptor)
{
  if (*descriptor == 'L')
    return extends_name (klass, descriptor + 1, strlen (descriptor) - 2);
  if (*descriptor != '[' || klass->name[0] != '[')
    return FALSE;
  return klass->element_type == PETRI_TYPE_REFERENCE
             ? fits_descriptor (klass->component, descriptor + 1)
             : g_str_equal (klass->name, descriptor);
}

/* Whether @value, an operand of @type, may stand where @descriptor is declared. */
static gboolean
fits (PetriType type, PetriValue value, const char *descriptor)
{
  PetriType declared = petri_descriptor_get_type (descriptor);

  if (declared == PETRI_TYPE_REFERENCE && type == declared && value.ref != PETRI_NULL)
    return fits_descriptor (petri_ref_get_class (value.ref), descriptor);
  return type == (strchr ("ZBCS", declared) != NULL ? PETRI_TYPE_INT : declared);
}

/* Locals */

static jvmtiError
read_local (const PetriSubject *subject, jint depth, jint local, PetriType type, PetriValue *value)
{
  return petri_frame_result_to_error (
      subject->is_saved ? petri_debugging->get_saved_local (
          petri_subject_walk_saved, (gpointer) subject, depth, local, type, value)
                        : petri_debugging->get_local (subject->runner, subject->first_depth + depth,
                                                      local, type, value));
}

/* Where the class file lists a method's variables, only those in scope may be used. */
static jvmtiError
find_local (const PetriSubject *subject, jint depth, jint local, PetriLocal *declared)
{
  PetriFrame frame;

  PETRI_JVMTI_TRY (petri_subject_get_frame (subject, depth, &frame));
  PETRI_JVMTI_REQUIRE (frame.bci >= 0, OPAQUE_FRAME);
  PETRI_JVMTI_REQUIRE (local >= 0, INVALID_SLOT);
  *declared = petri_method_find_local (frame.method, frame.bci, local);
  PETRI_JVMTI_REQUIRE (
      declared->name != NULL
          || petri_method_get_code_attribute (frame.method, "LocalVariableTable").data == NULL,
      INVALID_SLOT);
  return JVMTI_ERROR_NONE;
}

/* A reference is given as a local one. */
static jvmtiError
get_local (jvmtiEnv *env, jthread object, jint depth, jint local, PetriType type, gpointer result)
{
  PETRI_JVMTI_ENTER (self, thread, PETRI_PHASE_LIVE);
  PETRI_JVMTI_NEED (self, can_access_local_variables);
  PETRI_JVMTI_REQUIRE (result != NULL, NULL_POINTER);
  PETRI_JVMTI_OPEN (subject, thread);
  PetriLocal declared;
  PetriValue value;

  PETRI_JVMTI_TRY (find_local (&subject, depth, local, &declared));
  PETRI_JVMTI_TRY (read_local (&subject, depth, local, type, &value));
  if (type == PETRI_TYPE_REFERENCE)
    *(jobject *) result = petri_jni_new_local (thread, value.ref);
  else
    memcpy (result, &value, petri_type_get_size (type));
  return JVMTI_ERROR_NONE;
}

static jvmtiError
get_local_instance (jvmtiEnv *env, jthread object, jint depth, jobject *result)
{
  PETRI_JVMTI_ENTER (self, thread, PETRI_PHASE_LIVE);
  PETRI_JVMTI_NEED (self, can_access_local_variables);
  PETRI_JVMTI_OPEN (subject, thread);
  PetriFrame frame;
  PetriValue value;

  PETRI_JVMTI_TRY (petri_subject_get_frame (&subject, depth, &frame));
  PETRI_JVMTI_REQUIRE (!(frame.method->access & PETRI_ACC_STATIC), INVALID_SLOT);
  PETRI_JVMTI_TRY (read_local (&subject, depth, 0, PETRI_TYPE_REFERENCE, &value));
  PETRI_JVMTI_ANSWER (result, petri_jni_new_local (thread, value.ref));
}

/* A virtual thread in a native method may be half way through saving its frames. */
static gboolean
can_change (const PetriSubject *subject)
{
  return !subject->is_virtual
         || (!subject->is_saved && g_array_index (subject->frames, PetriFrame, 0).bci >= 0);
}

/* For a reference, @value holds a jobject. */
static PetriValue
take_value (PetriThread *thread, PetriType type, jvalue value)
{
  if (type == PETRI_TYPE_REFERENCE)
    return (PetriValue){ .j = petri_jni_get_ref (thread, value.l) };
  return (PetriValue){ .j = petri_type_get_slots (type) == 2 ? value.j : (guint32) value.i };
}

static jvmtiError
set_local (jvmtiEnv *env, jthread object, jint depth, jint local, PetriType type, jvalue given)
{
  PETRI_JVMTI_ENTER (self, thread, PETRI_PHASE_LIVE);
  PETRI_JVMTI_NEED (self, can_access_local_variables);
  PETRI_JVMTI_OPEN (subject, thread);
  PetriValue value = take_value (thread, type, given);
  PetriLocal declared;

  PETRI_JVMTI_TRY (find_local (&subject, depth, local, &declared));
  PETRI_JVMTI_REQUIRE (declared.name == NULL || fits (type, value, declared.descriptor),
                       TYPE_MISMATCH);
  PETRI_JVMTI_REQUIRE (can_change (&subject), OPAQUE_FRAME);
  return petri_frame_result_to_error (
      petri_debugging->set_local (subject.runner, subject.first_depth + depth, local, type, value));
}

/* Ending a frame */

static jvmtiError
check_newest_frame (const PetriSubject *subject, guint frames_needed)
{
  PETRI_JVMTI_TRY (petri_subject_require_still (subject));
  PETRI_JVMTI_REQUIRE (subject->frames->len >= frames_needed, NO_MORE_FRAMES);
  PETRI_JVMTI_REQUIRE (subject->is_running && !subject->is_saved
                           && g_array_index (subject->frames, PetriFrame, 0).bci >= 0,
                       OPAQUE_FRAME);
  return JVMTI_ERROR_NONE;
}

static jvmtiError
pop_frame (jvmtiEnv *env, jthread object)
{
  PETRI_JVMTI_ENTER (self, thread, PETRI_PHASE_LIVE);
  PETRI_JVMTI_NEED (self, can_pop_frame);
  PETRI_JVMTI_OPEN (subject, thread);

  PETRI_JVMTI_TRY (check_newest_frame (&subject, 2));
  PETRI_JVMTI_TRY (petri_frame_result_to_error (petri_debugging->pop_frame (subject.runner)));
  petri_frame_pops_drop (subject.object, subject.frames->len);
  return JVMTI_ERROR_NONE;
}

static jvmtiError
return_early (jvmtiEnv *env, jthread object, PetriType type, jvalue given)
{
  PETRI_JVMTI_ENTER (self, thread, PETRI_PHASE_LIVE);
  PETRI_JVMTI_NEED (self, can_force_early_return);
  PETRI_JVMTI_OPEN (subject, thread);
  PETRI_JVMTI_TRY (check_newest_frame (&subject, 1));

  const PetriMethod *method = g_array_index (subject.frames, PetriFrame, 0).method;
  PetriValue value = take_value (thread, type, given);
  PETRI_JVMTI_REQUIRE (fits (type, value, strchr (method->descriptor, ')') + 1), TYPE_MISMATCH);
  if (type == PETRI_TYPE_INT)
    value.j = (guint32) petri_load_primitive (&value, method->return_type).i;
  return petri_frame_result_to_error (petri_debugging->return_early (subject.runner, value));
}

static jvmtiError
force_early_return_void (jvmtiEnv *env, jthread object)
{
  return return_early (env, object, PETRI_TYPE_VOID, (jvalue){ .j = 0 });
}

#define FOR_EACH_TYPE(APPLY)            \
  APPLY (Object, jobject, REFERENCE, l) \
  APPLY (Int, jint, INT, i)             \
  APPLY (Long, jlong, LONG, j) APPLY (Float, jfloat, FLOAT, f) APPLY (Double, jdouble, DOUBLE, d)

/* NOLINTBEGIN(bugprone-macro-parentheses): a type cannot have them */
#define DEFINE_FUNCTIONS(Name, Value, TYPE, member)                                               \
  static jvmtiError GetLocal##Name (jvmtiEnv *env, jthread object, jint depth, jint local,        \
                                    Value *result)                                                \
  {                                                                                               \
    return get_local (env, object, depth, local, PETRI_TYPE_##TYPE, result);                      \
  }                                                                                               \
  static jvmtiError SetLocal##Name (jvmtiEnv *env, jthread object, jint depth, jint local,        \
                                    Value value)                                                  \
  {                                                                                               \
    return set_local (env, object, depth, local, PETRI_TYPE_##TYPE, (jvalue){ .member = value }); \
  }                                                                                               \
  static jvmtiError ForceEarlyReturn##Name (jvmtiEnv *env, jthread object, Value value)           \
  {                                                                                               \
    return return_early (env, object, PETRI_TYPE_##TYPE, (jvalue){ .member = value });            \
  }
/* NOLINTEND(bugprone-macro-parentheses) */

FOR_EACH_TYPE (DEFINE_FUNCTIONS)

#define ADD_FUNCTIONS(Name, ...)          \
  table->GetLocal##Name = GetLocal##Name; \
  table->SetLocal##Name = SetLocal##Name; \
  table->ForceEarlyReturn##Name = ForceEarlyReturn##Name;

static void
start (PetriJvmtiTable *table)
{
  table->GetLocalInstance = get_local_instance;
  table->PopFrame = pop_frame;
  table->ForceEarlyReturnVoid = force_early_return_void;
  FOR_EACH_TYPE (ADD_FUNCTIONS)
}

const PetriJvmtiArea petri_jvmti_frames_area = { start };
