/* An agent that debugs the programs of differential/generator.py, and prints all that it sees. It
 * has a breakpoint in their method mix (), and at some hits does one thing that a debugger might.
 */
#include <glib.h>
#include <jvmti.h>
#include <stdio.h>

#define HITS_PER_ACTION 211
#define STEPS_PER_ACTION 60
#define MAX_FRAMES 16
#define INVOKESTATIC 0xb8

static jvmtiEnv *tool;
static guint hit_count;
static guint steps_left;
static jclass watched_class;
static jfieldID watched_field;

#define ASK(function, ...) check (#function, (*tool)->function (tool, __VA_ARGS__))

static void
check (const char *function, jvmtiError error)
{
  if (error != JVMTI_ERROR_NONE)
    printf ("%s failed with %d\n", function, error);
}

static char *
take_text (char *text)
{
  char *copy = g_strdup (text);

  ASK (Deallocate, (unsigned char *) text);
  return copy;
}

static char *
dup_signature (jclass klass)
{
  char *signature;

  ASK (GetClassSignature, klass, &signature, NULL);
  return take_text (signature);
}

static gboolean
is_generated (const char *signature)
{
  return g_str_has_prefix (signature, "LP") && g_ascii_isdigit (signature[2])
         && strstr (signature, "$$Lambda") == NULL;
}

/* NULL unless it is one of a generated program. */
static char *
dup_name (jmethodID method)
{
  jclass owner;
  char *name;

  if (method == NULL)
    return NULL;
  ASK (GetMethodDeclaringClass, method, &owner);
  g_autofree char *signature = dup_signature (owner);
  if (!is_generated (signature))
    return NULL;
  ASK (GetMethodName, method, &name, NULL, NULL);
  return take_text (name);
}

static void
print_place (const char *event, jmethodID method, jlocation location)
{
  g_autofree char *name = dup_name (method);

  if (name != NULL)
    printf ("%s %s@%ld\n", event, name, (long) location);
}

static void
print_object (JNIEnv *jni, jobject object)
{
  g_autofree char *signature =
      object != NULL ? dup_signature ((*jni)->GetObjectClass (jni, object)) : g_strdup ("null");

  printf ("%.*s", (int) strcspn (signature, "$0"), signature);
}

/* Loop counters are left alone, so that every loop ends. */
static void
visit_local (JNIEnv *jni, jint depth, const jvmtiLocalVariableEntry *local, gboolean changes)
{
  jvalue value = { .j = 0 };

  changes = changes && (local->name[0] == 'v' || local->name[0] == 'p');
  printf (" %s=", local->name);
  switch (local->signature[0])
    {
    case 'L':
    case '[':
      ASK (GetLocalObject, NULL, depth, local->slot, &value.l);
      print_object (jni, value.l);
      if (changes)
        ASK (SetLocalObject, NULL, depth, local->slot, value.l);
      break;
    case 'J':
      ASK (GetLocalLong, NULL, depth, local->slot, &value.j);
      printf ("%ld", (long) value.j);
      if (changes)
        ASK (SetLocalLong, NULL, depth, local->slot, value.j ^ 5);
      break;
    case 'F':
      ASK (GetLocalFloat, NULL, depth, local->slot, &value.f);
      printf ("%a", value.f == value.f ? value.f : 0);
      if (changes)
        ASK (SetLocalFloat, NULL, depth, local->slot, 1.5F);
      break;
    case 'D':
      ASK (GetLocalDouble, NULL, depth, local->slot, &value.d);
      printf ("%a", value.d == value.d ? value.d : 0);
      if (changes)
        ASK (SetLocalDouble, NULL, depth, local->slot, -2.5);
      break;
    default:
      ASK (GetLocalInt, NULL, depth, local->slot, &value.i);
      printf ("%d", value.i);
      if (changes)
        ASK (SetLocalInt, NULL, depth, local->slot, value.i ^ 1);
    }
}

