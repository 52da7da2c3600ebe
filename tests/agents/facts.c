/* The natives of Facts.java: they print what JVMTI says of classes, threads and monitors. */
#include "asking.h"

#define HOTSPOTS_OWN_BIT 0x800 /* among the modifiers of a field with a generic type */

static jrawMonitorID raw;
static int has_agent_run;

static unsigned
sum (const unsigned char *bytes, jint count)
{
  unsigned total = 0;

  for (jint i = 0; i < count; i++)
    total = total * 31 + bytes[i];
  return total;
}

static void
describe_code (jmethodID method)
{
  jvmtiLineNumberEntry *lines;
  jvmtiLocalVariableEntry *locals;
  unsigned char *bytes;
  jlocation first, last;
  jint count;

  if (ASK (GetMaxLocals, method, &count))
    SAY (" locals %d", count);
  if (ASK (GetArgumentsSize, method, &count))
    SAY (" arguments %d", count);
  if (ASK (GetMethodLocation, method, &first, &last))
    SAY (" from %ld to %ld", first, last);
  if (ASK (GetBytecodes, method, &count, &bytes))
    SAY (" %d bytes, ending %d", count, count > 0 ? bytes[count - 1] : -1);
  if (ASK (GetLineNumberTable, method, &count, &lines))
    for (jint i = 0; i < count; i++)
      SAY (" %ld@%d", lines[i].start_location, lines[i].line_number);
  if (ASK (GetLocalVariableTable, method, &count, &locals))
    for (const jvmtiLocalVariableEntry *local = locals; local < locals + count; local++)
      SAY (" (%d %s %s %s %ld+%d)", local->slot, local->name, local->signature,
           local->generic_signature ?: "-", local->start_location, local->length);
}

static void
describe_members (jclass klass)
{
  char *name, *type, *generic;
  jint count, modifiers;
  jboolean is_synthetic, is_native;
  jclass owner;
  jfieldID *fields;
  jmethodID *methods;

  for (jint i = 0; (i > 0 || ASK (GetClassFields, klass, &count, &fields)) && i < count; i++)
    if (ASK (GetFieldName, klass, fields[i], &name, &type, &generic)
        && ASK (GetFieldModifiers, klass, fields[i], &modifiers)
        && ASK (IsFieldSynthetic, klass, fields[i], &is_synthetic)
        && ASK (GetFieldDeclaringClass, klass, fields[i], &owner))
      SAY ("\n  %s.%s %s %s %x %d", name_class (owner), name, type, generic ?: "-",
           modifiers & ~HOTSPOTS_OWN_BIT, is_synthetic);
  for (jint i = 0; (i > 0 || ASK (GetClassMethods, klass, &count, &methods)) && i < count; i++)
    if (ASK (GetMethodName, methods[i], &name, &type, &generic)
        && ASK (GetMethodModifiers, methods[i], &modifiers)
        && ASK (IsMethodSynthetic, methods[i], &is_synthetic)
        && ASK (IsMethodNative, methods[i], &is_native)
        && ASK (GetMethodDeclaringClass, methods[i], &owner))
      {
        SAY ("\n  %s.%s %s %s %x %d %d", name_class (owner), name, type, generic ?: "-", modifiers,
             is_synthetic, is_native);
        describe_code (methods[i]);
      }
}

JNIEXPORT void
Java_Facts_describeClass (JNIEnv *jni, jclass unused, jobject klass)
{
  char *text, *generic;
  jint first, second;
  jboolean is_interface, is_array;
  jobject loader;
  jclass *interfaces;
  unsigned char *pool;

  if (ASK (GetClassSignature, klass, &text, &generic) && ASK (GetClassStatus, klass, &first)
      && ASK (GetClassModifiers, klass, &second) && ASK (IsInterface, klass, &is_interface)
      && ASK (IsArrayClass, klass, &is_array) && ASK (GetClassLoader, klass, &loader))
    SAY ("%s %s status %x modifiers %x %d %d %d", text, generic ?: "-", first, second, is_interface,
         is_array, loader != NULL);
  if (ASK (GetSourceFileName, klass, &text))
    SAY (" %s", text);
  if (ASK (GetSourceDebugExtension, klass, &text))
    SAY (" %s", text);
  /* HotSpot calls a class whose initialiser has failed invalid here. */
  int has_failed = (*own)->GetClassStatus (own, klass, &first) == 0 && (first & 8);
  if (!has_failed && ASK (GetClassVersionNumbers, klass, &first, &second))
    SAY (" version %d.%d", second, first);
  if (!has_failed && ASK (GetConstantPool, klass, &first, &second, &pool))
    SAY (" pool %d %d %x", first, second, sum (pool, second));
  if (ASK (GetImplementedInterfaces, klass, &first, &interfaces))
    for (jint i = 0; i < first; i++)
      SAY (" implements %s", name_class (interfaces[i]));
  describe_members (klass);
  SAY ("\n");
}

