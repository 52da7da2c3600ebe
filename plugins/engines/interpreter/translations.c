/* The translations that a method has, and their lifetime. Threads that race to make one each do the
 * work, and all but one throw theirs away. */
#include "debugging/probes.h"

/* Returns the translation that @place then holds. */
static PetriTranslation *
publish (PetriTranslation **place, PetriTranslation *expected, PetriTranslation *translation)
{
  if (__atomic_compare_exchange_n (place, &expected, translation, FALSE, __ATOMIC_ACQ_REL,
                                   __ATOMIC_ACQUIRE))
    return translation;
  g_free (translation);
  return expected;
}

static PetriTranslation **
get_place (PetriMethod *method)
{
  return (PetriTranslation **) &method->engine_words[PETRI_METHOD_WORD_TRANSLATION];
}

PetriTranslation *
petri_method_get_translation (PetriThread *thread, PetriMethod *method)
{
  PetriTranslation *translation = petri_method_peek_translation (method);

  if (translation != NULL)
    return translation;
  if (method->access & PETRI_ACC_ABSTRACT)
    {
      petri_throw_selection_error (thread, method->owner, method);
      return NULL;
    }

  translation = petri_translation_new (method, PETRI_TRANSLATION_QUICK);
  if (translation == NULL)
    {
      petri_throw (thread, "java/lang/StackOverflowError",
                   "the frame of %s.%s would have more than %u slots", method->owner->name,
                   method->name, G_MAXUINT16);
      return NULL;
    }
  return publish (get_place (method), NULL, translation);
}

PetriTranslation *
petri_method_get_profiling_translation (PetriMethod *method)
{
  PetriTranslation *present = petri_method_peek_translation (method);

  while (present == NULL || present->profile == NULL)
    {
      PetriTranslation *profiling = petri_translation_new (method, PETRI_TRANSLATION_PROFILING);

      profiling->quick = present;
      present = publish (get_place (method), present, profiling);
    }
  return present;
}

PetriTranslation *
petri_method_get_stepwise_translation (PetriMethod *method)
{
  if (petri_is_debuggable)
    return petri_method_get_profiling_translation (method);

  PetriTranslation **place = &petri_method_get_profiling_translation (method)->stepwise;
  PetriTranslation *stepwise = __atomic_load_n (place, __ATOMIC_ACQUIRE);

  if (stepwise != NULL)
    return stepwise;
  return publish (place, NULL, petri_translation_new (method, PETRI_TRANSLATION_STEPWISE));
}

/* Frames may be running these, which therefore stay until their classes are unloaded. */
static GSList *retired;

void
petri_method_retire_translations (PetriMethod *method)
{
  if (*get_place (method) != NULL)
    retired = g_slist_prepend (retired, g_steal_pointer (get_place (method)));
}

/* A call of a leaf counts on there being a translation. */
void
petri_interpreter_retranslate (PetriMethod *const *methods, gsize count)
{
  for (gsize i = 0; i < count; i++)
    if (*get_place (methods[i]) != NULL)
      {
        petri_method_retire_translations (methods[i]);
        *get_place (methods[i]) = petri_translation_new (methods[i], PETRI_TRANSLATION_QUICK);
      }
}

typedef struct
{
  void (*func) (PetriTranslation *translation, gpointer data);
  gpointer data;
} Visit;

/* @newest comes last, so that it may be freed. */
static void
visit_family (gpointer newest, gpointer data)
{
  const Visit *visit = data;
  PetriTranslation *self = newest;

  if (self == NULL)
    return;
  if (self->quick != NULL)
    visit->func (self->quick, visit->data);
  if (self->stepwise != NULL)
    visit->func (self->stepwise, visit->data);
  visit->func (self, visit->data);
}

static void
visit_class (PetriClass *klass, gpointer visit)
{
  for (; klass != NULL; klass = klass->version)
    for (guint i = 0; i < klass->method_count; i++)
      visit_family (*get_place (&klass->methods[i]), visit);
}

void
petri_translations_foreach (void (*func) (PetriTranslation *translation, gpointer data),
                            gpointer data)
{
  petri_classes_foreach (visit_class, &(Visit){ func, data });
  g_slist_foreach (retired, visit_family, &(Visit){ func, data });
}

static void
free_translation (PetriTranslation *self, gpointer unused)
{
  g_free (self->reference_maps);
  g_free (self);
}

void
petri_interpreter_classes_unloading (PetriClass *const *classes, gsize count)
{
  Visit freeing = { free_translation };

  for (gsize i = 0; i < count; i++)
    for (guint j = 0; j < classes[i]->method_count; j++)
      visit_family (g_steal_pointer (get_place (&classes[i]->methods[j])), &freeing);
  for (GSList *link = retired; link != NULL; link = link->next)
    if (petri_class_get_mirror (((PetriTranslation *) link->data)->method->owner) == PETRI_NULL)
      visit_family (g_steal_pointer (&link->data), &freeing);
  retired = g_slist_remove_all (retired, NULL);
  petri_profiles_forget_classes (classes, count);
  petri_breakpoints_forget_classes (classes, count);
}
