/* A libFuzzer target: any bytes, through the format checks, the parser and the type checker. It
 * stands in for the rest of the VM, in which every class but the one at hand is an empty one. */
#include "../../core/classes/classes-private.h"
#include "../../plugins/verifier/types/checker.h"

static PetriClass stranger;
static gboolean verifies;

int LLVMFuzzerTestOneInput (const guint8 *data, gsize size);

gboolean
petri_throw (PetriThread *thread, const char *class_name, const char *format, ...)
{
  return FALSE;
}

const PetriVerifier *
petri_get_verifier (const PetriLoader *loader)
{
  return verifies ? petri_plugin_describe ()->interface : NULL;
}

const PetriInjectedField *
petri_mirrors_get_injected_fields (const char *class_name)
{
  return NULL;
}

/* Half of the names are interfaces, so that assignments both pass and fail. */
PetriClass *
petri_loader_require_for (PetriThread *thread, PetriLoader *self, const char *name,
                          const char *reason)
{
  stranger.access = strlen (name) % 4 != 0 ? PETRI_ACC_INTERFACE : 0;
  return &stranger;
}

static gboolean
accept_version (PetriThread *thread, const char *name, guint major, guint minor)
{
  return TRUE;
}

static void
count_nothing (PetriClass *klass, gssize bytes)
{
}

static void
check (const guint8 *data, gsize size)
{
  static PetriLoader loader;
  static PetriClassRecord object = { .klass = { .name = "java/lang/Object" } };
  static const PetriClassId no_ids[1];
  PetriClassRecord *record = g_new0 (PetriClassRecord, 1);
  PetriClass *klass = &record->klass;

  object.klass.secondary_supers = no_ids;
  *klass = (PetriClass){ .loader = &loader,
                         .super = &object.klass,
                         .secondary_supers = no_ids,
                         .flags = PETRI_CLASS_PRIVILEGED };
  record->file = (PetriBytes){ data, (guint32) size };
  if (petri_class_parse (NULL, klass, NULL) && verifies)
    g_free (petri_check_types (NULL, klass, NULL).fault);
  petri_pool_release_symbols (klass);
  petri_class_free_memory (klass);
}

int
LLVMFuzzerTestOneInput (const guint8 *data, gsize size)
{
  static const PetriEngine engine;
  static const PetriLoadingHooks hooks = { .check_version = accept_version };
  static const PetriMetadataHooks metadata = { .count = count_nothing };
  static const PetriLibrary library = { .loading = &hooks, .metadata = &metadata };

  if (petri_vm.engine == NULL)
    {
      petri_vm = (PetriVm){ &engine, &library };
      petri_symbols_start ();
    }

  /* The parser must be safe on its own too, as it is for trusted classes. */
  for (verifies = FALSE; verifies <= TRUE; verifies++)
    check (data, size);
  return 0;
}