/* FindClass () takes a descriptor too, as some agents expect. */
static jobjectArray
make_array (JNIEnv *jni, jint count, jobject *objects)
{
  jobjectArray array =
      (*jni)->NewObjectArray (jni, count, (*jni)->FindClass (jni, "Ljava/lang/Object;"), NULL);

  for (jint i = 0; i < count; i++)
    (*jni)->SetObjectArrayElement (jni, array, i, objects[i]);
  return array;
}

JNIEXPORT jobjectArray
Java_Facts_list (JNIEnv *jni, jclass unused, jchar kind, jobject within)
{
  jint count = 0, other_count;
  jobject *objects = NULL, *others;

  if (kind == 'c' && within == NULL)
    ASK (GetLoadedClasses, &count, &objects);
  else if (kind == 'c')
    ASK (GetClassLoaderClasses, within, &count, &objects);
  else if (kind == 'm')
    ASK (GetAllModules, &count, &objects);
  else if (within == NULL)
    (void) (kind == 't' ? ASK (GetAllThreads, &count, &objects)
                        : ASK (GetTopThreadGroups, &count, &objects));
  else if (kind == 't')
    ASK (GetThreadGroupChildren, within, &count, &objects, &other_count, &others);
  else
    ASK (GetThreadGroupChildren, within, &other_count, &others, &count, &objects);
  return make_array (jni, count, objects);
}

JNIEXPORT void
Java_Facts_describeThread (JNIEnv *jni, jclass unused, jthread thread)
{
  jvmtiThreadInfo info = { 0 };
  jvmtiThreadGroupInfo group;
  jvmtiMonitorStackDepthInfo *held;
  jobject wanted;
  jint count;
  void *data;

  if (ASK (GetThreadInfo, thread, &info))
    SAY ("%s %d %d %d", info.name, info.priority, info.is_daemon, !info.context_class_loader);
  if (ASK (GetThreadGroupInfo, info.thread_group, &group))
    SAY (" in %s %d %d", group.name, group.max_priority, group.parent != NULL);
  if (ASK (GetThreadLocalStorage, thread, &data) && ASK (SetThreadLocalStorage, thread, "kept"))
    SAY (" storage %s", (char *) data ?: "none");
  if (ASK (GetCurrentContendedMonitor, thread, &wanted) && wanted != NULL)
    SAY (" wants %s", name_class ((*jni)->GetObjectClass (jni, wanted)));
  if (ASK (GetOwnedMonitorStackDepthInfo, thread, &count, &held))
    for (jint i = 0; i < count; i++)
      SAY (" holds %s at %d", name_class ((*jni)->GetObjectClass (jni, held[i].monitor)),
           held[i].stack_depth);
  SAY ("\n");
}

JNIEXPORT jboolean
Java_Facts_isContending (JNIEnv *jni, jclass unused, jthread thread)
{
  jobject wanted;

  return ASK (GetCurrentContendedMonitor, thread, &wanted) && wanted != NULL;
}

JNIEXPORT void
Java_Facts_describeMonitor (JNIEnv *jni, jclass unused, jobject object)
{
  jvmtiMonitorUsage usage;

  if (ASK (GetObjectMonitorUsage, object, &usage))
    SAY ("held by %s %d times; %d want it; %s waits", name_thread (usage.owner), usage.entry_count,
         usage.waiter_count,
         name_thread (usage.notify_waiter_count ? *usage.notify_waiters : NULL));
  SAY ("\n");
}

