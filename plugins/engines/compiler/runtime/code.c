/* The life of compiled code: installed, perhaps retired or invalidated, and at last freed. */
#include "runtime/code.h"

#include "ir/traps.h"
#include "runtime/dispatch.h"
#include "runtime/frames.h"
#include "runtime/symbols.h"

#include <engine/debugging.h>

/* Retired code is worth a pause of its own once it takes this share of the code cache. */
#define SWEEP_SHARE 32

GMutex petri_code_lock;
guint32 petri_code_invalidation_count;

static const PetriCodeListener *listener;

static GHashTable *mortal;          /* the code that may die with a class or a constant */
static GHashTable *with_call_sites; /* what assumes the target of a CallSite */
static GPtrArray *retired;
static gsize retired_size;

void
petri_code_start (const PetriCodeListener *given_listener)
{
  listener = given_listener;
  mortal = g_hash_table_new (NULL, NULL);
  with_call_sites = g_hash_table_new (NULL, NULL);
  retired = g_ptr_array_new ();
}

PetriMethodRecord *
petri_method_make_record (PetriMethod *method)
{
  gpointer *word = &method->engine_words[PETRI_METHOD_WORD_COMPILER];
  PetriMethodRecord *record = g_new0 (PetriMethodRecord, 1);

  if (!g_atomic_pointer_compare_and_exchange (word, NULL, record))
    g_free (record);
  return *word;
}

void
petri_code_index_sites (const PetriCompiledCode *self)
{
  const PetriSite *site = self->sites;

  for (guint32 offset = 0; offset < self->size; offset += PETRI_CODE_GRANULE)
    {
      while (site < self->sites + self->site_count && site->offset <= offset)
        site++;
      petri_code_cache_get_granule (self->start + offset)->hint = site;
    }
}

gboolean
petri_code_place (PetriCompiledCode *self, const PetriAssembler *assembler, gsize size)
{
  g_mutex_lock (&petri_code_lock);
  self->start = petri_code_cache_allocate (size, self);
  g_mutex_unlock (&petri_code_lock);
  if (self->start == NULL)
    return FALSE;
  self->size = size;
  petri_assembler_copy (assembler, self->start);

  g_autofree char *name = petri_method_dup_symbol (self->method);
  petri_symbols_add (self->start, size, name, assembler);
  return TRUE;
}

static void
free_code (PetriCompiledCode *self)
{
  petri_symbols_remove (self->start);
  petri_code_cache_free (self->start, self->size);
  for (guint i = 0; i < self->root_count; i++)
    petri_root_free (self->roots[i]);
  g_clear_pointer (&self->keeper, petri_root_free);
  g_free (self->roots);
  g_free (self->classes);
  g_free (self->methods);
  g_free (self->assumptions);
  g_free (self->sites);
  g_free (self->words);
  g_free (self->scopes);
  g_free (self->values);
  g_free (self);
}

void
petri_code_free (PetriCompiledCode *self)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&petri_code_lock);
  free_code (self);
}

/* Dependencies. A class has the set of the code that assumes something about its methods. */

static GHashTable **
get_dependents (const PetriClass *klass)
{
  return (GHashTable **) &klass->engine_data;
}

static GHashTable *
find_set_for (const PetriAssumption *assumption)
{
  if (assumption->kind == PETRI_ASSUME_CALL_SITE_TARGET)
    return with_call_sites;

  GHashTable **dependents = get_dependents (assumption->method->owner);
  if (*dependents == NULL)
    *dependents = g_hash_table_new (NULL, NULL);
  return *dependents;
}

static gboolean
has_lost_a_root (const PetriCompiledCode *self)
{
  for (guint i = 0; i < self->root_count; i++)
    if (*self->roots[i] == PETRI_NULL)
      return TRUE;
  return FALSE;
}

static gboolean
assumptions_hold (PetriThread *thread, const PetriCompiledCode *self)
{
  for (guint i = 0; i < self->assumption_count; i++)
    if (!petri_assumption_holds (thread, &self->assumptions[i]))
      return FALSE;
  return TRUE;
}

