/* Finding and defining classes, between the VM and class loaders. */
#include "natives/class-loader.h"
#include "common.h"
#include "entry.h"
#include <petri/monitor.h>

#define CLASS_LOADER "java/lang/ClassLoader"

/* The flags of Lookup.defineClass () and defineHiddenClass (). */
enum
{
  DEFINE_NESTMATE = 1,
  DEFINE_HIDDEN = 2,
  DEFINE_STRONG = 4,
  DEFINE_VM_ANNOTATIONS = 8,
};

static PetriClass *
throw_not_found (PetriThread *thread, const char *name)
{
  if (!petri_has_exception (thread))
    petri_throw (thread, "java/lang/ClassNotFoundException", "%s", name);
  return NULL;
}

static PetriRef
call_load_class (PetriThread *thread, const PetriRef *loader, const char *name)
{
  static PetriKnownMethod load_class = { CLASS_LOADER, "loadClass",
                                         "(Ljava/lang/String;)Ljava/lang/Class;" };
  g_autofree char *dotted = g_strdelimit (g_strdup (name), "/", '.');
  PetriRef text = petri_string_new (thread, dotted);

  if (text == PETRI_NULL)
    return PETRI_NULL;
  return petri_call_known (thread, &load_class,
                           PETRI_ARGUMENTS ({ .ref = *loader }, { .ref = text }))
      .ref;
}

PetriClass *
petri_class_loader_load (PetriThread *thread, PetriLoader *loader, const char *name)
{
  static PetriKnownField lock_map = { CLASS_LOADER, "parallelLockMap" };
  g_auto (PetriScope) scope = petri_scope_open (thread);
  PetriRef *object = petri_handle_new (thread, *loader->object);
  gboolean needs_lock = petri_get_ref (thread, *object, &lock_map) == PETRI_NULL;

  if (needs_lock)
    petri_monitor_enter (thread, *object);
  /* Another thread may have loaded it while this one waited for the lock. */
  PetriClass *klass = petri_loader_find_loaded (loader, name);
  PetriRef mirror = klass == NULL ? call_load_class (thread, object, name) : PETRI_NULL;
  if (needs_lock)
    petri_monitor_exit (thread, *object);

  if (mirror != PETRI_NULL)
    klass = petri_class_from_mirror (mirror);
  return klass != NULL && g_str_equal (klass->name, name) ? klass : throw_not_found (thread, name);
}

gboolean
petri_class_loader_add_class (PetriThread *thread, PetriClass *klass)
{
  static PetriKnownMethod add_class = { CLASS_LOADER, "addClass", "(Ljava/lang/Class;)V" };

  petri_call_known (thread, &add_class,
                    PETRI_ARGUMENTS ({ .ref = *klass->loader->object },
                                     { .ref = petri_class_get_mirror (klass) }));
  return !petri_has_exception (thread);
}

static PetriLoader *
get_loader (PetriThread *thread, jobject loader)
{
  return petri_loader_from_object (thread, petri_jni_get_ref (thread, loader));
}

PETRI_EXPORT jclass
JVM_FindClassFromBootLoader (JNIEnv *env, const char *name)
{
  PETRI_ENTER (thread);
  return petri_jni_new_local_class (thread, petri_loader_load (thread, petri_boot_loader, name));
}

/* Class.forName (). */
PETRI_EXPORT jclass
JVM_FindClassFromCaller (JNIEnv *env, const char *name, jboolean should_initialise, jobject loader,
                         jclass caller)
{
  PETRI_ENTER (thread);
  PetriClass *klass = petri_loader_load (thread, get_loader (thread, loader), name);

  if (klass == NULL)
    throw_not_found (thread, name);
  else if (should_initialise && !petri_class_initialise (thread, klass, "Class.forName"))
    klass = NULL;
  return petri_jni_new_local_class (thread, klass);
}

