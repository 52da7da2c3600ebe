/* The verifier plugin: format checks (JVMS 4.8) and bytecode verification (JVMS 4.10). */
#include "format/format.h"
#include "types/checker.h"

#include <petri/exceptions.h>
#include <petri/inferring-verifier.h>
#include <petri/registry.h>
#include <petri/verifier.h>

static gboolean
check_format (PetriThread *thread, PetriBytes file, const char *name)
{
  gboolean is_module;
  g_autofree char *fault = petri_format_check (file, name, &is_module);

  if (is_module)
    return petri_throw (thread, "java/lang/NoClassDefFoundError",
                        "%s is not a class because access_flag ACC_MODULE is set", name);
  return fault == NULL || petri_throw (thread, "java/lang/ClassFormatError", "%s", fault);
}

static gboolean
verify_by_inference (PetriThread *thread, PetriClass *klass)
{
  const PetriInferringVerifier *verifier =
      petri_registry_find_published (PETRI_INFERRING_VERIFIER, PETRI_INFERRING_VERIFIER_VERSION);

  return verifier->verify (thread, klass);
}

static gboolean
verify (PetriThread *thread, PetriClass *klass)
{
  if (klass->major_version < PETRI_JAVA_6)
    return verify_by_inference (thread, klass);

  PetriVerdict verdict =
      petri_check_types (thread, klass, petri_settings.get_list ("verifier.trace"));
  g_autofree char *fault = verdict.fault;
  if (fault == NULL)
    return !petri_has_exception (thread);

  /* Java 6 had stack maps, but did not yet insist on them. */
  if (klass->major_version == PETRI_JAVA_6)
    return verify_by_inference (thread, klass);
  return petri_throw (thread,
                      verdict.is_malformed ? "java/lang/ClassFormatError" : "java/lang/VerifyError",
                      "%s", fault);
}

const PetriPlugin *
petri_plugin_describe (void)
{
  static const PetriSetting settings[] = {
    { "verifier.trace", PETRI_SETTING_WORDS, NULL,
      "Methods, such as Demo::area, whose operand stack is printed after each instruction" },
    { NULL },
  };
  static const PetriVerifier verifier = { check_format, verify };
  static const PetriPlugin plugin = {
    .interface_version = PETRI_INTERFACE_VERSION,
    .kind = PETRI_PLUGIN_VERIFIER,
    .name = "verifier",
    .summary = "Checks the format and the bytecode of untrusted classes",
    .settings = settings,
    .interface = &verifier,
  };
  return &plugin;
}