gboolean
petri_code_install (PetriThread *thread, PetriCompiledCode *self)
{
  PetriMethodRecord *record = petri_method_get_record (self->method);
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&petri_code_lock);

  if (has_lost_a_root (self) || !assumptions_hold (thread, self)
      || (!self->is_bridge && (self->method->marks & PETRI_MARK_WATCHED))
      || (self->method->marks & PETRI_MARK_OBSOLETE)
      || (!self->is_bridge && petri_method_is_debugged (self->method))
      || (self->osr_bci == PETRI_NO_OSR && record->code != NULL))
    return FALSE;
  for (guint i = 0; i < self->assumption_count; i++)
    g_hash_table_add (find_set_for (&self->assumptions[i]), self);
  if (self->class_count > 0 || !(self->method->owner->flags & PETRI_CLASS_PERMANENT))
    g_hash_table_add (mortal, self);

  if (self->osr_bci != PETRI_NO_OSR)
    {
      self->next_loop = record->loops;
      record->loops = self;
      return TRUE;
    }
  g_atomic_pointer_set (&record->code, self);
  if (!self->is_bridge)
    g_atomic_pointer_set (&self->method->entry, self->start);
  return TRUE;
}

static void
retire (PetriCompiledCode *self, const char *why)
{
  PetriMethodRecord *record = petri_method_get_record (self->method);

  if (self->state != PETRI_CODE_CURRENT)
    return;
  self->state = PETRI_CODE_RETIRED;
  g_ptr_array_add (retired, self);
  retired_size += self->size;

  if (self->osr_bci == PETRI_NO_OSR)
    {
      g_atomic_pointer_set (&self->method->entry, NULL);
      g_atomic_pointer_set (&record->code, NULL);
      petri_dispatch_unlink (self);
    }
  for (PetriCompiledCode **link = &record->loops; *link != NULL; link = &(*link)->next_loop)
    if (*link == self)
      {
        *link = self->next_loop;
        break;
      }
  listener->retired (self, why);
}

void
petri_code_retire (PetriCompiledCode *self, const char *why)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&petri_code_lock);
  retire (self, why);
}

void
petri_code_blame (PetriCompiledCode *self, PetriTrap trap)
{
  listener->trapped (self, trap);
  if (petri_trap_record (trap))
    petri_code_retire (self, petri_reason_names[trap.reason]);
}

/* From here on the world is stopped, so nobody holds the code lock or needs to. */

static void
invalidate (PetriCompiledCode *self, const char *why)
{
  retire (self, why);
  self->state = PETRI_CODE_INVALID;
  petri_code_invalidation_count++;
}

static void
inspect_frame (const PetriCompiledFrame *frame)
{
  if (frame->code->state == PETRI_CODE_CURRENT)
    return;
  frame->code->has_frames = TRUE;
  if (frame->code->state == PETRI_CODE_INVALID)
    petri_compiled_frame_patch (frame);
}

static void
forget_assumptions (PetriCompiledCode *self)
{
  for (guint i = 0; i < self->assumption_count; i++)
    g_hash_table_remove (find_set_for (&self->assumptions[i]), self);
  self->assumption_count = 0;
}

static void
uninstall (PetriCompiledCode *self)
{
  forget_assumptions (self);
  g_hash_table_remove (mortal, self);
  petri_dispatch_forget_caller (self);
  free_code (self);
}

/* Patches the frames of invalid code, and frees the retired code that has none, even saved. */
static void
sweep (void)
{
  petri_compiled_frames_foreach (inspect_frame);
  for (guint i = retired->len; i-- > 0;)
    {
      PetriCompiledCode *code = retired->pdata[i];

      if (code->has_frames || (code->keeper != NULL && *code->keeper != PETRI_NULL))
        code->has_frames = FALSE;
      else
        uninstall (g_ptr_array_remove_index_fast (retired, i));
    }
  retired_size = 0;
}

gboolean
petri_code_sweep (PetriThread *thread, gboolean is_urgent)
{
  if (retired_size <= (is_urgent ? 0 : petri_code_cache.size / SWEEP_SHARE))
    return FALSE;
  petri_world_stop_for (thread, "Sweep Code");
  sweep ();
  petri_world_resume ();
  return TRUE;
}

void
petri_code_invalidate (PetriThread *thread, PetriCompiledCode *self, const char *why)
{
  petri_world_stop_for (thread, "Invalidate Code");
  invalidate (self, why);
  sweep ();
  petri_world_resume ();
}

static void
list_code_of_class (PetriClass *klass, gpointer list)
{
  for (guint i = 0; i < klass->method_count; i++)
    {
      PetriMethodRecord *record = klass->methods[i].engine_words[PETRI_METHOD_WORD_COMPILER];

      if (record == NULL)
        continue;
      if (record->code != NULL)
        g_ptr_array_add (list, record->code);
      for (PetriCompiledCode *code = record->loops; code != NULL; code = code->next_loop)
        g_ptr_array_add (list, code);
    }
}

