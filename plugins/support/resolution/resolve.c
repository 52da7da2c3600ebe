/* Lazy resolution of constant-pool entries (JVMS 5.4.3), and the memory of its outcome.
 *
 * Threads may resolve an entry at once; the first outcome to be stored is everyone's. */
#include "resolution-private.h"
#include <petri/versions.h>

/* An outcome with this bit is the root slot of the error that resolution threw. */
#define FAILED 1

/* One way of calling through an entry: by an opcode, or for invokedynamic, by an instruction. */
typedef struct Site
{
  struct Site *next;
  const guint8 *instruction; /* NULL unless it is an invokedynamic */
  guint8 opcode;
  gpointer outcome; /* a PetriCall */
} Site;

static gpointer
peek (gpointer *cache)
{
  gpointer outcome = g_atomic_pointer_get (cache);
  return (guintptr) outcome & FAILED ? NULL : outcome;
}

/* Gives the stored result, or throws the stored error. */
static gpointer
recall (PetriThread *thread, gpointer *cache)
{
  char *outcome = g_atomic_pointer_get (cache);

  if (!((guintptr) outcome & FAILED))
    return outcome;
  petri_vm.library->linking->repeat_error (thread, *(const PetriRef *) (outcome - FAILED));
  return NULL;
}

/* Keeps the pending exception, which stays pending. Returns NULL if there is no memory for it. */
static const PetriRef *
keep_exception (PetriThread *thread, PetriClass *self)
{
  g_auto (PetriScope) scope = petri_scope_open (thread);
  PetriRef *exception = petri_handle_new (thread, petri_take_exception (thread));

  petri_vm.library->linking->detach_error (thread, *exception);
  const PetriRef *kept = petri_class_keep (thread, self, *exception);
  thread->exception = *exception;
  return kept;
}

/* Stores @result or, for NULL, the pending error, unless that is only a lack of some resource. */
static gpointer
settle (PetriThread *thread, PetriClass *klass, gpointer *cache, gconstpointer result)
{
  gconstpointer outcome = result;

  if (result == NULL)
    {
      const PetriRef *error =
          petri_exception_is (thread, PETRI_LINKAGE_ERROR) ? keep_exception (thread, klass) : NULL;
      if (error == NULL)
        return NULL;
      outcome = (const char *) error + FAILED;
    }
  if (g_atomic_pointer_compare_and_exchange (cache, NULL, (gpointer) outcome))
    return (gpointer) result;
  petri_take_exception (thread);
  return recall (thread, cache);
}

PetriClass *
petri_peek_class (PetriClass *klass, guint index)
{
  return peek (petri_pool_get_cache (klass, index));
}

PetriClass *
petri_resolve_class (PetriThread *thread, PetriClass *klass, guint index)
{
  gpointer *cache = petri_pool_get_cache (klass, index);
  if (g_atomic_pointer_get (cache) != NULL)
    return recall (thread, cache);

  PetriClass *found =
      petri_loader_require (thread, klass->loader, petri_pool_get_text (klass, index));
  if (found != NULL
      && !petri_check_class_access (thread, petri_version_get_class (klass), found, FALSE))
    found = NULL;
  return settle (thread, klass, cache, found);
}

PetriField *
petri_peek_field (PetriMethod *user, guint index, guint8 opcode)
{
  PetriField *field = peek (petri_pool_get_cache (petri_method_get_version (user), index));
  return field != NULL && petri_check_field_use (NULL, user, field, opcode) ? field : NULL;
}

/* Once its class has resolved, a member fails the same way each time without being remembered. */
PetriField *
petri_resolve_field (PetriThread *thread, PetriMethod *user, guint index, guint8 opcode)
{
  PetriClass *klass = petri_method_get_version (user);
  PetriField *field = peek (petri_pool_get_cache (klass, index));

  if (field == NULL)
    {
      PetriMemberReference member = petri_pool_get_member (klass, index);
      PetriClass *named_class = petri_resolve_class (thread, klass, member.class_index);
      if (named_class == NULL)
        return NULL;
      field = petri_link_field (thread, klass, named_class, member.name, member.descriptor, opcode);
      if (field == NULL)
        return NULL;
      g_atomic_pointer_set (petri_pool_get_cache (klass, index), field);
    }
  return petri_check_field_use (thread, user, field, opcode) ? field : NULL;
}

/* Where the outcome for @instruction is kept; NULL if there is no such place and it @may_add none.
 */
