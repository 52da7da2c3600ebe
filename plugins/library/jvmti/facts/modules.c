/* Finding modules, and letting them use more than they declare. */
#include "modules/modules.h"
#include "facts.h"

#define MODULES "jdk/internal/module/Modules"
#define MODULE_TYPE "Ljava/lang/Module;"
#define CLASS_TYPE "Ljava/lang/Class;"

/* Nothing may keep the loader alive any more. */
static void
list_modules_of (PetriLoader *loader, gpointer list)
{
  PetriThread *thread = petri_current_thread;

  if (loader->object != NULL
      && petri_heap_read_weak (thread, (PetriRef *) loader->object) == PETRI_NULL)
    return;

  g_autoptr (GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new (&petri_modules_lock);
  const GPtrArray *modules = petri_modules_get_of_loader (loader);
  for (guint i = 0; i < modules->len; i++)
    {
      PetriRef object = petri_module_get_object (thread, modules->pdata[i]);

      if (object != PETRI_NULL)
        g_ptr_array_add (list, petri_jni_new_local (thread, object));
    }
}

static jvmtiError
get_all_modules (jvmtiEnv *env, jint *count, jobject **modules)
{
  PETRI_JVMTI_ENTER (self, thread, PETRI_PHASE_LIVE);
  GPtrArray *list = g_ptr_array_new ();

  petri_loaders_foreach (list_modules_of, list);
  return petri_jvmti_give_list (list, count, modules);
}

static jvmtiError
get_named_module (jvmtiEnv *env, jobject object, const char *package_name, jobject *module)
{
  PETRI_JVMTI_ENTER (self, thread, PETRI_PHASE_LIVE);
  PetriLoader *loader;

  PETRI_JVMTI_REQUIRE (package_name != NULL && module != NULL, NULL_POINTER);
  PETRI_JVMTI_REQUIRE (petri_jvmti_get_loader (thread, object, &loader) == JVMTI_ERROR_NONE,
                       ILLEGAL_ARGUMENT);

  g_autoptr (GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new (&petri_modules_lock);
  const PetriPackage *package = petri_modules_find_package (loader, package_name);
  *module = package != NULL && package->module->name != NULL
                ? petri_jni_new_local (thread, petri_module_get_object (thread, package->module))
                : NULL;
  return JVMTI_ERROR_NONE;
}

static jvmtiError
check_module (PetriThread *thread, jobject module)
{
  static PetriKnownClass module_class = { "java/lang/Module" };

  PETRI_JVMTI_REQUIRE (module != NULL, NULL_POINTER);
  PETRI_JVMTI_REQUIRE (petri_is_instance (petri_jni_get_ref (thread, module), &module_class),
                       INVALID_MODULE);
  return JVMTI_ERROR_NONE;
}

static jvmtiError
check_class (PetriThread *thread, jclass mirror)
{
  PetriClass *klass;

  PETRI_JVMTI_REQUIRE (mirror != NULL, NULL_POINTER);
  return petri_jvmti_get_class (thread, mirror, &klass);
}

/* The library keeps the module graph, and tells the VM of each change. */
static jvmtiError
change_module (PetriThread *thread, PetriKnownMethod *method, jobject module, jobject second,
               jobject third)
{
  petri_call_known (thread, method,
                    PETRI_ARGUMENTS (PETRI_REF (petri_jni_get_ref (thread, module)),
                                     PETRI_REF (petri_jni_get_ref (thread, second)),
                                     PETRI_REF (petri_jni_get_ref (thread, third))));
  PETRI_JVMTI_REQUIRE (!petri_exception_is (thread, "java/lang/IllegalArgumentException"),
                       ILLEGAL_ARGUMENT);
  return petri_has_exception (thread) ? JVMTI_ERROR_INTERNAL : JVMTI_ERROR_NONE;
}

static jvmtiError
add_module_reads (jvmtiEnv *env, jobject module, jobject other)
{
  static PetriKnownMethod add = { MODULES, "addReads", "(" MODULE_TYPE MODULE_TYPE ")V" };

  PETRI_JVMTI_ENTER (self, thread, PETRI_PHASE_LIVE);
  PETRI_JVMTI_TRY (check_module (thread, module));
  PETRI_JVMTI_TRY (check_module (thread, other));
  return change_module (thread, &add, module, other, NULL);
}

static jvmtiError
share_package (jvmtiEnv *env, PetriKnownMethod *method, jobject module, const char *package,
               jobject other)
{
  PETRI_JVMTI_ENTER (self, thread, PETRI_PHASE_LIVE);
  PETRI_JVMTI_REQUIRE (package != NULL, NULL_POINTER);
  PETRI_JVMTI_TRY (check_module (thread, module));
  PETRI_JVMTI_TRY (check_module (thread, other));
  g_auto (PetriScope) scope = petri_scope_open (thread);
  PetriRef *name = petri_handle_new (thread, petri_string_new (thread, package));

  PETRI_JVMTI_REQUIRE (*name != PETRI_NULL, OUT_OF_MEMORY);
  return change_module (thread, method, module, (jobject) name, other);
}

#define SHARING "(" MODULE_TYPE "Ljava/lang/String;" MODULE_TYPE ")V"

static jvmtiError
add_module_exports (jvmtiEnv *env, jobject module, const char *package, jobject other)
{
  static PetriKnownMethod add = { MODULES, "addExports", SHARING };

  return share_package (env, &add, module, package, other);
}

static jvmtiError
add_module_opens (jvmtiEnv *env, jobject module, const char *package, jobject other)
{
  static PetriKnownMethod add = { MODULES, "addOpens", SHARING };

  return share_package (env, &add, module, package, other);
}

static jvmtiError
add_module_uses (jvmtiEnv *env, jobject module, jclass service)
{
  static PetriKnownMethod add = { MODULES, "addUses", "(" MODULE_TYPE CLASS_TYPE ")V" };

  PETRI_JVMTI_ENTER (self, thread, PETRI_PHASE_LIVE);
  PETRI_JVMTI_TRY (check_module (thread, module));
  PETRI_JVMTI_TRY (check_class (thread, service));
  return change_module (thread, &add, module, service, NULL);
}

static jvmtiError
add_module_provides (jvmtiEnv *env, jobject module, jclass service, jclass provider)
{
  static PetriKnownMethod add = { MODULES, "addProvides",
                                  "(" MODULE_TYPE CLASS_TYPE CLASS_TYPE ")V" };

  PETRI_JVMTI_ENTER (self, thread, PETRI_PHASE_LIVE);
  PETRI_JVMTI_TRY (check_module (thread, module));
  PETRI_JVMTI_TRY (check_class (thread, service));
  PETRI_JVMTI_TRY (check_class (thread, provider));
  return change_module (thread, &add, module, service, provider);
}

static jvmtiError
is_modifiable_module (jvmtiEnv *env, jobject module, jboolean *result)
{
  PETRI_JVMTI_ENTER (self, thread, PETRI_PHASE_LIVE);
  PETRI_JVMTI_TRY (check_module (thread, module));
  PETRI_JVMTI_ANSWER (result, JNI_TRUE);
}

static void
start (PetriJvmtiTable *table)
{
  table->GetAllModules = get_all_modules;
  table->GetNamedModule = get_named_module;
  table->AddModuleReads = add_module_reads;
  table->AddModuleExports = add_module_exports;
  table->AddModuleOpens = add_module_opens;
  table->AddModuleUses = add_module_uses;
  table->AddModuleProvides = add_module_provides;
  table->IsModifiableModule = is_modifiable_module;
}

const PetriJvmtiArea petri_jvmti_modules_area = { start };
