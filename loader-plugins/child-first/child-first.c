/* A web container's order: an application's own copy of a library wins over the container's.
 *
 * The types through which the two talk must still be the same on both sides, so some packages go to
 * the parent first. */
#include <petri/loader-policy.h>

static const PetriSetting declarations[] = {
  { "loader.*.parent-packages", PETRI_SETTING_WORDS,
    "javax.* jakarta.* jdk.* sun.* org.w3c.dom.* org.xml.sax.*",
    "The packages for which a child-first loader still asks its parent first" },
  { NULL },
};

static gboolean
create (const PetriSettingsReader *settings, const char *loader, gpointer *state, GError **error)
{
  *state = petri_policy_dup_patterns (settings, loader, "parent-packages");
  return TRUE;
}

static void
plan_search (gpointer parent_packages, const PetriLookup *lookup, PetriLookupPlan *plan)
{
  gboolean is_shared = lookup->service == NULL && petri_lookup_matches (lookup, parent_packages);

  plan->add (plan, is_shared ? PETRI_ASK_PARENT : PETRI_ASK_SELF, NULL);
  plan->add (plan, is_shared ? PETRI_ASK_SELF : PETRI_ASK_PARENT, NULL);
}

const PetriPlugin *
petri_plugin_describe (void)
{
  static const PetriLoaderPolicy policy = { .create = create, .plan = plan_search };
  static const PetriPlugin plugin = {
    .interface_version = PETRI_INTERFACE_VERSION,
    .kind = PETRI_PLUGIN_LOADER,
    .name = "child-first",
    .summary = "Searches its own path before asking the parent, as a web container does",
    .settings = declarations,
    .interface = &policy,
  };
  return &plugin;
}
