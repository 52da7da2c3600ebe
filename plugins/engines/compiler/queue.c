/* Runs compilations, the hottest first. The compiling thread reads classes and objects, so it runs
 * as a Java thread does, and polls so as not to hold up a pause. In a deterministic run the thread
 * that finds a method hot compiles it, at that counted point. */
#include "queue.h"

#include "backend/backend.h"
#include "log.h"
#include "optimise.h"
#include "runtime/code-cache.h"

#include <petri/settings.h>
#include <ucontext.h>

#define COMPILER_STACK_SIZE (8 << 20)

/* How many loop iterations count as much as a call. */
#define ITERATIONS_PER_CALL 4

typedef struct
{
  PetriProfile *profile; /* NULL once its class has been unloaded */
  gint osr_bci;
  guint64 first_heat; /* when it was made */
  gboolean is_interrupted;
} Request;

static struct
{
  GArray *waiting; /* of Request; under the code lock */
  Request current; /* the background thread's */
  guint32 submissions;
  gboolean is_background;
  gsize used_when_full; /* of the code cache, when code last did not fit; 0 if it always has */
  PetriBackendOptions options;
} queue;

static guint8 *
get_queued_flag (const Request *request)
{
  PetriMethodRecord *record = petri_method_get_record (request->profile->method);

  return request->osr_bci == PETRI_NO_OSR ? &record->is_queued : &record->is_loop_queued;
}

static guint64
get_heat (const PetriProfile *profile)
{
  return (guint64) profile->invocations + profile->iterations / ITERATIONS_PER_CALL;
}

static const char interrupted[] = "what it relied on changed meanwhile";

static void
poll_during_compilation (PetriGraph *graph)
{
  if (G_LIKELY (!g_atomic_int_get (&graph->thread->poll_requested)))
    return;
  petri_thread_poll (graph->thread);
  if (queue.current.is_interrupted)
    petri_graph_give_up (graph, interrupted);
  for (guint i = 0; i < graph->root_count; i++)
    if (*graph->roots[i] == PETRI_NULL)
      petri_graph_give_up (graph, interrupted);
}

static void
refuse (const Request *request)
{
  PetriMethodRecord *record = petri_method_get_record (request->profile->method);

  *(request->osr_bci == PETRI_NO_OSR ? &record->is_refused : &record->are_loops_refused) = TRUE;
}

/* Returns FALSE if the code cache is full. */
static gboolean
compile (PetriThread *thread, const Request *request)
{
  PetriMethod *method = request->profile->method;
  PetriCompilationLog log = petri_log_begin (method);
  g_autoptr (PetriGraph) graph = petri_graph_new (thread, method, request->osr_bci);
  PetriBackendOptions options = queue.options;
  PetriCompiledCode *code = NULL;

  graph->poll = queue.is_background ? poll_during_compilation : NULL;
  options.notes = log.notes;
  if (petri_optimise (graph))
    code = petri_backend_compile (graph, &options);
  petri_log_end (&log, graph->failure == interrupted ? NULL : graph, code);
  if (request->profile == NULL)
    return TRUE;

  petri_method_get_record (method)->compilations += graph->failure != interrupted;
  if (code != NULL && !petri_code_install (thread, code))
    petri_code_free (code);
  else if (code == NULL && graph->failure != interrupted
           && graph->failure != petri_code_cache_is_full)
    refuse (request);
  *get_queued_flag (request) = FALSE;
  return graph->failure != petri_code_cache_is_full;
}

static void
compile_and_report (PetriThread *thread, const Request *request, gboolean *has_room)
{
  *has_room = compile (thread, request);
}

/* A Java thread may have little stack left, so it borrows one. */
static gboolean
compile_in_foreground (PetriThread *thread, const Request *request)
{
  g_autofree char *stack = g_malloc (COMPILER_STACK_SIZE);
  ucontext_t home;
  ucontext_t away;
  gboolean has_room = TRUE;

  getcontext (&away);
  away.uc_stack = (stack_t){ .ss_sp = stack, .ss_size = COMPILER_STACK_SIZE };
  away.uc_link = &home;
  makecontext (&away, (void (*) (void)) compile_and_report, 3, thread, request, &has_room);
  swapcontext (&home, &away);
  return has_room;
}

