/* The compilation policy. A hot method is compiled whole. A hot loop gets code of its own only when
 * waiting for the method's next call would not do. */
#include "policy.h"

#include "log.h"
#include "queue.h"

#include <engine/debugging.h>
#include <petri/settings.h>

/* While code is awaited, and after it is retired, the limits move on by this part of the first. */
#define REMINDER_DIVISOR 4

/* A method that is called at least once in this many iterations will soon be called again. */
#define SHORT_LOOP 2000

/* Iterations for which to look for another loop's code, before compiling for this loop too. */
#define MAX_LOOP_MISSES 2000

/* The wait before compiling a method again doubles after every so many compilations, so that
 * code which never lasts takes a bounded share of the time. */
#define COMPILATIONS_PER_DOUBLING 4
#define MAX_DOUBLINGS 12

static const PetriTier *tier;
static const char *const *only;
static const char *const *excluded;

void
petri_policy_start (const PetriTier *first_limits)
{
  tier = first_limits;
  only = petri_settings.get_list ("compiler.only");
  excluded = petri_settings.get_list ("compiler.exclude");
}

static guint32
postpone (const PetriProfile *profile, guint32 count, guint32 first_limit)
{
  guint doublings =
      petri_method_get_record (profile->method)->compilations / COMPILATIONS_PER_DOUBLING;
  guint64 wait = ((guint64) first_limit / REMINDER_DIVISOR + 1) << MIN (doublings, MAX_DOUBLINGS);

  return MIN (count + wait, G_MAXUINT32 - 1);
}

static void
postpone_calls (PetriProfile *profile)
{
  profile->invocation_limit = postpone (profile, profile->invocations, tier->invocation_limit);
}

static void
postpone_loops (PetriProfile *profile)
{
  /* The count must not wrap, or it would take as long again to pass its limit. */
  if (profile->iterations > G_MAXINT32)
    profile->iterations /= 2;
  profile->iteration_limit = postpone (profile, profile->iterations, tier->iteration_limit);
}

static gboolean
is_allowed (const PetriMethod *method)
{
  return (only[0] == NULL || petri_method_matches (method, only))
         && !petri_method_matches (method, excluded);
}

static void
request_method (PetriThread *thread, PetriProfile *profile, PetriMethodRecord *record)
{
  if (record->is_queued || record->is_refused || record->code != NULL
      || petri_method_is_debugged (profile->method))
    return;
  if (is_allowed (profile->method))
    petri_queue_submit (thread, profile, PETRI_NO_OSR);
  else
    record->is_refused = TRUE;
}

void
petri_policy_method_is_hot (PetriThread *thread, PetriProfile *profile)
{
  PetriMethodRecord *record = petri_method_get_record (profile->method);

  postpone_calls (profile);
  if (record->is_refused)
    profile->invocation_limit = G_MAXUINT32;
  request_method (thread, profile, record);
}

static gconstpointer
find_loop_code (const PetriMethodRecord *record, guint bci)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&petri_code_lock);

  for (const PetriCompiledCode *code = record->loops; code != NULL; code = code->next_loop)
    if (code->osr_bci == (gint) bci)
      return code->start;
  return NULL;
}

static void
request_loop (PetriThread *thread, PetriProfile *profile, PetriMethodRecord *record, guint bci)
{
  gboolean is_called_often = profile->invocations > profile->iterations / SHORT_LOOP + 1;

  if (is_called_often && record->code == NULL && !record->is_refused)
    return request_method (thread, profile, record);
  if (record->is_loop_queued || record->are_loops_refused)
    return;
  if (record->loops != NULL && ++record->loop_misses < MAX_LOOP_MISSES)
    {
      profile->iteration_limit = profile->iterations;
      return;
    }

  record->loop_misses = 0;
  profile->invocation_limit = MIN (profile->invocation_limit, profile->invocations);
  if (is_allowed (profile->method))
    petri_queue_submit (thread, profile, (gint) bci);
  else
    record->are_loops_refused = TRUE;
}

gconstpointer
petri_policy_loop_is_hot (PetriThread *thread, PetriProfile *profile, guint bci)
{
  PetriMethodRecord *record = petri_method_get_record (profile->method);

  postpone_loops (profile);

  /* A loop's code makes no stack check. */
  if (petri_method_is_debugged (profile->method)
      || (char *) __builtin_frame_address (0) - PETRI_MAX_FRAME_SIZE < thread->stack_limit)
    return NULL;

  gconstpointer code = find_loop_code (record, bci);
  if (code != NULL)
    {
      record->loop_misses = 0;
      return code;
    }
  request_loop (thread, profile, record, bci);
  return find_loop_code (record, bci);
}

void
petri_policy_code_retired (const PetriCompiledCode *code)
{
  PetriProfile *profile = petri_method_peek_profile (code->method);

  if (profile == NULL)
    return;
  postpone_calls (profile);
  postpone_loops (profile);
}
