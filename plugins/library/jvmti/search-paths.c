/* Additions to the places where the boot and system class loaders look. */
#include "boot/class-path.h"
#include "options/options.h"
#include "tool-interface.h"

static jvmtiError
add_to_bootstrap_class_loader_search (jvmtiEnv *env, const char *path)
{
  PETRI_JVMTI_CHECK (self, PETRI_PHASE_ONLOAD | PETRI_PHASE_LIVE);
  PETRI_JVMTI_REQUIRE (path != NULL, NULL_POINTER);
  if (petri_jvmti_phase == PETRI_PHASE_ONLOAD)
    petri_options_append_boot_path (path);
  else
    {
      PETRI_JVMTI_REQUIRE (petri_class_path_is_jar (path), ILLEGAL_ARGUMENT);
      petri_class_path_append (path);
    }
  return JVMTI_ERROR_NONE;
}

static jvmtiError
append_to_system_loader (PetriThread *thread, const char *path)
{
  static PetriKnownField system_loader = { "java/lang/ClassLoader", "scl" };
  PetriRef text = petri_string_new (thread, path);
  PetriRef loader = petri_get_ref (thread, petri_known_statics (&system_loader), &system_loader);
  PetriMethod *append = petri_class_find_method (
      petri_ref_get_class (loader), "appendToClassPathForInstrumentation", "(Ljava/lang/String;)V");

  PETRI_JVMTI_REQUIRE (text != PETRI_NULL, OUT_OF_MEMORY);
  PETRI_JVMTI_REQUIRE (append != NULL && !(append->access & PETRI_ACC_STATIC),
                       CLASS_LOADER_UNSUPPORTED);
  petri_call (thread, append, PETRI_ARGUMENTS ({ .ref = loader }, { .ref = text }));
  return petri_has_exception (thread) ? JVMTI_ERROR_INTERNAL : JVMTI_ERROR_NONE;
}

static jvmtiError
add_to_system_class_loader_search (jvmtiEnv *env, const char *path)
{
  PETRI_JVMTI_ENTER (self, thread, PETRI_PHASE_ONLOAD | PETRI_PHASE_LIVE);
  PETRI_JVMTI_REQUIRE (path != NULL, NULL_POINTER);
  if (petri_jvmti_phase == PETRI_PHASE_LIVE)
    {
      PETRI_JVMTI_REQUIRE (petri_class_path_is_jar (path), ILLEGAL_ARGUMENT);
      return append_to_system_loader (thread, path);
    }

  g_autofree char *joined =
      petri_options_join_paths (petri_options_get_property ("java.class.path"), path);
  petri_options_set_property ("java.class.path", joined);
  return JVMTI_ERROR_NONE;
}

static void
start (PetriJvmtiTable *table)
{
  table->AddToBootstrapClassLoaderSearch = add_to_bootstrap_class_loader_search;
  table->AddToSystemClassLoaderSearch = add_to_system_class_loader_search;
}

const PetriJvmtiArea petri_jvmti_search_paths_area = { start };
