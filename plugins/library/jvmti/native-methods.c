/* Two ways for an agent to come between a native method and its function. It may replace the
 * function as that is bound. Or it may rename the method with a prefix, and add a wrapper in Java
 * under the old name, by which the function is still known. */
#include "posting.h"

static GMutex lock;

/* Those of all environments, in the order in which they are applied. */
static char **
dup_prefixes (void)
{
  g_autoptr (GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new (&lock);
  g_autoptr (GStrvBuilder) prefixes = g_strv_builder_new ();

  for (PetriJvmtiEnv *env = NULL; (env = petri_jvmti_next_env (env)) != NULL;)
    if (env->native_prefixes != NULL)
      g_strv_builder_addv (prefixes, (const char **) env->native_prefixes);
  return g_strv_builder_end (prefixes);
}

static PetriMethod *
find_wrapper (const PetriMethod *native)
{
  g_auto (GStrv) prefixes = dup_prefixes ();
  const char *name = native->name;

  for (guint i = g_strv_length (prefixes); i-- > 0;)
    if (g_str_has_prefix (name, prefixes[i]))
      name += strlen (prefixes[i]);

  PetriMethod *wrapper = petri_class_find_method (native->owner, name, native->descriptor);
  return wrapper != NULL && !(wrapper->access & PETRI_ACC_NATIVE) ? wrapper : NULL;
}

/* Any of the agents may have left this method alone. */
static PetriMethod *
find_wrapped (const PetriMethod *wrapper)
{
  g_auto (GStrv) prefixes = dup_prefixes ();
  PetriMethod *method = (PetriMethod *) wrapper;

  for (char **prefix = prefixes; *prefix != NULL && !(method->access & PETRI_ACC_NATIVE); prefix++)
    {
      g_autofree char *name = g_strconcat (*prefix, method->name, NULL);

      method = petri_class_find_method (method->owner, name, method->descriptor) ?: method;
    }
  return method->access & PETRI_ACC_NATIVE ? method : NULL;
}

static jvmtiError
set_native_method_prefixes (jvmtiEnv *env, jint count, char **prefixes)
{
  PETRI_JVMTI_CHECK (self, PETRI_PHASE_ANY);
  PETRI_JVMTI_NEED (self, can_set_native_method_prefix);
  PETRI_JVMTI_REQUIRE (count >= 0, ILLEGAL_ARGUMENT);
  PETRI_JVMTI_REQUIRE (prefixes != NULL, NULL_POINTER);

  g_autoptr (GStrvBuilder) copies = g_strv_builder_new ();
  for (jint i = 0; i < count; i++)
    {
      PETRI_JVMTI_REQUIRE (prefixes[i] != NULL, NULL_POINTER);
      g_strv_builder_add (copies, prefixes[i]);
    }

  g_autoptr (GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new (&lock);
  g_strfreev (self->native_prefixes);
  self->native_prefixes = g_strv_builder_end (copies);
  petri_agent_hooks.find_wrapper = find_wrapper;
  petri_agent_hooks.find_wrapped = find_wrapped;
  return JVMTI_ERROR_NONE;
}

static jvmtiError
set_native_method_prefix (jvmtiEnv *env, const char *prefix)
{
  return set_native_method_prefixes (env, prefix != NULL, (char **) &prefix);
}

static void
binding_native (PetriThread *thread, PetriMethod *method, gpointer *function)
{
  PETRI_JVMTI_FOR_LISTENERS (post, petri_jvmti_phase >= PETRI_PHASE_START ? thread : NULL,
                             JVMTI_EVENT_NATIVE_METHOD_BIND)
    PETRI_JVMTI_CALL (&post, jvmtiEventNativeMethodBind, post.jni, post.thread_object,
                      (jmethodID) method, *function, function);
}

static void
start (PetriJvmtiTable *table)
{
  petri_agent_hooks.binding_native = binding_native;
  table->SetNativeMethodPrefix = set_native_method_prefix;
  table->SetNativeMethodPrefixes = set_native_method_prefixes;
}

const PetriJvmtiArea petri_jvmti_native_methods_area = {
  start,
  { .named = { .can_set_native_method_prefix = 1, .can_generate_native_method_bind_events = 1 } },
};
