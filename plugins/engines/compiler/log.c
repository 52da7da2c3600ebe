/* The compilation log, in the columns of HotSpot's -XX:+PrintCompilation, and graphs. */
#include "log.h"
#include "runtime/symbols.h"

#include <errno.h>
#include <petri/compile-time.h>
#include <petri/launcher.h>
#include <petri/registry.h>

static struct
{
  gboolean prints;
  gboolean prints_traps;
  const char *const *disassembled;
  const char *const *graphed;

  guint last_id;
  PetriCompileTotals totals;
  guint64 bytecodes;
  guint64 code_size;
} journal;

static void
complain (const char *path)
{
  g_printerr ("petri: cannot write %s: %s\n", path, g_strerror (errno));
}

void
petri_log_start (void)
{
  petri_registry_publish (PETRI_COMPILE_TIME, PETRI_COMPILE_TIME_VERSION, &journal.totals);
  journal.prints = petri_settings.get_boolean ("compiler.print");
  journal.prints_traps = petri_settings.get_boolean ("compiler.print-traps");
  journal.disassembled = petri_settings.get_list ("compiler.disassemble");
  journal.graphed = petri_settings.get_list ("compiler.graph");
}

gboolean
petri_method_matches (const PetriMethod *method, const char *const *patterns)
{
  g_autofree char *name = patterns[0] != NULL ? petri_method_dup_symbol (method) : NULL;

  for (; *patterns != NULL; patterns++)
    if (g_pattern_match_simple (*patterns, name))
      return TRUE;
  return FALSE;
}

static void
print (const char *text)
{
  petri_launcher.print (stdout, "%s", text);
}

static GString *
start_line (guint id, PetriMethod *method, gint osr_bci)
{
  GString *line = g_string_new (NULL);
  g_autofree char *name = petri_method_dup_symbol (method);
  const PetriCode *bytecode = petri_method_get_code (method);

  g_string_printf (line, "%7" G_GINT64_FORMAT " %5u %c%c%c  %s", petri_clock_now () / 1000000, id,
                   osr_bci != PETRI_NO_OSR ? '%' : ' ',
                   method->access & PETRI_ACC_SYNCHRONIZED ? 's' : ' ',
                   bytecode->handler_count > 0 ? '!' : ' ', name);
  if (osr_bci != PETRI_NO_OSR)
    g_string_append_printf (line, " @ %d", osr_bci);
  g_string_append_printf (line, " (%u bytes)", bytecode->length);
  return line;
}

static gint64
get_cpu_time (void)
{
  return petri_thread_get_cpu_time (petri_current_thread);
}

PetriCompilationLog
petri_log_begin (const PetriMethod *method)
{
  return (PetriCompilationLog){ get_cpu_time (),
                                petri_method_matches (method, journal.disassembled)
                                    ? g_array_new (FALSE, FALSE, sizeof (PetriNote))
                                    : NULL };
}

static double
get_rate (guint64 bytecodes, guint64 nanoseconds)
{
  return 1e9 * (double) bytecodes / (double) MAX (nanoseconds, 1);
}

static void
print_compilation (gint64 time, guint id, const PetriGraph *graph, const PetriCompiledCode *code)
{
  g_autoptr (GString) line = start_line (id, graph->method, graph->osr_bci);

  if (code == NULL)
    g_string_append_printf (line, "   not compiled: %s\n", graph->failure);
  else
    {
      __atomic_add_fetch (&journal.bytecodes, graph->bytecode_count, __ATOMIC_RELAXED);
      __atomic_add_fetch (&journal.code_size, code->size, __ATOMIC_RELAXED);
      g_string_append_printf (line, "   %u with inlining, %u of code, %.0f bytecodes/s\n",
                              graph->bytecode_count, code->size,
                              get_rate (graph->bytecode_count, time));
    }
  print (line->str);
}

static void
write_graph (guint id, const PetriGraph *graph)
{
  g_autofree char *name = petri_method_dup_symbol (graph->method);
  g_autofree char *file_name = g_strdup_printf (
      "%u-%.200s.dot", id, g_strcanon (name, G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS ".", '_'));
  const char *folder = petri_settings.get_text ("compiler.graph-folder");
  g_autofree char *path = g_build_filename (folder, file_name, NULL);
  FILE *file = g_mkdir_with_parents (folder, 0777) == 0 ? fopen (path, "we") : NULL;

  if (file != NULL)
    petri_graph_write_dot (graph, file);
  if (file == NULL || fclose (file) != 0)
    complain (path);
}

static void
describe_code (const PetriCompilationLog *self, const PetriGraph *graph, PetriCompiledCode *code)
{
  if (self->notes != NULL)
    {
      g_autoptr (GString) text = start_line (code->id, code->method, code->osr_bci);
      g_string_append_c (text, '\n');
      petri_target_disassemble (code, self->notes, text);
      print (text->str);
    }
  if (petri_method_matches (code->method, journal.graphed))
    write_graph (code->id, graph);
}

void
petri_log_end (PetriCompilationLog *self, const PetriGraph *graph, PetriCompiledCode *code)
{
  guint id = g_atomic_int_add (&journal.last_id, 1) + 1;
  gint64 time = get_cpu_time () - self->start_time;

  __atomic_add_fetch (&journal.totals.nanoseconds, time, __ATOMIC_RELAXED);
  if (graph != NULL)
    __atomic_add_fetch (code != NULL ? &journal.totals.compiled : &journal.totals.failed, 1,
                        __ATOMIC_RELAXED);
  if (graph != NULL && journal.prints)
    print_compilation (time, id, graph, code);
  if (graph != NULL && code != NULL)
    {
      code->id = id;
      describe_code (self, graph, code);
    }
  g_clear_pointer (&self->notes, g_array_unref);
}

void
petri_log_trap (const PetriCompiledCode *code, PetriTrap trap)
{
  if (!journal.prints_traps)
    return;

  g_autoptr (GString) line = start_line (code->id, code->method, code->osr_bci);
  g_autofree char *name = petri_method_dup_symbol (trap.method);
  g_string_append_printf (line, "   trap: %s in %s @ %u\n", petri_reason_names[trap.reason], name,
                          trap.bci);
  print (line->str);
}

void
petri_log_retirement (const PetriCompiledCode *code, const char *why)
{
  if (!journal.prints || code->is_bridge)
    return;

  g_autoptr (GString) line = start_line (code->id, code->method, code->osr_bci);
  g_string_append_printf (line, "   made not entrant: %s\n", why);
  print (line->str);
}

void
petri_log_totals (void)
{
  if (!journal.prints)
    return;

  g_autofree char *line = g_strdup_printf (
      "Compiled %" G_GINT64_FORMAT " methods, %" G_GUINT64_FORMAT
      " bytes with inlining, to %" G_GUINT64_FORMAT " bytes of code in %.3f s: %.0f bytecodes/s\n",
      journal.totals.compiled, journal.bytecodes, journal.code_size,
      (double) journal.totals.nanoseconds / 1e9,
      get_rate (journal.bytecodes, journal.totals.nanoseconds));
  print (line);
}