static gpointer *
find_site (PetriClass *klass, const guint8 *instruction, gboolean may_add)
{
  gpointer *cache = petri_pool_get_cache (klass, petri_read_u16 (instruction + 1));
  Site key = { .instruction = *instruction == PETRI_OP_INVOKEDYNAMIC ? instruction : NULL,
               .opcode = *instruction };

  for (;;)
    {
      key.next = g_atomic_pointer_get (cache);
      for (Site *site = key.next; site != NULL; site = site->next)
        if (site->opcode == key.opcode && site->instruction == key.instruction)
          return &site->outcome;
      if (!may_add)
        return NULL;

      Site *added = PETRI_CLASS_NEW (klass, Site, 1);
      *added = key;
      g_atomic_pointer_compare_and_exchange (cache, key.next, added);
    }
}

static gboolean
link_method (PetriThread *thread, PetriClass *klass, guint index, guint8 opcode, PetriCall *call)
{
  PetriMemberReference member = petri_pool_get_member (klass, index);
  PetriClass *named_class = petri_resolve_class (thread, klass, member.class_index);
  if (named_class == NULL)
    return FALSE;

  gboolean says_interface = petri_pool_get_tag (klass, index) == PETRI_CONSTANT_INTERFACE_METHOD;
  if (says_interface != petri_class_is_interface (named_class)
      && (opcode == PETRI_OP_INVOKESTATIC || opcode == PETRI_OP_INVOKESPECIAL))
    return petri_throw_violation (thread, PETRI_CLASS_CHANGE_ERROR,
                                  (PetriViolation){ PETRI_VIOLATION_KIND_OF_CONSTANT, named_class,
                                                    .text = member.name,
                                                    .descriptor = member.descriptor });
  return petri_link_call (thread, klass, named_class, member.name, member.descriptor, opcode, call);
}

const PetriCall *
petri_peek_call (PetriMethod *caller, guint bci)
{
  gpointer *cache = find_site (petri_method_get_version (caller),
                               petri_method_get_code (caller)->bytes + bci, FALSE);
  return cache != NULL ? peek (cache) : NULL;
}

const PetriCall *
petri_resolve_call (PetriThread *thread, PetriMethod *caller, guint bci)
{
  PetriClass *klass = petri_method_get_version (caller);
  const guint8 *instruction = petri_method_get_code (caller)->bytes + bci;
  guint index = petri_read_u16 (instruction + 1);
  gpointer *cache = find_site (klass, instruction, TRUE);
  PetriCall call;

  if (g_atomic_pointer_get (cache) != NULL)
    return recall (thread, cache);
  if (*instruction != PETRI_OP_INVOKEDYNAMIC)
    {
      if (!link_method (thread, klass, index, *instruction, &call))
        return NULL;
    }
  else if (!petri_vm.library->linking->link_call_site (thread, klass, index, &call))
    return settle (thread, klass, cache, NULL);
  return settle (thread, klass, cache,
                 memcpy (PETRI_CLASS_NEW (klass, PetriCall, 1), &call, sizeof call));
}

static const PetriRef *
get_mirror_slot (const PetriClass *klass)
{
  return klass != NULL ? &petri_class_objects[klass->id] : NULL;
}

const PetriRef *
petri_peek_constant (PetriClass *klass, guint index)
{
  if (petri_pool_get_tag (klass, index) == PETRI_CONSTANT_CLASS)
    return get_mirror_slot (petri_peek_class (klass, index));
  return peek (petri_pool_get_cache (klass, index));
}

static const PetriRef *
link_constant (PetriThread *thread, PetriClass *klass, guint index)
{
  g_auto (PetriScope) scope = petri_scope_open (thread);
  PetriRef *value = petri_handle_new (thread, PETRI_NULL);

  if (petri_pool_get_tag (klass, index) == PETRI_CONSTANT_STRING)
    {
      /* A string's text need not stay as a symbol. */
      PetriBytes bytes = petri_pool_get_utf8 (klass, petri_pool_get_operand (klass, index));
      g_autofree char *text = g_strndup ((const char *) bytes.data, bytes.length);
      *value = petri_vm.library->loading->intern_string (thread, text);
      if (*value == PETRI_NULL)
        return NULL;
    }
  /* A dynamic constant may be its own argument. */
  else if (!petri_check_stack (thread)
           || !petri_vm.library->linking->link_constant (thread, klass, index, value))
    return NULL;
  return petri_class_keep (thread, klass, *value);
}

const PetriRef *
petri_resolve_constant (PetriThread *thread, PetriClass *klass, guint index)
{
  gpointer *cache = petri_pool_get_cache (klass, index);

  if (petri_pool_get_tag (klass, index) == PETRI_CONSTANT_CLASS)
    return get_mirror_slot (petri_resolve_class (thread, klass, index));
  if (g_atomic_pointer_get (cache) != NULL)
    return recall (thread, cache);
  return settle (thread, klass, cache, link_constant (thread, klass, index));
}