void
petri_code_invalidate_if (gboolean (*is_affected) (PetriCompiledCode *code, gpointer data),
                          gpointer data, const char *why)
{
  g_autoptr (GPtrArray) all = g_ptr_array_copy (retired, NULL, NULL);

  petri_classes_foreach (list_code_of_class, all);
  for (guint i = 0; i < all->len; i++)
    if (is_affected (all->pdata[i], data))
      invalidate (all->pdata[i], why);
  sweep ();
}

static gboolean
is_no_bridge (PetriCompiledCode *code, gpointer unused)
{
  return !code->is_bridge;
}

void
petri_code_invalidate_all (const char *why)
{
  petri_code_invalidate_if (is_no_bridge, NULL, why);
}

/* Returns whether any code in @set has a broken assumption. With a reason, which needs the world
 * stopped, it is invalidated. */
static gboolean
check_set (PetriThread *thread, GHashTable *set, const char *why)
{
  GHashTableIter iterator;
  gpointer key;
  gboolean found = FALSE;

  if (set == NULL)
    return FALSE;
  g_hash_table_iter_init (&iterator, set);
  while (g_hash_table_iter_next (&iterator, &key, NULL))
    {
      PetriCompiledCode *code = key;

      if (code->state == PETRI_CODE_INVALID || assumptions_hold (thread, code))
        continue;
      found = TRUE;
      if (why != NULL)
        invalidate (code, why);
    }
  return found;
}

/* Checks the code that depends on a supertype of @klass or, for NULL, on a CallSite. */
static gboolean
check_dependents (PetriThread *thread, const PetriClass *klass, const char *why)
{
  gboolean found = FALSE;

  if (klass == NULL)
    return check_set (thread, with_call_sites, why);
  for (const PetriClass *super = klass->super; super != NULL; super = super->super)
    found |= check_set (thread, *get_dependents (super), why);
  for (const PetriClassId *id = klass->secondary_supers; *id != 0; id++)
    found |= check_set (thread, *get_dependents (petri_classes[*id]), why);
  return found;
}

static void
invalidate_dependents (PetriThread *thread, const PetriClass *klass, const char *why)
{
  g_mutex_lock (&petri_code_lock);
  gboolean found = check_dependents (thread, klass, NULL);
  g_mutex_unlock (&petri_code_lock);
  if (!found)
    return;

  petri_world_stop_for (thread, "Invalidate Code");
  check_dependents (thread, klass, why);
  sweep ();
  petri_world_resume ();
}

void
petri_code_class_linked (PetriThread *thread, PetriClass *klass)
{
  invalidate_dependents (thread, klass, "overridden");
}

void
petri_code_call_site_changed (PetriThread *thread, PetriRef call_site)
{
  invalidate_dependents (thread, NULL, "call site changed");
}

/* Running code keeps its classes and constants alive, but a concurrent collector may have judged
 * them before the frame began. Such a frame cannot be in a dead class's part of the code. */

/* Returns whether it mentioned any. */
static gboolean
forget_classes (PetriCompiledCode *self, GHashTable *dying)
{
  guint count = self->class_count;

  for (guint i = count; i-- > 0;)
    if (g_hash_table_contains (dying, self->classes[i]))
      self->classes[i] = self->classes[--self->class_count];
  return self->class_count < count || g_hash_table_contains (dying, self->method->owner);
}

static void
drop_dead (GHashTable *dying_classes)
{
  GHashTableIter iterator;
  gpointer code;
  gboolean found = FALSE;

  g_hash_table_iter_init (&iterator, mortal);
  while (g_hash_table_iter_next (&iterator, &code, NULL))
    if ((dying_classes != NULL && forget_classes (code, dying_classes)) || has_lost_a_root (code))
      {
        invalidate (code, "unloaded");
        forget_assumptions (code);
        found = TRUE;
      }
  if (found)
    sweep ();
}

void
petri_code_drop_dead (void)
{
  drop_dead (NULL);
}

void
petri_code_classes_unloading (PetriClass *const *classes, gsize count)
{
  g_autoptr (GHashTable) dying = g_hash_table_new (NULL, NULL);

  for (gsize i = 0; i < count; i++)
    {
      g_hash_table_add (dying, classes[i]);
      petri_dispatch_forget_class (classes[i]);
    }
  drop_dead (dying);
  for (gsize i = 0; i < count; i++)
    {
      g_clear_pointer (get_dependents (classes[i]), g_hash_table_unref);
      for (guint method = 0; method < classes[i]->method_count; method++)
        {
          petri_traps_forget_method (&classes[i]->methods[method]);
          g_free (classes[i]->methods[method].engine_words[PETRI_METHOD_WORD_COMPILER]);
        }
    }
}
