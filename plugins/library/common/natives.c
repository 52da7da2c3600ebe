/* Searches the lists that PETRI_NATIVES and PETRI_INJECT make. */
#include "common.h"

/* The linker names the two ends of each section. */
extern const PetriNativeList first_list[] __asm__("__start_petri_natives");
extern const PetriNativeList end_of_lists[] __asm__("__stop_petri_natives");
extern const PetriInjection first_injection[] __asm__("__start_petri_injections");
extern const PetriInjection end_of_injections[] __asm__("__stop_petri_injections");

gboolean
petri_require_object (PetriThread *thread, PetriRef object)
{
  return G_LIKELY (object != PETRI_NULL)
         || petri_throw (thread, "java/lang/NullPointerException", NULL);
}

PetriValue
petri_native_nothing (PetriThread *thread, PetriMethod *method, PetriValue *arguments)
{
  return PETRI_VOID;
}

static PetriNative
find_in_list (const PetriNativeList *list, const PetriMethod *method)
{
  for (const PetriNativeEntry *entry = list->entries; entry->name != NULL; entry++)
    if (g_str_equal (entry->name, method->name)
        && (entry->descriptor == NULL || g_str_equal (entry->descriptor, method->descriptor)))
      return entry->body;
  return NULL;
}

PetriNative
petri_natives_find (const PetriMethod *method)
{
  gboolean has_list = FALSE;

  /* Programs bring petri.Heap on their own class path. */
  if (method->owner->loader != petri_boot_loader
      && !g_str_equal (method->owner->name, "petri/Heap"))
    return NULL;
  for (const PetriNativeList *list = first_list; list < end_of_lists; list++)
    if (g_str_equal (list->class_name, method->owner->name))
      {
        PetriNative body = find_in_list (list, method);

        if (body != NULL)
          return body;
        has_list = TRUE;
      }
  return has_list && g_str_equal (method->name, "registerNatives") ? petri_native_nothing : NULL;
}

const PetriInjectedField *
petri_natives_get_injected_fields (const char *class_name)
{
  for (const PetriInjection *injection = first_injection; injection < end_of_injections;
       injection++)
    if (g_str_equal (injection->class_name, class_name))
      return injection->fields;
  return NULL;
}
