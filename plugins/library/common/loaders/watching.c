/* Turns the calls of class loaders' methods into delegation events. Nothing here runs Java code, so
 * what it learns, it reads from fields. */
#include "watching.h"

#include "common.h"
#include "policies.h"

#include <petri/class-events.h>
#include <petri/method-marks.h>
#include <petri/registry.h>

#define CLASS_LOADER "java/lang/ClassLoader"
#define BUILT_IN_LOADER "jdk/internal/loader/BuiltinClassLoader"
#define CLASS_PATH "jdk/internal/loader/URLClassPath"
#define SERVICE_LOADER "java/util/ServiceLoader"
#define STRING "Ljava/lang/String;"

/* Fills in the loader of a search that begins, and returns its name; NULL if there is no search. */
typedef char *(*Describer) (PetriThread *thread, PetriMethod *method, const PetriValue *arguments,
                            PetriLoader **loader);

typedef struct
{
  const char *class_name; /* the method may be a subclass's */
  const char *name;
  const char *descriptor_start;
  PetriSearch search;
  Describer describe;
} Watch;

/* For each watched call that this thread is in, whether it was published. */
static __thread GSList *open_calls;

static PetriRef
get_field (PetriThread *thread, PetriRef object, const char *name)
{
  PetriField *field = object != PETRI_NULL
                          ? petri_class_find_field (petri_ref_get_class (object), name, NULL)
                          : NULL;

  return field != NULL ? petri_heap_load (thread, object, field->offset) : PETRI_NULL;
}

/* The JDK has an object that stands for the boot loader in its own delegation. */
static PetriLoader *
get_loader (PetriThread *thread, PetriRef object)
{
  static PetriKnownClass boot_stand_in = { "jdk/internal/loader/ClassLoaders$BootClassLoader" };

  return petri_is_instance (object, &boot_stand_in) ? petri_boot_loader
                                                    : petri_loader_from_object (thread, object);
}

/* A local file's path, or else the URL. */
static char *
dup_location (PetriThread *thread, PetriRef url)
{
  g_autofree char *protocol = petri_string_dup_text (thread, get_field (thread, url, "protocol"));
  g_autofree char *file = petri_string_dup_text (thread, get_field (thread, url, "file"));

  if (file == NULL)
    return NULL;
  if (g_str_has_suffix (file, "!/"))
    file[strlen (file) - 2] = '\0';

  const char *path = g_str_equal (protocol, "file")     ? file
                     : g_str_has_prefix (file, "file:") ? file + strlen ("file:")
                                                        : NULL;
  char *plain = path != NULL ? g_uri_unescape_string (path, NULL) : NULL;
  return plain != NULL ? plain : g_strdup_printf ("%s:%s", protocol, file);
}

/* The name is the last of the method's parameters that is a reference. */
static PetriRef
get_name_argument (const PetriMethod *method, const PetriValue *arguments)
{
  const PetriValue *argument = arguments + (method->access & PETRI_ACC_STATIC ? 0 : 1);

  return argument[method->parameter_types[1] == PETRI_TYPE_REFERENCE].ref;
}

static char *
describe_class (PetriThread *thread, PetriMethod *method, const PetriValue *arguments,
                PetriLoader **loader)
{
  *loader = get_loader (thread, method->access & PETRI_ACC_STATIC ? PETRI_NULL : arguments[0].ref);
  return petri_string_dup_internal_name (thread, get_name_argument (method, arguments));
}

static char *
describe_resource (PetriThread *thread, PetriMethod *method, const PetriValue *arguments,
                   PetriLoader **loader)
{
  *loader = get_loader (thread, method->access & PETRI_ACC_STATIC ? PETRI_NULL : arguments[0].ref);
  return petri_string_dup_text (thread, get_name_argument (method, arguments));
}

static char *
describe_place (PetriThread *thread, PetriMethod *method, const PetriValue *arguments,
                PetriLoader **loader)
{
  g_autofree char *place = dup_location (thread, get_field (thread, arguments[0].ref, "base"));

  /* The VM's own jar is no part of the program's story. */
  return place == NULL || g_str_has_suffix (place, PETRI_POLICIES_JAR) ? NULL
                                                                       : g_steal_pointer (&place);
}

typedef struct
{
  PetriThread *thread;
  PetriRef class_path;
  PetriLoader *owner;
} OwnerSearch;

