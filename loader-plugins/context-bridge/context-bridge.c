/* A parent that reaches down. Shared code, such as JDBC's DriverManager, often needs a class that
 * only an application below it has; the thread's context loader is the way there.
 *
 * The VM remembers what a loader has answered, so a class found this way stays when the context
 * loader changes. */
#include <petri/loader-policy.h>

static void
plan_search (gpointer state, const PetriLookup *lookup, PetriLookupPlan *plan)
{
  plan->add (plan, PETRI_ASK_PARENT, NULL);
  plan->add (plan, PETRI_ASK_SELF, NULL);
  plan->add (plan, PETRI_ASK_CONTEXT, NULL);
}

const PetriPlugin *
petri_plugin_describe (void)
{
  static const PetriLoaderPolicy policy = { .plan = plan_search };
  static const PetriPlugin plugin = {
    .interface_version = PETRI_INTERFACE_VERSION,
    .kind = PETRI_PLUGIN_LOADER,
    .name = "context-bridge",
    .summary = "Asks the parent, itself, and then the thread's context loader",
    .interface = &policy,
  };
  return &plugin;
}