JNIEXPORT void
Java_Facts_nameMethod (JNIEnv *jni, jclass unused, jobject reflected)
{
  static jmethodID method;
  char *name;

  method = reflected != NULL ? (*jni)->FromReflectedMethod (jni, reflected) : method;
  if (ASK (GetMethodName, method, &name, NULL, NULL))
    SAY ("%s", name);
  SAY ("\n");
}

static void
run_agent (jvmtiEnv *env, JNIEnv *jni, void *argument)
{
  ASK (RawMonitorEnter, raw);
  Java_Facts_describeThread (jni, NULL, NULL);
  has_agent_run = 1;
  ASK (RawMonitorNotifyAll, raw);
  ASK (RawMonitorWait, raw, 0);
  ASK (RawMonitorExit, raw);
  ASK (RawMonitorExit, raw);
  SAY ("\n");
}

JNIEXPORT void
Java_Facts_runAgent (JNIEnv *jni, jclass unused, jthread thread)
{
  ASK (RunAgentThread, thread, run_agent, NULL, 11);
  ASK (RawMonitorEnter, raw);
  ASK (RawMonitorEnter, raw);
  ASK (RawMonitorWait, raw, 1);
  ASK (RunAgentThread, thread, run_agent, NULL, 7);
  while (!has_agent_run)
    ASK (RawMonitorWait, raw, 0);
  ASK (RawMonitorExit, raw);
  ASK (RawMonitorExit, raw);
}

/* Events are kept until the program asks, since two threads' come in any order. */
static char heard[1000];

static void
note (JNIEnv *jni, jthread thread, jobject object, const char *what, long detail)
{
  if (strcmp (name_class ((*jni)->GetObjectClass (jni, object)), "LFacts$Lock;") == 0
      && strcmp (name_thread (thread), "guest") == 0)
    sprintf (heard + strlen (heard), "%s %ld; ", what, detail);
}

static void
on_wait (jvmtiEnv *env, JNIEnv *jni, jthread thread, jobject object, jlong time)
{
  note (jni, thread, object, "wait", time);
}

static void
on_waited (jvmtiEnv *env, JNIEnv *jni, jthread thread, jobject object, jboolean has_timed_out)
{
  note (jni, thread, object, "waited", has_timed_out);
}

static void
on_enter (jvmtiEnv *env, JNIEnv *jni, jthread thread, jobject object)
{
  note (jni, thread, object, "enter", 0);
}

static void
on_entered (jvmtiEnv *env, JNIEnv *jni, jthread thread, jobject object)
{
  note (jni, thread, object, "entered", 0);
}

JNIEXPORT void
Java_Facts_printEvents (JNIEnv *jni, jclass unused)
{
  SAY ("%s\n", heard);
}

JNIEXPORT jint
Agent_OnLoad (JavaVM *vm, char *options, void *reserved)
{
  jvmtiEventCallbacks callbacks = { .MonitorWait = on_wait,
                                    .MonitorWaited = on_waited,
                                    .MonitorContendedEnter = on_enter,
                                    .MonitorContendedEntered = on_entered };
  jvmtiCapabilities all;
  char *value;

  (*vm)->GetEnv (vm, (void **) &own, JVMTI_VERSION_9);
  ASK (GetPotentialCapabilities, &all);
  all.can_access_local_variables = 0;
  ASK (AddCapabilities, &all);
  ASK (SetEventCallbacks, &callbacks, sizeof callbacks);
  for (jvmtiEvent event = JVMTI_EVENT_MONITOR_WAIT; event <= JVMTI_EVENT_MONITOR_CONTENDED_ENTERED;
       event++)
    ASK (SetEventNotificationMode, JVMTI_ENABLE, event, NULL);
  ASK (CreateRawMonitor, "raw", &raw);
  ASK (GetSystemProperty, "absent", &value);
  ASK (SetSystemProperty, "java.vm.name", "other");
  if (ASK (GetSystemProperty, "colour", &value) && ASK (SetSystemProperty, "colour", "blue"))
    SAY ("%s\n", value);
  return JNI_OK;
}
