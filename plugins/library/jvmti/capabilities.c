/* What an environment may ask for, and what it has. */
#include "tool-interface.h"

PetriCapabilities petri_jvmti_acquired;

static guint64 offered;
static guint64 offered_on_load;
static guint64 solo;
static GMutex lock;

static guint64
get_potential (const PetriJvmtiEnv *self)
{
  guint64 potential = offered | (offered_on_load & petri_jvmti_acquired.bits);

  if (petri_jvmti_phase == PETRI_PHASE_ONLOAD)
    potential |= offered_on_load;
  for (PetriJvmtiEnv *other = NULL; (other = petri_jvmti_next_env (other)) != NULL;)
    potential &= ~(other->capabilities.bits & solo);
  return potential | self->capabilities.bits;
}

void
petri_jvmti_offer_only_on_load (PetriCapabilities capabilities)
{
  offered &= ~capabilities.bits;
  offered_on_load |= capabilities.bits;
}

static jvmtiError
give (guint64 bits, jvmtiCapabilities *result)
{
  PETRI_JVMTI_REQUIRE (result != NULL, NULL_POINTER);
  memset (result, 0, sizeof *result);
  memcpy (result, &bits, sizeof bits);
  return JVMTI_ERROR_NONE;
}

static guint64
take (const jvmtiCapabilities *capabilities)
{
  guint64 bits;

  memcpy (&bits, capabilities, sizeof bits);
  return bits;
}

static jvmtiError
get_potential_capabilities (jvmtiEnv *env, jvmtiCapabilities *result)
{
  PETRI_JVMTI_CHECK (self, PETRI_PHASE_ONLOAD | PETRI_PHASE_LIVE);
  return give (get_potential (self), result);
}

static jvmtiError
get_capabilities (jvmtiEnv *env, jvmtiCapabilities *result)
{
  PETRI_JVMTI_CHECK (self, PETRI_PHASE_ANY);
  return give (self->capabilities.bits, result);
}

static jvmtiError
acquire (PetriJvmtiEnv *self, guint64 wanted)
{
  g_autoptr (GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new (&lock);

  PETRI_JVMTI_REQUIRE ((wanted & ~get_potential (self)) == 0, NOT_AVAILABLE);
  self->capabilities.bits |= wanted;
  petri_jvmti_acquired.bits |= wanted;
  return JVMTI_ERROR_NONE;
}

static jvmtiError
add_capabilities (jvmtiEnv *env, const jvmtiCapabilities *wanted)
{
  PETRI_JVMTI_ENTER (self, thread, PETRI_PHASE_ONLOAD | PETRI_PHASE_LIVE);
  PETRI_JVMTI_REQUIRE (wanted != NULL, NULL_POINTER);
  PETRI_JVMTI_TRY (acquire (self, take (wanted)));
  PETRI_JVMTI_TELL_AREAS (capabilities_changed, thread, self);
  return JVMTI_ERROR_NONE;
}

static jvmtiError
relinquish_capabilities (jvmtiEnv *env, const jvmtiCapabilities *unwanted)
{
  PETRI_JVMTI_ENTER (self, thread, PETRI_PHASE_ONLOAD | PETRI_PHASE_LIVE);
  PETRI_JVMTI_REQUIRE (unwanted != NULL, NULL_POINTER);
  g_mutex_lock (&lock);
  self->capabilities.bits &= ~take (unwanted);
  g_mutex_unlock (&lock);
  PETRI_JVMTI_TELL_AREAS (capabilities_changed, thread, self);
  return JVMTI_ERROR_NONE;
}

static void
start (PetriJvmtiTable *table)
{
  guint64 unknown =
      petri_jvmti_has_virtual_threads () ? 0 : PETRI_JVMTI_CAN_SUPPORT_VIRTUAL_THREADS;

  for (const PetriJvmtiArea *const *area = petri_jvmti_areas; *area != NULL; area++)
    {
      offered |= (*area)->capabilities.bits & ~unknown;
      offered_on_load |= (*area)->onload_capabilities.bits & ~unknown;
      solo |= (*area)->solo_capabilities.bits;
    }
  table->GetPotentialCapabilities = get_potential_capabilities;
  table->GetCapabilities = get_capabilities;
  table->AddCapabilities = add_capabilities;
  table->RelinquishCapabilities = relinquish_capabilities;
}

const PetriJvmtiArea petri_jvmti_capabilities_area = { start };