PETRI_NATIVE (find_loaded_class)
{
  g_autofree char *name = petri_string_dup_internal_name (thread, arguments[1].ref);
  PetriLoader *loader = petri_loader_from_object (thread, arguments[0].ref);
  PetriClass *klass = name != NULL ? petri_loader_find_loaded (loader, name) : NULL;

  return PETRI_REF (klass != NULL ? petri_class_get_mirror (klass) : PETRI_NULL);
}

PETRI_NATIVES (loader, CLASS_LOADER, { "findLoadedClass0", find_loaded_class });

static PetriClass *
define (PetriThread *thread, PetriDefinition definition, PetriRef protection_domain,
        PetriRef class_data)
{
  g_auto (PetriScope) scope = petri_scope_open (thread);
  PetriMirrorFields fields = { petri_handle_new (thread, protection_domain),
                               petri_handle_new (thread, class_data) };

  definition.library_data = &fields;
  return petri_define_class (thread, &definition);
}

PETRI_EXPORT jclass
JVM_DefineClassWithSource (JNIEnv *env, const char *name, jobject loader, const jbyte *bytes,
                           jsize length, jobject protection_domain, const char *source)
{
  PETRI_ENTER (thread);
  PetriDefinition definition = {
    .loader = get_loader (thread, loader),
    .name = name,
    .bytes = (const guint8 *) bytes,
    .length = length,
    .source = source,
  };

  return petri_jni_new_local_class (
      thread,
      define (thread, definition, petri_jni_get_ref (thread, protection_domain), PETRI_NULL));
}

PETRI_EXPORT jclass
JVM_LookupDefineClass (JNIEnv *env, jclass lookup, const char *name, const jbyte *bytes,
                       jsize length, jobject protection_domain, jboolean should_initialise,
                       int flags, jobject class_data)
{
  PETRI_ENTER (thread);
  PetriClass *owner = petri_jni_get_class (thread, lookup);
  g_autofree char *source = petri_class_dup_java_name (owner);
  PetriDefinition definition = {
    .loader = owner->loader,
    .name = name,
    .bytes = (const guint8 *) bytes,
    .length = length,
    .source = source,
    .is_hidden = (flags & DEFINE_HIDDEN) != 0,
    .is_strong = (flags & DEFINE_STRONG) != 0 || !petri_settings.get_boolean ("vm.class-unloading"),
    .is_privileged = (flags & DEFINE_VM_ANNOTATIONS) != 0,
    .nest_host = flags & DEFINE_NESTMATE ? petri_class_get_nest_host (thread, owner) : NULL,
  };
  if (petri_has_exception (thread))
    return NULL;

  PetriClass *klass = define (thread, definition, petri_jni_get_ref (thread, protection_domain),
                              petri_jni_get_ref (thread, class_data));
  jclass mirror = petri_jni_new_local_class (thread, klass);
  return klass != NULL
                 && (should_initialise ? petri_class_initialise (thread, klass, "Lookup")
                                       : petri_class_link (thread, klass))
             ? mirror
             : NULL;
}

PETRI_NATIVE (define_unsafely)
{
  gint32 length = arguments[4].i;

  if (!petri_require_object (thread, arguments[2].ref))
    return PETRI_VOID;
  if (arguments[3].i < 0 || length < 0
      || arguments[3].i > petri_array_get_length (arguments[2].ref) - length)
    return PETRI_THROW ("java/lang/ArrayIndexOutOfBoundsException", NULL);

  g_autofree char *name = petri_string_dup_internal_name (thread, arguments[1].ref);
  g_autofree guint8 *bytes =
      g_memdup2 ((char *) petri_array_get_elements (arguments[2].ref) + arguments[3].i, length);
  PetriDefinition definition = {
    .loader = petri_loader_from_object (thread, arguments[5].ref),
    .name = name,
    .bytes = bytes,
    .length = length,
  };
  PetriClass *klass = define (thread, definition, arguments[6].ref, PETRI_NULL);
  return PETRI_REF (klass != NULL ? petri_class_get_mirror (klass) : PETRI_NULL);
}

PETRI_NATIVES (unsafe, "jdk/internal/misc/Unsafe", { "defineClass0", define_unsafely });
