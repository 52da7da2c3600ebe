/* An agent may wrap JNI's functions. All threads share one table, which changes in place. */
#include "facts/facts.h"
#include "jni/functions.h"

static gpointer *
get_table (void)
{
  return (gpointer *) petri_jni_state.functions;
}

/* An agent's table is as long as its JDK's, which may be shorter than Petri's. */
static gsize
count_functions (void)
{
  jint version = petri_jvmti_get_jdk_version ();

  return version < 21   ? PETRI_JNI_IS_VIRTUAL_THREAD
         : version < 25 ? PETRI_JNI_GET_UTF_LENGTH_AS_LONG
                        : PETRI_JNI_FUNCTION_COUNT;
}

static jvmtiError
get_jni_function_table (jvmtiEnv *env, jniNativeInterface **copy)
{
  PETRI_JVMTI_CHECK (self, PETRI_PHASE_START_OR_LIVE);
  PETRI_JVMTI_ANSWER (copy, g_memdup2 (get_table (), sizeof (PetriJniFunctions)));
}

static jvmtiError
set_jni_function_table (jvmtiEnv *env, const jniNativeInterface *functions)
{
  PETRI_JVMTI_CHECK (self, PETRI_PHASE_START_OR_LIVE);
  PETRI_JVMTI_REQUIRE (functions != NULL, NULL_POINTER);
  /* A word at a time, since native code is calling through it. */
  for (gsize i = 0; i < count_functions (); i++)
    g_atomic_pointer_set (&get_table ()[i], ((const gpointer *) functions)[i]);
  return JVMTI_ERROR_NONE;
}

static void
start (PetriJvmtiTable *table)
{
  table->GetJNIFunctionTable = get_jni_function_table;
  table->SetJNIFunctionTable = set_jni_function_table;
}

const PetriJvmtiArea petri_jvmti_jni_table_area = { start };