/* Until code has been freed, compiling would only make more that does not fit. */
static gboolean
is_still_full (void)
{
  return queue.used_when_full != 0 && petri_code_cache.used >= queue.used_when_full;
}

static void
serve (PetriThread *thread, const Request *request)
{
  static gint has_warned;
  gboolean is_full = is_still_full ();

  if (is_full)
    *get_queued_flag (request) = FALSE;
  else
    {
      is_full = !(queue.is_background ? compile : compile_in_foreground) (thread, request);
      queue.used_when_full = is_full ? petri_code_cache.used : 0;
    }
  if (!petri_code_sweep (thread, is_full) && is_full && !g_atomic_int_exchange (&has_warned, TRUE))
    g_printerr ("petri: the code cache is full, so hot methods stay interpreted: raise "
                "compiler.code-cache-size\n");
}

static gboolean
take_hottest (void)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&petri_code_lock);
  const Request *requests = (const Request *) queue.waiting->data;
  guint hottest = 0;
  guint64 highest = 0;

  if (queue.waiting->len == 0)
    return FALSE;
  for (guint i = 0; i < queue.waiting->len; i++)
    {
      guint64 heat = get_heat (requests[i].profile) - requests[i].first_heat;
      if (heat > highest)
        {
          hottest = i;
          highest = heat;
        }
    }
  queue.current = requests[hottest];
  g_array_remove_index_fast (queue.waiting, hottest);
  return TRUE;
}

static void
run (PetriThread *thread, gpointer data)
{
  for (;;)
    {
      guint32 submissions = g_atomic_int_get (&queue.submissions);

      if (take_hottest ())
        serve (thread, &queue.current);
      else
        petri_thread_wait (thread, &queue.submissions, submissions, PETRI_FOREVER);
      queue.current.profile = NULL;
      if (g_atomic_int_get (&thread->poll_requested))
        petri_thread_poll (thread);
    }
}

void
petri_queue_start (void)
{
  queue.waiting = g_array_new (FALSE, FALSE, sizeof (Request));
  queue.options.counts_fuel = petri_scheduler_is_deterministic ();
  queue.options.is_stressed = petri_settings.get_number ("compiler.stress") != 0;
  if (petri_scheduler_is_deterministic () || !petri_settings.get_boolean ("compiler.background"))
    return;

  PetriThread *thread = petri_thread_new (PETRI_NULL, COMPILER_STACK_SIZE);
  queue.is_background = thread != NULL && petri_thread_start (thread, "Compiler", run, NULL);
}

void
petri_queue_submit (PetriThread *thread, PetriProfile *profile, gint osr_bci)
{
  Request request = { profile, osr_bci, get_heat (profile) };

  if (__atomic_exchange_n (get_queued_flag (&request), TRUE, __ATOMIC_ACQ_REL))
    return;
  if (!queue.is_background)
    return serve (thread, &request);

  g_mutex_lock (&petri_code_lock);
  g_array_append_val (queue.waiting, request);
  g_mutex_unlock (&petri_code_lock);
  g_atomic_int_inc (&queue.submissions);
  petri_scheduler_wake (&queue.submissions, 1);
}

static gboolean
is_dying (const Request *request, PetriClass *const *classes, gsize count)
{
  const PetriClass *owner = request->profile->method->owner;

  for (gsize i = 0; i < count && !(owner->flags & PETRI_CLASS_PERMANENT); i++)
    if (classes[i] == owner)
      return TRUE;
  return FALSE;
}

void
petri_queue_interrupt (void)
{
  queue.current.is_interrupted = TRUE;
}

void
petri_queue_classes_unloading (PetriClass *const *classes, gsize count)
{
  for (guint i = queue.waiting->len; i-- > 0;)
    if (is_dying (&g_array_index (queue.waiting, Request, i), classes, count))
      g_array_remove_index_fast (queue.waiting, i);

  petri_queue_interrupt ();
  if (queue.current.profile != NULL && is_dying (&queue.current, classes, count))
    queue.current.profile = NULL;
}
