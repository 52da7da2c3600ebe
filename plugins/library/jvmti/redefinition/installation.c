/* Puts new versions of classes in force. A method stays where it is, so all that points to it, from
 * vtables to jmethodIDs, leads to the new body. Only frames must keep the old one. */
#include "redefinition.h"
#include <petri/method-marks.h>
#include <petri/registry.h>

/* Gives @method the body of @parsed, and @obsolete the one that it had. */
static void
swap_bodies (PetriMethod *method, const PetriMethod *parsed, PetriMethod *obsolete,
             gboolean is_equivalent)
{
  *obsolete = *method;
  obsolete->entry = petri_vm.engine->initial_entry;
  memset (obsolete->engine_words, 0, sizeof obsolete->engine_words);
  obsolete->marks |= PETRI_MARK_OBSOLETE;

  method->access = parsed->access;
  method->attributes_offset = parsed->attributes_offset;
  method->code = parsed->code;
  if (!is_equivalent)
    {
      method->marks |= PETRI_MARK_REDEFINED;
      method->native = NULL;
    }
}

/* The methods are compared first, while each can still find its own constant pool. */
static void
install (PetriClass *klass, PetriClass *version, GHashTable *replaced)
{
  g_autofree PetriMethod *parsed = g_new (PetriMethod, klass->method_count);

  for (guint i = 0; i < klass->method_count; i++)
    {
      PetriMethod *method = &klass->methods[i];
      PetriMethod *successor =
          petri_class_get_declared_method (version, method->name, method->descriptor);

      g_hash_table_insert (replaced, method,
                           petri_methods_are_equivalent (method, successor) ? NULL
                                                                            : &version->methods[i]);
      parsed[i] = *successor;
    }
  for (guint i = 0; i < klass->method_count; i++)
    swap_bodies (&klass->methods[i], &parsed[i], &version->methods[i],
                 g_hash_table_lookup (replaced, &klass->methods[i]) == NULL);
  version->epoch = petri_redefinition_epoch;
  version->version = klass->version;
  klass->version = version;
}

/* The library caches a class's members and annotations, inherited ones too, under this count. */
static void
drop_reflection_cache (PetriClass *klass, gpointer unused)
{
  static PetriKnownField count = { "java/lang/Class", "classRedefinedCount" };

  for (const PetriClass *each = klass; each != NULL && !petri_class_is_array (klass);
       each = each->super)
    if (petri_class_get_version (each)->epoch == petri_redefinition_epoch)
      {
        PETRI_FIELD (gint32, petri_class_get_mirror (klass), &count)++;
        return;
      }
}

static void
tell_engine (GHashTable *replaced)
{
  const PetriMethodMarks *engine = petri_registry_find_published (PETRI_METHOD_MARKS, 1);

  engine->redefined (replaced);
  g_hash_table_remove_all (replaced);
}

void
petri_versions_install (PetriThread *thread, const GPtrArray *versions)
{
  g_autoptr (GHashTable) replaced = g_hash_table_new (NULL, NULL);

  petri_world_stop (thread);
  petri_redefinition_epoch++;
  for (guint i = 0; i < versions->len; i++)
    {
      PetriClass *klass = petri_version_get_class (versions->pdata[i]);

      if (petri_class_get_version (klass)->epoch == petri_redefinition_epoch)
        tell_engine (replaced); /* the class is named twice */
      PETRI_JVMTI_TELL_AREAS (class_redefining, thread, klass);
      install (klass, versions->pdata[i], replaced);
    }
  tell_engine (replaced);
  petri_classes_foreach (drop_reflection_cache, NULL);
  petri_world_resume ();
}
