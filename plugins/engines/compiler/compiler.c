/* Starts the compiler's parts, and passes the VM's news to them. */
#include "compiler.h"

#include "ir/traps.h"
#include "log.h"
#include "optimise.h"
#include "policy.h"
#include "queue.h"
#include "runtime/callouts.h"
#include "runtime/dispatch.h"
#include "runtime/frames.h"
#include "runtime/redefinition.h"
#include "runtime/segments.h"
#include "runtime/symbols.h"

static void
code_retired (const PetriCompiledCode *code, const char *why)
{
  petri_log_retirement (code, why);
  petri_policy_code_retired (code);
}

/* A map is of little use to `perf record -g` without frame pointers. */
static void
start_for_profilers (void)
{
  gboolean has_map = petri_settings.get_boolean ("compiler.perf-map");

  if (petri_settings.is_set ("compiler.frame-pointers")
          ? petri_settings.get_boolean ("compiler.frame-pointers")
          : has_map)
    petri_reserved_registers = PETRI_REGISTER_BIT (PETRI_FRAME_POINTER);
  petri_symbols_start (has_map);
}

static void
start (const PetriTier *tier)
{
  static const PetriCodeListener listener = { petri_log_trap, code_retired };

  petri_code_cache_start (petri_settings.get_number ("compiler.code-cache-size"));
  start_for_profilers ();
  petri_code_start (&listener);
  petri_dispatch_reserve ();
  petri_kept_locks_start ();
  petri_target_generate_stubs ();
  petri_dispatch_start ();
  petri_callouts_start (petri_settings.get_number ("compiler.stress"));
  petri_target_handle_faults ();
  petri_optimiser_start ();
  petri_log_start ();
  petri_policy_start (tier);
  petri_queue_start ();
}

static void
classes_unloading (PetriClass *const *classes, gsize count)
{
  petri_queue_classes_unloading (classes, count);
  petri_code_classes_unloading (classes, count);
}

/* A bridge cannot be invalid, but may try a leaf function instead of the method. */
static gboolean
runs_method (PetriCompiledCode *code, gpointer method)
{
  if (code->is_bridge && code->method == method)
    petri_code_retire (code, "debugged");
  for (guint i = 0; i < code->method_count; i++)
    if (code->methods[i] == method)
      return TRUE;
  return FALSE;
}

static void
now_debugged (PetriMethod *method)
{
  petri_queue_interrupt ();
  petri_code_invalidate_if (runs_method, method, "debugged");
}

/* Nothing records where a method has been inlined, so all code goes. */
static void
now_watched (PetriMethod *const *methods, gsize count)
{
  for (gsize i = 0; i < count; i++)
    {
      PetriMethodRecord *record = petri_method_get_record (methods[i]);

      record->is_refused = record->are_loops_refused = TRUE;
    }
  petri_queue_interrupt ();
  petri_code_invalidate_all ("methods are watched");
}

/* The obsolete method takes over the record, with any request that is waiting, and is never
 * compiled. Dispatch tables know the method by its selector. */
static void
hand_over_record (gpointer method, gpointer obsolete, gpointer unused)
{
  if (obsolete == NULL)
    return;

  PetriMethodRecord *current = petri_method_get_record (method);
  PetriMethodRecord *former = petri_method_get_record (obsolete);

  *former = *current;
  former->is_refused = former->are_loops_refused = TRUE;
  *current = (PetriMethodRecord){ .selector = former->selector };
  petri_traps_forget_method (method);
}

static void
redefined (GHashTable *replaced)
{
  petri_queue_interrupt ();
  petri_code_methods_redefined (replaced);
  g_hash_table_foreach (replaced, hand_over_record, NULL);
}

static void
observe (const PetriEvent *event)
{
  if (event->kind == PETRI_EVENT_EXIT)
    return petri_log_totals ();
  petri_compiled_frames_end_pause ();
  if (event->pause->kind != PETRI_PAUSE_YOUNG && petri_heap.may_unload)
    petri_code_drop_dead ();
}

const PetriCompiler petri_compiler = {
  .start = start,
  .method_is_hot = petri_policy_method_is_hot,
  .loop_is_hot = petri_policy_loop_is_hot,
  .now_debugged = now_debugged,
  .deoptimise_thread = petri_compiled_frames_deoptimise,
  .call = petri_compiled_call,
  .enter_loop = petri_compiled_enter_loop,
  .segments = &petri_compiled_segments,
  .class_linked = petri_code_class_linked,
  .call_site_changed = petri_code_call_site_changed,
  .forget_loads = petri_compiled_frames_forget_loads,
  .classes_unloading = classes_unloading,
  .now_watched = now_watched,
  .redefined = redefined,
  .observe = observe,
};
