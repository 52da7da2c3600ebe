/* Builds the PolicyLoaders, and takes their questions to the policy plugins. */
#include "policies.h"

#include "common.h"
#include "configured.h"
#include "deterministic/deterministic.h"
#include "options/options.h"

#include <petri/registry.h>

#define POLICY_LOADER "petri/loaders/PolicyLoader"
#define ONE_STRING "(Ljava/lang/String;)V"
#define TWO_STRINGS "(Ljava/lang/String;Ljava/lang/String;)V"
#define SERVICES_FOLDER "META-INF/services/"

/* As PolicyLoader numbers them. */
static const gint32 step_codes[] = {
  [PETRI_ASK_SELF] = -1,
  [PETRI_ASK_PARENT] = -2,
  [PETRI_ASK_CONTEXT] = -3,
};

typedef struct
{
  PetriLookupPlan plan;
  GArray *steps;
  char *fault;
} Plan;

static GArray *loaders;
static PetriKnownField system_loader = { "java/lang/ClassLoader", "scl" };

static gboolean
is_wanted (void)
{
  return loaders->len > 0 || petri_settings.is_set ("program.context-loader");
}

gboolean
petri_policies_start (GError **error)
{
  loaders = petri_configured_loaders_read (error);
  if (loaders != NULL && is_wanted ())
    {
      g_autofree char *jar =
          g_build_filename (petri_registry_get_installation (), PETRI_POLICIES_JAR, NULL);
      petri_options_append_boot_path (jar);
    }
  return loaders != NULL;
}

/* @second is NULL for a method that takes one. */
static gboolean
call_with_texts (PetriThread *thread, PetriKnownMethod *method, const char *first,
                 const char *second)
{
  g_auto (PetriScope) scope = petri_scope_open (thread);
  PetriRef *first_string = petri_handle_new (thread, petri_string_new (thread, first));
  PetriRef second_string = petri_string_new (thread, second);

  if (!petri_has_exception (thread))
    petri_call_known (thread, method,
                      PETRI_ARGUMENTS (PETRI_REF (*first_string), PETRI_REF (second_string)));
  return !petri_has_exception (thread);
}

/* The JDK's application loader gives up the class path and its name to a configured one. It stays,
 * because it also has the JDK's tool modules. */
static gboolean
retire_built_in_loader (PetriThread *thread)
{
  static PetriKnownField name_field = { "java/lang/ClassLoader", "name" };
  static PetriKnownField class_path = { "jdk/internal/loader/BuiltinClassLoader", "ucp" };
  PetriRef name = petri_string_new (thread, "jdk-tools");
  if (name == PETRI_NULL)
    return FALSE;

  PetriRef object = petri_get_ref (thread, petri_known_statics (&system_loader), &system_loader);
  PetriLoader *loader = petri_loader_from_object (thread, object);
  petri_set_ref (thread, object, &class_path, PETRI_NULL);
  petri_set_ref (thread, object, &name_field, name);
  g_free ((char *) loader->name);
  loader->name = g_strdup ("'jdk-tools'");
  return TRUE;
}

static gboolean
add_paths (PetriThread *thread, const char *const *paths)
{
  static PetriKnownMethod add_path = { POLICY_LOADER, "addPath", ONE_STRING };

  for (; *paths != NULL; paths++)
    {
      g_autofree char *path = petri_names_dup_fixed (*paths);

      if (!call_with_texts (thread, &add_path, path, NULL))
        return FALSE;
    }
  return TRUE;
}

static gboolean
add_loader (PetriThread *thread, const PetriConfiguredLoader *loader)
{
  static PetriKnownMethod add = { POLICY_LOADER, "addLoader", TWO_STRINGS };

  if (!call_with_texts (thread, &add, loader->name, loader->parent)
      || !add_paths (thread, loader->path))
    return FALSE;
  if (!g_str_equal (loader->name, "app"))
    return TRUE;

  const char *class_path = petri_options_get_property ("java.class.path");
  g_auto (GStrv) paths = g_strsplit (class_path != NULL ? class_path : "", ":", -1);
  return add_paths (thread, (const char *const *) paths) && retire_built_in_loader (thread);
}

