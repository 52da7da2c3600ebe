/* libjvm.so: the JNI invocation interface, through which the JDK's launcher starts Petri. */
#include "crash.h"
#include "ending.h"
#include "flags.h"
#include "jdk.h"
#include "options.h"
#include "sizes.h"

#include <petri/vm.h>

#include <dlfcn.h>
#include <jni.h>
#include <stdio.h>
#include <stdlib.h>

#define CLASS_PATH "-Djava.class.path="

static gint is_claimed;
static JavaVM *created_vm;

static int (*print_hook) (FILE *stream, const char *format, va_list arguments);

G_GNUC_PRINTF (2, 3)
static void
print (FILE *stream, const char *format, ...)
{
  va_list arguments;

  if (stream == stdout && petri_flags_is_on ("DisplayVMOutputToStderr"))
    stream = stderr;
  va_start (arguments, format);
  (void) (print_hook != NULL ? print_hook : vfprintf) (stream, format, arguments);
  va_end (arguments);
  (void) fflush (stream);
}

static void
print_output (const char *text)
{
  print (stdout, "%s", text);
}

static void
print_error (const char *text)
{
  print (stderr, "%s", text);
}

static gpointer
find_hook (const JavaVMInitArgs *arguments, const char *name)
{
  for (jint i = arguments->nOptions - 1; i >= 0; i--)
    if (g_str_equal (arguments->options[i].optionString, name))
      return arguments->options[i].extraInfo;
  return NULL;
}

static void
take_hooks (const JavaVMInitArgs *arguments)
{
  print_hook = find_hook (arguments, "vfprintf");
  petri_launcher.print = print;
  petri_launcher.is_print_redirected = print_hook != NULL;
  if (print_hook != NULL)
    {
      g_set_print_handler (print_output);
      g_set_printerr_handler (print_error);
    }
  petri_ending_start (find_hook (arguments, "exit"), find_hook (arguments, "abort"));
}

static gboolean
add_options_from_environment (GStrvBuilder *options, const char *variable, GError **error)
{
  const char *text = g_getenv (variable);
  if (text == NULL)
    return TRUE;
  print (stderr, "Picked up %s: %s\n", variable, text);
  return petri_options_split (options, text, variable, error);
}

static char **
gather_options (const JavaVMInitArgs *arguments, GError **error)
{
  static const char *const hooks[] = { "vfprintf", "exit", "abort", NULL };
  g_autoptr (GStrvBuilder) options = g_strv_builder_new ();

  if (arguments->ignoreUnrecognized)
    g_strv_builder_add (options, "-XX:+IgnoreUnrecognizedVMOptions");
  if (!add_options_from_environment (options, "JAVA_TOOL_OPTIONS", error))
    return NULL;
  for (jint i = 0; i < arguments->nOptions; i++)
    if (!g_strv_contains (hooks, arguments->options[i].optionString))
      g_strv_builder_add (options, arguments->options[i].optionString);
  if (!add_options_from_environment (options, "_JAVA_OPTIONS", error))
    return NULL;
  return g_strv_builder_end (options);
}

/* With no -cp, the JDK's launcher gives a class path that the config's may replace. */
static gboolean
has_own_class_path (char **options)
{
  const char *path = "";
  for (; *options != NULL; options++)
    if (g_str_has_prefix (*options, CLASS_PATH))
      path = *options + strlen (CLASS_PATH);
  return !g_str_equal (path, "") && !g_str_equal (path, ".");
}

/* A program that starts a child with its own VM's arguments must not pass these on. */
static gboolean
is_from_launcher (const char *option)
{
  return g_str_has_prefix (option, CLASS_PATH) || g_str_has_prefix (option, "-Dsun.java.command=")
         || g_str_has_prefix (option, "-Dsun.java.launcher");
}

static char **
complete_library_options (char **given, char **all_options)
{
  GPtrArray *options = g_ptr_array_new ();

  for (char **option = given; *option != NULL; option++)
    g_ptr_array_add (options, g_strdup (*option));
  if (petri_settings.is_set ("program.class-path") && !has_own_class_path (given))
    g_ptr_array_add (
        options, g_strconcat (CLASS_PATH, petri_settings.get_text ("program.class-path"), NULL));
  for (char **option = all_options; *option != NULL; option++)
    if (!is_from_launcher (*option))
      g_ptr_array_add (options, g_strconcat ("--vm-argument=", *option, NULL));
  g_ptr_array_add (options, NULL);
  return (char **) g_ptr_array_free (options, FALSE);
}

/* Plugins and the JDK's libraries find core in the global scope, however the host opened us. */
static void
join_global_scope (void)
{
  Dl_info self;
  if (dladdr (&is_claimed, &self))
    dlopen (self.dli_fname, RTLD_LAZY | RTLD_NOLOAD | RTLD_GLOBAL);
}

