/* The invocation interface: attaching native threads, and ending the VM. */
#include "jni/invocation.h"
#include "agents.h"
#include "deterministic/deterministic.h"
#include "java-threads.h"
#include "jni/functions.h"
#include <jvmti.h>
#include <petri/events.h>

static PetriJniFunctions functions;
__thread PetriJniState petri_jni_state = { &functions.table };

static gboolean has_finished;

void
petri_invocation_finish (PetriThread *thread, int status)
{
  petri_agents_reach (thread, PETRI_STAGE_ENDED);
  petri_vm_finish (status);
  petri_world_stop (thread);
  g_atomic_int_set (&has_finished, TRUE);
  petri_deterministic_finish ();
}

static PetriThread *main_thread;
static int main_status;

PETRI_EXPORT jboolean
JVM_IsSupportedJNIVersion (jint version)
{
  return version == JNI_VERSION_1_1 || version == JNI_VERSION_1_2 || version == JNI_VERSION_1_4
         || version == JNI_VERSION_1_6 || version == JNI_VERSION_1_8 || version == JNI_VERSION_9
         || (version >= JNI_VERSION_10 && version <= petri_jdk.jni_version
             && (version & 0xffff) == 0);
}

/* A debugger's agent may be in the middle of a command as the VM ends, and takes an error for a
 * fatal one. So its threads go on until they enter the VM, where they wait for good. */
static gboolean
is_cut_off (const PetriThread *thread)
{
  return g_atomic_int_get (&has_finished)
         && !(petri_agent_hooks.is_agent_thread != NULL
              && petri_agent_hooks.is_agent_thread (thread->object));
}

static jint
get_env (JavaVM *vm, void **env, jint version)
{
  *env = NULL;
  if ((version & JVMTI_VERSION_MASK_INTERFACE_TYPE) == JVMTI_VERSION_INTERFACE_JVMTI)
    {
      petri_agents_require_jvmti ();
      return petri_agent_hooks.new_env (env, version);
    }
  if (petri_current_thread == NULL || is_cut_off (petri_current_thread))
    return JNI_EDETACHED;
  if (!JVM_IsSupportedJNIVersion (version))
    return JNI_EVERSION;
  *env = petri_jni_get_env (petri_current_thread);
  return JNI_OK;
}

static void
leave (PetriThread *thread)
{
  petri_jni_detach_frames (thread);
  petri_thread_detach (thread);
}

jint
petri_invocation_attach (const JavaVMAttachArgs *arguments, gboolean is_daemon)
{
  static const JavaVMAttachArgs no_arguments = {};

  if (petri_current_thread != NULL)
    return JNI_OK;
  if (arguments == NULL || !JVM_IsSupportedJNIVersion (arguments->version))
    arguments = &no_arguments;

  PetriThread *thread = petri_thread_attach (NULL);
  if (thread == NULL)
    return JNI_ENOMEM;

  petri_jni_attach_frames (thread);
  if (!petri_java_thread_adopt (thread, arguments->name,
                                petri_jni_get_ref (thread, arguments->group), is_daemon))
    {
      thread->exception = PETRI_NULL;
      leave (thread);
      return JNI_ERR;
    }
  PETRI_TELL_AGENTS (thread_started, thread);
  petri_thread_become_safe (thread);
  return JNI_OK;
}

/* A library's destructors run once the world has stopped for good, and must not wait for it. */
static jint
attach (JavaVM *vm, void **env, const JavaVMAttachArgs *arguments, gboolean is_daemon)
{
  jint result =
      g_atomic_int_get (&has_finished) ? JNI_ERR : petri_invocation_attach (arguments, is_daemon);

  return result == JNI_OK ? get_env (vm, env, JNI_VERSION_10) : result;
}

static jint
attach_current_thread (JavaVM *vm, void **env, void *arguments)
{
  return attach (vm, env, arguments, FALSE);
}

static jint
attach_current_thread_as_daemon (JavaVM *vm, void **env, void *arguments)
{
  return attach (vm, env, arguments, TRUE);
}

static void
note_main_returned (PetriThread *thread)
{
  g_auto (PetriScope) scope = petri_scope_open (thread);
  PetriRef *exception = petri_handle_new (thread, petri_take_exception (thread));

  main_thread = NULL;
  main_status = *exception != PETRI_NULL ? EXIT_FAILURE : EXIT_SUCCESS;
  petri_events_publish ((PetriEvent){ .kind = PETRI_EVENT_MAIN_RETURNED });
  thread->exception = *exception;
}

jint
petri_invocation_detach (void)
{
  PetriThread *thread = petri_current_thread;

  if (thread == NULL)
    return JNI_OK;
  if (petri_jni_get_native_method () != NULL)
    return JNI_ERR;

  petri_thread_become_running (thread);
  if (thread == main_thread)
    note_main_returned (thread);
  petri_java_thread_finish (thread);
  leave (thread);
  return JNI_OK;
}

static jint
detach_current_thread (JavaVM *vm)
{
  return g_atomic_int_get (&has_finished) ? JNI_ERR : petri_invocation_detach ();
}

/* With a full heap there may be no room for a Thread. The VM then ends without shutdown hooks. */
static jint
destroy_java_vm (JavaVM *vm)
{
  static PetriKnownMethod shut_down = { "java/lang/Shutdown", "shutdown", "()V" };
  PetriThread *thread = NULL;

  if (g_atomic_int_get (&has_finished))
    return JNI_ERR;
  if (petri_invocation_attach (&(JavaVMAttachArgs){ JNI_VERSION_10, "DestroyJavaVM" }, FALSE)
      == JNI_OK)
    thread = petri_entry_begin ();
  else if ((thread = petri_thread_attach (NULL)) == NULL)
    return JNI_ERR;

  if (thread == main_thread)
    note_main_returned (thread);
  thread->exception = PETRI_NULL;
  petri_java_threads_await_others (thread);
  if (thread->object != PETRI_NULL)
    petri_call_known (thread, &shut_down, NULL);
  thread->exception = PETRI_NULL;
  petri_invocation_finish (thread, main_status);
  return JNI_OK;
}

static jint
get_version (JNIEnv *env)
{
  return petri_jdk.jni_version;
}

JavaVM *
petri_invocation_get_vm (void)
{
  static const struct JNIInvokeInterface_ invocation_table = {
    .DestroyJavaVM = destroy_java_vm,
    .AttachCurrentThread = attach_current_thread,
    .AttachCurrentThreadAsDaemon = attach_current_thread_as_daemon,
    .DetachCurrentThread = detach_current_thread,
    .GetEnv = get_env,
  };
  static JavaVM java_vm = &invocation_table;

  return &java_vm;
}

static jint
get_java_vm (JNIEnv *env, JavaVM **vm)
{
  *vm = petri_invocation_get_vm ();
  return JNI_OK;
}

JavaVM *
petri_invocation_start (PetriThread *thread)
{
  functions.table.GetVersion = get_version;
  functions.table.GetJavaVM = get_java_vm;
  petri_jni_add_arrays (&functions.table);
  petri_jni_add_binding (&functions.table);
  petri_jni_add_calls (&functions.table);
  petri_jni_add_classes (&functions.table);
  petri_jni_add_fields (&functions.table);
  petri_jni_add_objects (&functions.table);
  petri_jni_add_references (&functions.table);
  petri_jni_add_strings (&functions.table);
  petri_deterministic_rename_main_jar (&functions.table);

  main_thread = thread;
  petri_jni_attach_frames (thread);
  return petri_invocation_get_vm ();
}