static void
visit_frames (JNIEnv *jni, gboolean changes)
{
  jvmtiFrameInfo frames[MAX_FRAMES];
  jint frame_count;

  ASK (GetStackTrace, NULL, 0, MAX_FRAMES, frames, &frame_count);
  for (jint depth = 0; depth < frame_count; depth++)
    {
      g_autofree char *name = dup_name (frames[depth].method);
      jlocation at = frames[depth].location;
      jvmtiLocalVariableEntry *locals;
      jint count;

      if (name == NULL
          || (*tool)->GetLocalVariableTable (tool, frames[depth].method, &count, &locals) != 0)
        continue;
      printf ("frame %s@%ld", name, (long) at);
      for (const jvmtiLocalVariableEntry *local = locals; local < locals + count; local++)
        if (at >= local->start_location && at < local->start_location + local->length)
          visit_local (jni, depth, local, changes);
      printf ("\n");
    }
}

static void
set_stepping (jthread thread, jvmtiEventMode mode)
{
  ASK (SetEventNotificationMode, mode, JVMTI_EVENT_SINGLE_STEP, thread);
  ASK (SetEventNotificationMode, mode, JVMTI_EVENT_METHOD_ENTRY, thread);
  ASK (SetEventNotificationMode, mode, JVMTI_EVENT_METHOD_EXIT, thread);
}

static void
toggle_watch (void)
{
  static gboolean is_on;

  is_on = !is_on;
  if (is_on)
    ASK (SetFieldAccessWatch, watched_class, watched_field);
  else
    ASK (ClearFieldAccessWatch, watched_class, watched_field);
  if (is_on)
    ASK (SetFieldModificationWatch, watched_class, watched_field);
  else
    ASK (ClearFieldModificationWatch, watched_class, watched_field);
}

static void
at_breakpoint (jvmtiEnv *env, JNIEnv *jni, jthread thread, jmethodID method, jlocation location)
{
  if (++hit_count % HITS_PER_ACTION != 0)
    return;

  guint action = hit_count / HITS_PER_ACTION % 8;
  printf ("action %u\n", action);
  visit_frames (jni, action == 0);
  if (action == 1)
    ASK (PopFrame, thread);
  else if (action == 2)
    ASK (ForceEarlyReturnVoid, thread);
  else if (action == 3)
    (*tool)->NotifyFramePop (tool, thread, 2);
  else if (action == 4 || action == 5)
    toggle_watch ();
  else if (action == 6)
    {
      steps_left = STEPS_PER_ACTION;
      set_stepping (thread, JVMTI_ENABLE);
    }
}

static void
stepped (jvmtiEnv *env, JNIEnv *jni, jthread thread, jmethodID method, jlocation location)
{
  g_autofree char *name = dup_name (method);

  /* The VMs differ in which of the steps of an initialiser they hide. */
  if (name == NULL || g_str_equal (name, "<clinit>"))
    return;
  print_place ("step", method, location);
  if (--steps_left == 0)
    set_stepping (thread, JVMTI_DISABLE);
}

static void
entered (jvmtiEnv *env, JNIEnv *jni, jthread thread, jmethodID method)
{
  print_place ("entry", method, 0);
}

static void
left (jvmtiEnv *env, JNIEnv *jni, jthread thread, jmethodID method, jboolean threw, jvalue result)
{
  print_place (threw ? "abrupt exit" : "exit", method, 0);
}

static void
popped (jvmtiEnv *env, JNIEnv *jni, jthread thread, jmethodID method, jboolean threw)
{
  print_place (threw ? "abrupt pop" : "pop", method, 0);
}

/* HotSpot places a native method's exception in that method, and the specification at its call. */
static gboolean
is_static_call (jmethodID method, jlocation location)
{
  unsigned char *bytes;
  jint length;

  ASK (GetBytecodes, method, &length, &bytes);
  gboolean is_call = bytes[location] == INVOKESTATIC;
  ASK (Deallocate, bytes);
  return is_call;
}

static void
thrown (jvmtiEnv *env, JNIEnv *jni, jthread thread, jmethodID method, jlocation location,
        jobject exception, jmethodID catcher, jlocation handler)
{
  g_autofree char *name = dup_name (method);

  if (name == NULL || is_static_call (method, location))
    return;
  print_place ("throw", method, location);
  print_place ("  for", catcher, handler);
}