static void
check_owner (PetriLoader *loader, gpointer data)
{
  OwnerSearch *search = data;
  PetriRef object = petri_loader_get_object (loader);

  if (object != PETRI_NULL
      && (petri_class_extends_boot_class (petri_ref_get_class (object), BUILT_IN_LOADER)
          || petri_class_extends_boot_class (petri_ref_get_class (object),
                                             "java/net/URLClassLoader")))
    {
      PetriClass *klass = petri_ref_get_class (object);
      while (klass->loader != petri_boot_loader)
        klass = klass->super;
      if (petri_heap_load (search->thread, object, petri_require_field (klass, "ucp")->offset)
          == search->class_path)
        search->owner = get_loader (search->thread, object);
    }
}

/* findResources () only makes an enumeration. The search happens as that is read. */
static char *
describe_next_resource (PetriThread *thread, PetriMethod *method, const PetriValue *arguments,
                        PetriLoader **loader)
{
  PetriRef enumeration = arguments[0].ref;
  OwnerSearch search = { thread, get_field (thread, enumeration, "this$0"), petri_boot_loader };

  if (get_field (thread, enumeration, "url") != PETRI_NULL)
    return NULL;
  petri_loaders_foreach (check_owner, &search);
  *loader = search.owner;
  return petri_string_dup_text (thread, get_field (thread, enumeration, "val$name"));
}

static char *
describe_service (PetriThread *thread, PetriMethod *method, const PetriValue *arguments,
                  PetriLoader **loader)
{
  PetriRef services = get_field (thread, arguments[0].ref, "this$0");

  if (get_field (thread, arguments[0].ref, "nextProvider") != PETRI_NULL)
    return NULL;
  *loader = get_loader (thread, get_field (thread, services, "loader"));
  return g_strdup (petri_class_from_mirror (get_field (thread, services, "service"))->name);
}

static char *
describe_drivers (PetriThread *thread, PetriMethod *method, const PetriValue *arguments,
                  PetriLoader **loader)
{
  *loader = method->owner->loader;
  return g_strdup ("java/sql/Driver");
}

/* Class.cast () fails in Java, where no engine sees it. This is no search, but an event of its own.
 */
static char *
report_failed_cast (PetriThread *thread, PetriMethod *method, const PetriValue *arguments,
                    PetriLoader **loader)
{
  PetriClass *wanted = petri_class_from_mirror (arguments[0].ref);
  PetriClass *found = petri_ref_get_class (arguments[1].ref);

  if (found->name == wanted->name)
    petri_publish_class_event ((PetriClassEvent){ PETRI_CLASS_STEP_CAST_FAILED, found, wanted });
  return NULL;
}

static const Watch watches[] = {
  { "java/lang/Class", "cannotCastMsg", "(", .describe = report_failed_cast },

  { CLASS_LOADER, "loadClass", "(" STRING ")", PETRI_SEARCH_CLASS, describe_class },
  { CLASS_LOADER, "loadClass", "(" STRING "Z)", PETRI_SEARCH_CLASS, describe_class },
  { CLASS_LOADER, "findBootstrapClassOrNull", "(" STRING ")", PETRI_SEARCH_CLASS, describe_class },
  { CLASS_LOADER, "findLoadedClass", "(" STRING ")", PETRI_SEARCH_LOADED_CLASSES, describe_class },
  { CLASS_LOADER, "findClass", "(" STRING ")", PETRI_SEARCH_OWN_CLASSES, describe_class },
  { CLASS_LOADER, "findClass", "(" STRING STRING ")", PETRI_SEARCH_OWN_CLASSES, describe_class },
  { BUILT_IN_LOADER, "loadClassOrNull", "(" STRING "Z)", PETRI_SEARCH_CLASS, describe_class },
  { BUILT_IN_LOADER, "findClassOnClassPathOrNull", "(", PETRI_SEARCH_OWN_CLASSES, describe_class },
  { BUILT_IN_LOADER, "findClassInModuleOrNull", "(", PETRI_SEARCH_OWN_CLASSES, describe_class },

  { CLASS_LOADER, "getResource", "(" STRING ")", PETRI_SEARCH_RESOURCE, describe_resource },
  { CLASS_LOADER, "getResources", "(" STRING ")", PETRI_SEARCH_RESOURCE, describe_resource },
  { CLASS_LOADER, "getResourceAsStream", "(" STRING ")", PETRI_SEARCH_RESOURCE, describe_resource },
  { CLASS_LOADER, "findResource", "(" STRING ")", PETRI_SEARCH_OWN_RESOURCES, describe_resource },
  { CLASS_LOADER, "findResources", "(" STRING ")", PETRI_SEARCH_OWN_RESOURCES, describe_resource },
  { CLASS_PATH "$1", "next", "()Z", PETRI_SEARCH_OWN_RESOURCES, describe_next_resource },

  { CLASS_PATH "$Loader", "getResource", "(" STRING "Z)", PETRI_SEARCH_PLACE, describe_place },
  { CLASS_PATH "$Loader", "getResource", "(" STRING ")", PETRI_SEARCH_PLACE, describe_place },

  { SERVICE_LOADER "$LazyClassPathLookupIterator", "hasNextService", "()Z", PETRI_SEARCH_SERVICE,
    describe_service },
  { SERVICE_LOADER "$ModuleServicesLookupIterator", "hasNext", "()Z", PETRI_SEARCH_SERVICE,
    describe_service },
  { "java/sql/DriverManager", "ensureDriversInitialized", "()V", PETRI_SEARCH_DRIVERS,
    describe_drivers },
};

