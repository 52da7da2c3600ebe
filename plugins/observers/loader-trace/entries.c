/* The entries of a trace. */
#include "trace.h"

PetriEntry *
petri_entry_new (PetriEntryKind kind, const char *name)
{
  PetriEntry *self = g_new0 (PetriEntry, 1);

  self->kind = kind;
  self->name = g_utf8_make_valid (name, -1);
  self->children = g_ptr_array_new_with_free_func ((GDestroyNotify) petri_entry_free);
  self->places = g_ptr_array_new_with_free_func (g_free);
  return self;
}

void
petri_entry_free (PetriEntry *self)
{
  g_ptr_array_unref (self->children);
  g_ptr_array_unref (self->places);
  g_free (self->name);
  g_free (self->reason);
  g_free (self->changed_by);
  g_free (self->caller);
  g_free (self->breach);
  g_free (self->failure);
  g_free (self->origin.source);
  g_free (self->other.source);
  g_free (self);
}

void
petri_entry_adopt (PetriEntry *self, PetriEntry *child)
{
  child->parent = self;
  g_ptr_array_add (self->children, child);
}

void
petri_entry_foreach_hop (PetriEntry *self, void (*func) (PetriEntry *hop, gpointer data),
                         gpointer data)
{
  for (guint i = 0; i < self->children->len; i++)
    {
      PetriEntry *child = self->children->pdata[i];
      if (child->kind == PETRI_ENTRY_HOP)
        {
          func (child, data);
          petri_entry_foreach_hop (child, func, data);
        }
    }
}

const char *
petri_entry_get_subject (const PetriEntry *self)
{
  if (self->search == PETRI_SEARCH_RESOURCE || self->search == PETRI_SEARCH_OWN_RESOURCES)
    return "resource";
  return self->search == PETRI_SEARCH_SERVICE || self->search == PETRI_SEARCH_DRIVERS ? "service"
                                                                                      : "class";
}

const char *
petri_entry_get_event (const PetriEntry *self)
{
  static const char *const names[] = {
    [PETRI_CLASS_STEP_LOAD] = "define",
    [PETRI_CLASS_STEP_VERIFY] = "verify",
    [PETRI_CLASS_STEP_PREPARE] = "prepare",
    [PETRI_CLASS_STEP_INITIALISE] = "initialise",
    [PETRI_CLASS_STEP_UNLOAD] = "unload",
    [PETRI_CLASS_STEP_CAST_FAILED] = "cast-failed",
    [PETRI_CLASS_STEP_CONFLICT] = "constraint-violated",
    [PETRI_CLASS_STEP_REDEFINE] = "redefine",
  };
  return names[self->step];
}

gboolean
petri_entry_is_own_search (const PetriEntry *self)
{
  return self->search == PETRI_SEARCH_OWN_CLASSES || self->search == PETRI_SEARCH_OWN_RESOURCES;
}
