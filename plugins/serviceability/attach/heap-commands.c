/* The commands that collect, measure and dump the heap, for jcmd and for jmap. */
#include "commands.h"
#include "gzip.h"
#include "histogram.h"

#include <errno.h>
#include <petri/file-names.h>
#include <petri/heap-tools.h>
#include <petri/metadata.h>
#include <stdio.h>
#include <sys/stat.h>

#define KB 1024

/* Unlike System.gc (), it works under heap.ignore-system-gc. */
static void
collect (PetriThread *thread, const char *cause)
{
  petri_heap_collect (thread, PETRI_REQUEST_METADATA, cause);
}

static gboolean
run_collector (const PetriCommandCall *call, GError **error)
{
  collect (call->thread, "Diagnostic Command");
  return TRUE;
}

static gboolean
print_heap (const PetriCommandCall *call, GError **error)
{
  PetriMetadataUsage classes = petri_metadata_get_usage ();
  PetriHeapUsage usage = {};
  g_autoptr (GString) spaces = g_string_new (NULL);
  gsize committed = 0, used = 0;

  petri_heap.collector->get_usage (petri_heap.collector, &usage);
  for (const PetriSpaceUsage *space = usage.spaces; space < usage.spaces + usage.space_count;
       space++)
    {
      g_string_append_printf (spaces, "  %s space %zuK, used %zuK\n", space->name,
                              space->committed / KB, space->used / KB);
      committed += space->committed;
      used += space->used;
    }
  g_string_append_printf (call->output, " %s heap   total %zuK, used %zuK, max %zuK\n",
                          petri_heap.collector->title, committed / KB, used / KB,
                          petri_heap.host->maximum_size / KB);
  if (usage.region_size != 0)
    g_string_append_printf (call->output, "  region size %zuK\n", usage.region_size / KB);
  g_string_append_printf (call->output, "%s %s       used %zuK\n", spaces->str, classes.area_name,
                          classes.used / KB);
  return TRUE;
}

static void
append_histogram (GString *text, PetriThread *thread, gboolean has_garbage)
{
  if (!has_garbage)
    collect (thread, "Heap Inspection Initiated GC");
  petri_histogram_append (text, thread, has_garbage);
}

static gboolean
print_histogram (const PetriCommandCall *call, GError **error)
{
  append_histogram (call->output, call->thread, call->values[0] != NULL);
  return TRUE;
}

/* -live or -all, a file or nothing, and a number of threads. */
static gboolean
inspect_for_jmap (const PetriCommandCall *call, GError **error)
{
  const char *file = call->values[1];
  g_autoptr (GString) text = g_string_new (NULL);

  append_histogram (*file != '\0' ? text : call->output, call->thread,
                    g_str_equal (call->values[0], "-all"));
  if (*file == '\0')
    return TRUE;
  if (!g_file_set_contents (file, text->str, (gssize) text->len, error))
    return FALSE;
  g_string_append_printf (call->output, "Heap inspection file created: %s\n", file);
  return TRUE;
}

typedef struct
{
  const char *file;
  gboolean has_garbage;
  gboolean may_replace;
  const char *level; /* of compression, or NULL */
} DumpRequest;

static char *
dup_draft_name (const char *path)
{
  return g_strdup_printf ("%s.%08x", path, g_random_int ());
}

static gboolean
write_dump (PetriThread *thread, const char *path, guint level, GError **error)
{
  const PetriHeapDumpInterface *dumper = petri_commands_load_observer ("heap-dump", error);
  g_autofree char *plain = level != 0 ? dup_draft_name (path) : g_strdup (path);

  if (dumper == NULL || !dumper->dump (thread, plain, error))
    return FALSE;
  if (level == 0)
    return TRUE;

  petri_thread_become_safe (thread);
  gboolean is_written = petri_gzip_file (plain, path, level, error);
  (void) unlink (plain);
  petri_thread_become_running (thread);
  return is_written;
}