/* The options and the config stay for the life of the process. */
static PetriOptions *
configure (const JavaVMInitArgs *arguments, GError **error)
{
  g_auto (GStrv) texts = gather_options (arguments, error);
  if (texts == NULL || !petri_host_jdk_check_version (error))
    return NULL;

  join_global_scope ();
  PetriConfig *config = petri_config_new ();
  petri_config_activate (config);
  /* First so that options find the library's settings quickly, and again in case one unset it. */
  petri_host_jdk_choose_library (config);
  g_autoptr (PetriOptions) options =
      petri_hotspot_options_read ((const char *const *) texts, config, error);
  petri_host_jdk_choose_library (config);
  if (options == NULL || !petri_config_check (config, error)
      || !petri_host_jdk_check_config (config, error))
    return NULL;

  guint64 memory = petri_machine_get_memory ();
  petri_launcher.count_processors = petri_machine_count_processors;
  if (!petri_sizes_choose (&petri_launcher, config, options, memory,
                           petri_machine_count_processors (), error))
    return NULL;
  petri_flags_start (options, config, memory);
  return g_steal_pointer (&options);
}

/* One config serves every collector, so this is no error. */
static void
note_unused_generation_sizes (void)
{
  static const char *const names[] = { "heap.young", "heap.new-ratio", "heap.survivor-ratio" };

  for (guint i = 0; i < G_N_ELEMENTS (names); i++)
    if (petri_settings.is_set (names[i]))
      g_printerr ("petri: note: %s has no effect, since %s has no generations\n", names[i],
                  petri_settings.get_text ("heap.collector"));
}

static jint
create (JavaVM **vm, void **environment, const JavaVMInitArgs *arguments, GError **error)
{
  take_hooks (arguments);
  const PetriOptions *options = configure (arguments, error);
  if (options == NULL)
    return JNI_EINVAL;
  petri_crash_start ();
  if (!petri_vm_create (error))
    return JNI_ERR;
  if (petri_heap.collector->is_young == NULL && petri_flags_is_on ("PrintWarnings"))
    note_unused_generation_sizes ();
  petri_flags_print ();

  char **library_options = complete_library_options (options->library_options, options->arguments);
  if (!petri_vm.library->create_java_vm ((const char *const *) library_options, (gpointer *) vm,
                                         environment, error))
    return JNI_ERR;
  g_atomic_pointer_set (&created_vm, *vm);
  return JNI_OK;
}

static gboolean
has_option (const JavaVMInitArgs *arguments, const char *option)
{
  for (jint i = 0; i < arguments->nOptions; i++)
    if (g_str_equal (arguments->options[i].optionString, option))
      return TRUE;
  return FALSE;
}

static gboolean
is_supported (const JavaVMInitArgs *arguments)
{
  /* Since Java 19, a version of JNI has the number of the JDK that brought it. */
  guint jdk = petri_host_jdk_get_version ();
  jint newest = jdk >= 19 ? (jint) jdk << 16 : JNI_VERSION_10;

  return arguments->version >= JNI_VERSION_1_2 && arguments->version <= newest;
}

JNIEXPORT jint JNICALL
JNI_CreateJavaVM (JavaVM **pvm, void **penv, void *args)
{
  g_autoptr (GError) error = NULL;

  if (!is_supported (args))
    return JNI_EVERSION;
  if (!g_atomic_int_compare_and_exchange (&is_claimed, FALSE, TRUE))
    return JNI_EEXIST;

  jint status = create (pvm, penv, args, &error);
  if (error != NULL)
    print (stderr, "%s\n", error->message);
  /* The java command would bury the cause under two lines of its own. */
  if (status != JNI_OK && has_option (args, "-Dsun.java.launcher=SUN_STANDARD"))
    exit (has_option (args, PETRI_RUN_OPTION) ? 2 : EXIT_FAILURE);
  /* A host may try again with other options, as nothing has started yet. */
  if (status == JNI_EINVAL)
    g_atomic_int_set (&is_claimed, FALSE);
  return status;
}

JNIEXPORT jint JNICALL
JNI_GetCreatedJavaVMs (JavaVM **vms, jsize capacity, jsize *count)
{
  JavaVM *vm = g_atomic_pointer_get (&created_vm);
  if (vm != NULL && capacity > 0)
    vms[0] = vm;
  if (count != NULL)
    *count = vm != NULL;
  return JNI_OK;
}

JNIEXPORT jint JNICALL
JNI_GetDefaultJavaVMInitArgs (void *args)
{
  return is_supported (args) ? JNI_OK : JNI_EVERSION;
}