static gboolean
belongs_to (const PetriMethod *method, const char *class_name)
{
  if (method->access & PETRI_ACC_STATIC)
    return method->owner->loader->is_privileged && g_str_equal (method->owner->name, class_name);
  return petri_class_extends_boot_class (method->owner, class_name);
}

static const Watch *
find_watch (const PetriMethod *method)
{
  for (const Watch *watch = watches; watch < watches + G_N_ELEMENTS (watches); watch++)
    if (g_str_equal (method->name, watch->name)
        && g_str_has_prefix (method->descriptor, watch->descriptor_start)
        && belongs_to (method, watch->class_name))
      return watch;
  return NULL;
}

/* @marked, a GPtrArray, may be NULL. */
static void
mark_methods (PetriClass *klass, gpointer marked)
{
  for (guint i = 0; i < klass->method_count; i++)
    if (!(klass->methods[i].access & (PETRI_ACC_NATIVE | PETRI_ACC_ABSTRACT))
        && find_watch (&klass->methods[i]) != NULL)
      {
        klass->methods[i].marks |= PETRI_MARK_WATCHED;
        if (marked != NULL)
          g_ptr_array_add (marked, &klass->methods[i]);
      }
}

static void
mark_new_class (const PetriEvent *event, gpointer data)
{
  if (event->class_event->step == PETRI_CLASS_STEP_LOAD)
    mark_methods (event->class_event->klass, NULL);
}

void
petri_watching_enter (PetriThread *thread, PetriMethod *method, const PetriValue *arguments)
{
  static PetriKnownField context_loader = { "java/lang/Thread", "contextClassLoader" };
  const Watch *watch = find_watch (method);
  PetriDelegationEvent event = { watch->search };
  g_autofree char *name = watch->describe (thread, method, arguments, &event.loader);

  open_calls = g_slist_prepend (open_calls, name != NULL ? (gpointer) watch : NULL);
  if (name == NULL)
    return;
  event.name = name;
  event.context_loader =
      get_loader (thread, petri_get_ref (thread, thread->object, &context_loader));
  petri_publish_delegation (event);
}

void
petri_watching_leave (PetriThread *thread, PetriMethod *method, PetriValue result)
{
  static PetriKnownClass url = { "java/net/URL" };

  /* The call may have begun before the watching did; and then so have all those around it. */
  if (open_calls == NULL)
    return;

  const Watch *watch = open_calls->data;
  open_calls = g_slist_delete_link (open_calls, open_calls);
  if (watch == NULL)
    return;

  PetriDelegationEvent event = { watch->search, .is_end = TRUE };
  g_autofree char *location = NULL;
  event.is_found =
      !petri_has_exception (thread) && method->return_type != PETRI_TYPE_VOID && result.i != 0;
  if (event.is_found && method->return_type == PETRI_TYPE_REFERENCE)
    {
      if (petri_ref_get_class (result.ref) == petri_base_classes.class)
        event.klass = petri_class_from_mirror (result.ref);
      else if (petri_is_instance (result.ref, &url))
        event.location = location = dup_location (thread, result.ref);
      event.is_deferred = g_str_has_suffix (method->descriptor, "Ljava/util/Enumeration;");
      event.is_found = !event.is_deferred;
    }
  petri_publish_delegation (event);
}

/* Returns whether this call began the watching. */
static gboolean
watch_new_classes (void)
{
  static gboolean is_watching;

  if (is_watching || !petri_events_are_wanted (PETRI_EVENT_DELEGATION))
    return FALSE;
  petri_events_subscribe (PETRI_EVENT_BIT (PETRI_EVENT_CLASS), mark_new_class, NULL);
  return is_watching = TRUE;
}

void
petri_watching_start (void)
{
  watch_new_classes ();
}

void
petri_watching_start_late (void)
{
  const PetriMethodMarks *engine = petri_registry_find_published (PETRI_METHOD_MARKS, 1);
  g_autoptr (GPtrArray) marked = g_ptr_array_new ();

  if (!watch_new_classes ())
    return;
  petri_classes_foreach (mark_methods, marked);
  engine->now_watched ((PetriMethod *const *) marked->pdata, marked->len);
}