gboolean
petri_policies_install (PetriThread *thread)
{
  static PetriKnownMethod install = { POLICY_LOADER, "install", ONE_STRING };
  const char *main_loader = petri_settings.get_text ("program.loader");
  const char *context_loader = petri_settings.get_text ("program.context-loader");

  for (guint i = 0; i < loaders->len; i++)
    if (!add_loader (thread, &g_array_index (loaders, PetriConfiguredLoader, i)))
      return FALSE;
  return !is_wanted () || call_with_texts (thread, &install, context_loader ?: main_loader, NULL);
}

gboolean
petri_policies_prepare_launch (PetriThread *thread)
{
  static PetriKnownMethod prepare = { POLICY_LOADER, "prepareLaunch", ONE_STRING };

  return !is_wanted ()
         || call_with_texts (thread, &prepare, petri_settings.get_text ("program.loader"), NULL);
}

static void
add_step (PetriLookupPlan *plan, PetriAsk ask, const char *peer)
{
  Plan *self = (Plan *) plan;
  gint32 code = -1;

  if (ask != PETRI_ASK_PEER && ask < G_N_ELEMENTS (step_codes))
    code = step_codes[ask];
  else if (peer == NULL || (code = petri_configured_loaders_find (loaders, peer)) < 0)
    {
      g_free (self->fault);
      self->fault = g_strdup (peer != NULL ? peer : "nobody");
    }
  g_array_append_val (self->steps, code);
}

/* A service's file belongs to the service's package. */
static char *
dup_package (const PetriLookup *lookup)
{
  gboolean is_path = lookup->is_resource && lookup->service == NULL;
  const char *name = lookup->service != NULL ? lookup->service : lookup->name;
  const char *end = strrchr (name, is_path ? '/' : '.');

  return g_strdelimit (g_strndup (name, end != NULL ? end - name : 0), "/", '.');
}

PETRI_NATIVE (make_plan)
{
  const PetriConfiguredLoader *loader =
      &g_array_index (loaders, PetriConfiguredLoader, arguments[0].i);
  g_autofree char *name = petri_string_dup_text (thread, arguments[1].ref);
  PetriLookup lookup = { arguments[2].i, name };

  if (lookup.is_resource && g_str_has_prefix (name, SERVICES_FOLDER))
    lookup.service = name + strlen (SERVICES_FOLDER);
  g_autofree char *package = dup_package (&lookup);
  lookup.package = package;

  g_autoptr (GArray) steps = g_array_new (FALSE, FALSE, sizeof (gint32));
  Plan plan = { { add_step }, steps };
  loader->policy->plan (loader->state, &lookup, &plan.plan);

  g_autofree char *fault = plan.fault;
  if (fault != NULL)
    return PETRI_THROW ("java/lang/InternalError",
                        "the policy of the loader %s asks %s, which is no configured loader",
                        loader->name, fault);

  PetriRef array = petri_new_primitive_array (thread, PETRI_TYPE_INT, (gint32) steps->len);
  if (array != PETRI_NULL && steps->len > 0)
    memcpy (petri_array_get_elements (array), steps->data, steps->len * sizeof (gint32));
  return PETRI_REF (array);
}

PETRI_NATIVE (find_boot_resources)
{
  static PetriKnownMethod find = { "jdk/internal/loader/BootLoader", "findResources",
                                   "(Ljava/lang/String;)Ljava/util/Enumeration;" };
  return petri_call_known (thread, &find, arguments);
}

PETRI_NATIVE (set_system_loader)
{
  petri_set_ref (thread, petri_known_statics (&system_loader), &system_loader, arguments[0].ref);
  return PETRI_VOID;
}

PETRI_NATIVES (policy_loader, POLICY_LOADER, { "plan", make_plan },
               { "findBootResources", find_boot_resources },
               { "setSystemLoader", set_system_loader });
