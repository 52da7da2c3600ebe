/* Parent delegation, as java.lang.ClassLoader does it. A loader defines only what no ancestor has,
 * so a name means one class all the way down a branch of the hierarchy. */
#include <petri/loader-policy.h>

static void
plan_search (gpointer state, const PetriLookup *lookup, PetriLookupPlan *plan)
{
  plan->add (plan, PETRI_ASK_PARENT, NULL);
  plan->add (plan, PETRI_ASK_SELF, NULL);
}

const PetriPlugin *
petri_plugin_describe (void)
{
  static const PetriLoaderPolicy policy = { .plan = plan_search };
  static const PetriPlugin plugin = {
    .interface_version = PETRI_INTERFACE_VERSION,
    .kind = PETRI_PLUGIN_LOADER,
    .name = "parent-first",
    .summary = "Asks the parent, and searches its own path only if that fails",
    .interface = &policy,
  };
  return &plugin;
}