/* The old file stays until the new one is whole. */
static gboolean
replace_dump (PetriThread *thread, const char *path, guint level, GError **error)
{
  g_autofree char *draft = dup_draft_name (path);

  if (!write_dump (thread, draft, level, error))
    return FALSE;
  if (rename (draft, path) == 0)
    return TRUE;
  (void) PETRI_COMMAND_FAIL (error, "cannot replace %s: %s", path, g_strerror (errno));
  (void) unlink (draft);
  return FALSE;
}

static gboolean
dump (const PetriCommandCall *call, DumpRequest request, GError **error)
{
  g_autofree char *path = petri_file_name_expand (request.file, 0);
  gint64 start = g_get_monotonic_time ();
  guint64 level = 0;
  struct stat status = {};

  if (request.level != NULL && !g_ascii_string_to_unsigned (request.level, 10, 1, 9, &level, NULL))
    return PETRI_COMMAND_FAIL (error, "Compression level out of range: it must be 1 to 9, not %s",
                               request.level);
  if (lstat (path, &status) == 0 && !(request.may_replace && S_ISREG (status.st_mode)))
    return PETRI_COMMAND_FAIL (error, "Unable to create %s: File exists", path);

  g_string_append_printf (call->output, "Dumping heap to %s ...\n", path);
  if (!request.has_garbage)
    collect (call->thread, "Heap Dump Initiated GC");
  if (!(request.may_replace ? replace_dump : write_dump) (call->thread, path, level, error))
    return FALSE;

  gint64 milliseconds = (g_get_monotonic_time () - start) / 1000;
  (void) stat (path, &status);
  g_string_append_printf (call->output, "Heap dump file created [%ld bytes in %ld.%03ld secs]\n",
                          status.st_size, milliseconds / 1000, milliseconds % 1000);
  return TRUE;
}

static gboolean
dump_for_jcmd (const PetriCommandCall *call, GError **error)
{
  const char *const *values = call->values;

  return dump (call, (DumpRequest){ values[0], values[1] != NULL, values[2] != NULL, values[3] },
               error);
}

/* The file, -live or -all, and a level or nothing. */
static gboolean
dump_for_jmap (const PetriCommandCall *call, GError **error)
{
  const char *const *values = call->values;

  return dump (call,
               (DumpRequest){ values[0], g_str_equal (values[1], "-all"),
                              .level = *values[2] != '\0' ? values[2] : NULL },
               error);
}

/* clang-format off */
#define ALL { "-all", PETRI_PARAMETER_SWITCH, "Do not collect first, and include the garbage" }
#define PARALLEL { "-parallel", PETRI_PARAMETER_OPTION, "Has no effect" }
/* clang-format on */

const PetriCommand petri_heap_commands[] = {
  { "GC.class_histogram", PETRI_NEEDS_THREAD, print_histogram,
    "Counts the objects and bytes of each class.", PETRI_PARAMETERS (ALL, PARALLEL) },
  { "GC.heap_dump", PETRI_NEEDS_THREAD, dump_for_jcmd, "Writes the heap as an HPROF file.",
    PETRI_PARAMETERS ({ "filename", PETRI_PARAMETER_REQUIRED, "The new file" }, ALL,
                      { "-overwrite", PETRI_PARAMETER_SWITCH, "Replace the file if it exists" },
                      { "-gz", PETRI_PARAMETER_OPTION, "Compress it, at this level from 1 to 9" },
                      PARALLEL) },
  { "GC.heap_info", PETRI_NEEDS_THREAD, print_heap, "Prints the size and use of each space." },
  { "GC.run", PETRI_NEEDS_THREAD, run_collector, "Collects the whole heap." },
  {},
};

const PetriCommand petri_heap_operations[] = {
  { "dumpheap", PETRI_NEEDS_THREAD, dump_for_jmap },
  { "inspectheap", PETRI_NEEDS_THREAD, inspect_for_jmap },
  {},
};