static void
caught (jvmtiEnv *env, JNIEnv *jni, jthread thread, jmethodID method, jlocation location,
        jobject exception)
{
  print_place ("catch", method, location);
}

static void
field_read (jvmtiEnv *env, JNIEnv *jni, jthread thread, jmethodID method, jlocation location,
            jclass klass, jobject object, jfieldID field)
{
  print_place ("read", method, location);
}

static void
field_written (jvmtiEnv *env, JNIEnv *jni, jthread thread, jmethodID method, jlocation location,
               jclass klass, jobject object, jfieldID field, char type, jvalue value)
{
  printf ("%d ", value.i);
  print_place ("written", method, location);
}

static gboolean
is_named (jmethodID method, const char *wanted_name, const char *wanted_descriptor)
{
  char *name, *descriptor;

  ASK (GetMethodName, method, &name, &descriptor, NULL);
  g_autofree char *both = g_strconcat (name, descriptor, NULL);
  g_autofree char *wanted = g_strconcat (wanted_name, wanted_descriptor, NULL);
  ASK (Deallocate, (unsigned char *) name);
  ASK (Deallocate, (unsigned char *) descriptor);
  return g_str_equal (both, wanted);
}

static void
prepared (jvmtiEnv *env, JNIEnv *jni, jthread thread, jclass klass)
{
  g_autofree char *signature = dup_signature (klass);
  jmethodID *methods;
  jint count;

  if (!is_generated (signature))
    return;
  ASK (GetClassMethods, klass, &count, &methods);
  for (jint i = 0; i < count; i++)
    if (is_named (methods[i], "mix", "(J)V"))
      ASK (SetBreakpoint, methods[i], 0);
  if (watched_class == NULL && g_str_has_suffix (signature, "$Node;"))
    {
      watched_class = (*jni)->NewGlobalRef (jni, klass);
      watched_field = (*jni)->GetFieldID (jni, klass, "aInt", "I");
    }
}

JNIEXPORT jint
Agent_OnLoad (JavaVM *vm, char *options, void *reserved)
{
  static const jvmtiEvent events[] = {
    JVMTI_EVENT_CLASS_PREPARE,      JVMTI_EVENT_BREAKPOINT,      JVMTI_EVENT_FRAME_POP,
    JVMTI_EVENT_EXCEPTION,          JVMTI_EVENT_EXCEPTION_CATCH, JVMTI_EVENT_FIELD_ACCESS,
    JVMTI_EVENT_FIELD_MODIFICATION,
  };
  const jvmtiCapabilities capabilities = {
    .can_access_local_variables = 1,
    .can_generate_breakpoint_events = 1,
    .can_generate_single_step_events = 1,
    .can_generate_method_entry_events = 1,
    .can_generate_method_exit_events = 1,
    .can_generate_frame_pop_events = 1,
    .can_generate_exception_events = 1,
    .can_generate_field_access_events = 1,
    .can_generate_field_modification_events = 1,
    .can_get_bytecodes = 1,
    .can_pop_frame = 1,
    .can_force_early_return = 1,
  };
  const jvmtiEventCallbacks callbacks = {
    .ClassPrepare = prepared,
    .Breakpoint = at_breakpoint,
    .SingleStep = stepped,
    .MethodEntry = entered,
    .MethodExit = left,
    .FramePop = popped,
    .Exception = thrown,
    .ExceptionCatch = caught,
    .FieldAccess = field_read,
    .FieldModification = field_written,
  };

  if ((*vm)->GetEnv (vm, (void **) &tool, JVMTI_VERSION_1_2) != JNI_OK
      || setvbuf (stdout, NULL, _IOLBF, 0) != 0)
    return JNI_ERR;
  ASK (AddCapabilities, &capabilities);
  ASK (SetEventCallbacks, &callbacks, sizeof callbacks);
  for (gsize i = 0; i < G_N_ELEMENTS (events); i++)
    ASK (SetEventNotificationMode, JVMTI_ENABLE, events[i], NULL);
  return JNI_OK;
}
