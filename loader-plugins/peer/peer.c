/* Loaders side by side, wired by package as OSGi bundles are. Two may import from each other.
 *
 * An imported class always comes from the first loader that exports it, so all importers agree on
 * it. What is not imported is private: the loader's own, or else its parent's. */
#include <petri/loader-policy.h>

typedef struct
{
  const char *name;
  char **exports;
} Exporter;

typedef struct
{
  const char *name;
  char **imports;
  GArray *exporters; /* every configured loader, in order */
} Bundle;

static const PetriSetting declarations[] = {
  { "loader.*.imports", PETRI_SETTING_WORDS, NULL,
    "The packages and services that a peer loader takes from the loaders that export them" },
  { "loader.*.exports", PETRI_SETTING_WORDS, NULL,
    "The packages and services that peer loaders may import from this one" },
  { NULL },
};

static gboolean
create (const PetriSettingsReader *settings, const char *loader, gpointer *state, GError **error)
{
  Bundle *self = *state = g_new (Bundle, 1);

  self->name = loader;
  self->imports = petri_policy_dup_patterns (settings, loader, "imports");
  self->exporters = g_array_new (FALSE, FALSE, sizeof (Exporter));
  for (const char *const *name = settings->get_section_names ("loader"); *name != NULL; name++)
    {
      Exporter exporter = { *name, petri_policy_dup_patterns (settings, *name, "exports") };
      g_array_append_val (self->exporters, exporter);
    }
  return TRUE;
}

/* Returns whether the plan is complete. A service has providers wherever it is exported. */
static gboolean
plan_import (const Bundle *self, const PetriLookup *lookup, PetriLookupPlan *plan)
{
  for (guint i = 0; i < self->exporters->len; i++)
    {
      const Exporter *exporter = &g_array_index (self->exporters, Exporter, i);
      if (!petri_lookup_matches (lookup, exporter->exports))
        continue;

      if (g_str_equal (exporter->name, self->name))
        plan->add (plan, PETRI_ASK_SELF, NULL);
      else
        plan->add (plan, PETRI_ASK_PEER, exporter->name);
      if (lookup->service == NULL)
        return TRUE;
    }
  return FALSE;
}

static void
plan_search (gpointer state, const PetriLookup *lookup, PetriLookupPlan *plan)
{
  const Bundle *self = state;

  if (petri_lookup_matches (lookup, self->imports) && plan_import (self, lookup, plan))
    return;
  plan->add (plan, PETRI_ASK_SELF, NULL);
  plan->add (plan, PETRI_ASK_PARENT, NULL);
}

const PetriPlugin *
petri_plugin_describe (void)
{
  static const PetriLoaderPolicy policy = { .create = create, .plan = plan_search };
  static const PetriPlugin plugin = {
    .interface_version = PETRI_INTERFACE_VERSION,
    .kind = PETRI_PLUGIN_LOADER,
    .name = "peer",
    .summary = "Imports and exports by package between loaders side by side, as OSGi does",
    .settings = declarations,
    .interface = &policy,
  };
  return &plugin;
}
