/* The trace as an indented tree. */
#include "trace.h"

static void
append_origin (GString *line, const char *verb, const PetriOrigin *origin)
{
  if (origin->loader != NULL)
    g_string_append_printf (line, "%s %s", verb, origin->loader->name);
  else
    g_string_append (line, "found");
  if (origin->source != NULL)
    g_string_append_printf (line, " from %s", origin->source);
}

static void
append_caller (GString *line, const PetriEntry *entry)
{
  if (entry->reason != NULL)
    g_string_append_printf (line, ", for %s", entry->reason);
  if (entry->caller != NULL)
    g_string_append_printf (line, " in %s (%s)", entry->caller, entry->caller_loader->name);
}

static void
describe_request (GString *line, const PetriEntry *request)
{
  const char *subject = petri_entry_get_subject (request);

  g_string_append_printf (line, "%s %s: %s %s", subject, request->name,
                          request->earlier_scan != NULL ? "not asked of" : "asked of",
                          request->loader->name);
  append_caller (line, request);
  if (request->context_loader != NULL && !g_str_equal (subject, "class"))
    g_string_append_printf (line, "; the context loader is %s", request->context_loader->name);
}

static void
describe_hop (GString *line, const PetriEntry *hop)
{
  g_string_append_printf (line, "%u. %s ", hop->number, hop->loader->name);
  if (hop->search == PETRI_SEARCH_LOADED_CLASSES)
    g_string_append (line, "has it already");
  else if (hop->failure != NULL)
    g_string_append_printf (line, "%s: fails with %s",
                            petri_entry_is_own_search (hop) ? "searches itself" : "is asked",
                            hop->failure);
  else if (!petri_entry_is_own_search (hop))
    g_string_append (line, hop->is_found || hop->is_deferred ? "is asked" : "is asked: not found");
  else if (hop->is_found)
    g_string_append_printf (line, "searches itself: found%s%s", hop->origin.source ? " in " : "",
                            hop->origin.source ? hop->origin.source : "");
  else
    {
      g_string_append (line, "searches itself: not found");
      for (guint i = 0; i < hop->places->len; i++)
        g_string_append_printf (line, "%s%s", i == 0 ? " in " : ", ",
                                (char *) hop->places->pdata[i]);
    }
}

static void
describe_step (GString *line, const PetriEntry *step)
{
  g_string_append_printf (line, "%s %s", petri_entry_get_event (step), step->name);
  if (step->step == PETRI_CLASS_STEP_LOAD)
    append_origin (line, " by", &step->origin);
  else if (step->other.loader == NULL)
    g_string_append_printf (line, " (%s)", step->origin.loader->name);
  append_caller (line, step);
  if (step->changed_by != NULL)
    g_string_append_printf (line, ", changed by %s", step->changed_by);
  if (step->other.loader != NULL)
    {
      append_origin (line, ": two classes have this name, one defined by", &step->origin);
      append_origin (line, " and one by", &step->other);
    }
}

static void
describe_outcome (GString *line, const PetriEntry *request)
{
  if (request->earlier_scan != NULL)
    g_string_append_printf (line,
                            "=> DriverManager scans for drivers only once, and did so earlier, "
                            "through %s",
                            request->earlier_scan->name);
  else if (request->failure != NULL)
    g_string_append_printf (line, "=> fails with %s", request->failure);
  else if (request->search == PETRI_SEARCH_SERVICE)
    g_string_append (line, request->is_found ? "=> a provider" : "=> no further provider");
  else if (request->is_found)
    {
      g_string_append (line, "=> ");
      append_origin (line,
                     g_str_equal (petri_entry_get_subject (request), "class") ? "defined by"
                                                                              : "found by",
                     &request->origin);
    }
  else if (!request->is_deferred)
    g_string_append (line, "=> not found");
}

/* A name may hold any character, and must not pass for another line. */
static void
write_line (FILE *file, guint depth, GString *line)
{
  for (char *next = line->str; *next != '\0'; next++)
    if (g_ascii_iscntrl (*next))
      *next = '?';
  if (line->len > 0)
    (void) fprintf (file, "%*s%s\n", (int) (2 * depth), "", line->str);
  g_string_truncate (line, 0);
}

static void
write_entry (FILE *file, const PetriEntry *entry, guint depth)
{
  static void (*const describers[]) (GString *, const PetriEntry *) = {
    [PETRI_ENTRY_REQUEST] = describe_request,
    [PETRI_ENTRY_HOP] = describe_hop,
    [PETRI_ENTRY_STEP] = describe_step,
  };
  g_autoptr (GString) line = g_string_new (NULL);

  describers[entry->kind](line, entry);
  if (entry->breach != NULL)
    g_string_append_printf (line, "  [delegation broken: %s]", entry->breach);
  write_line (file, depth, line);
  for (guint i = 0; i < entry->children->len; i++)
    write_entry (file, entry->children->pdata[i], depth + 1);
  if (entry->kind == PETRI_ENTRY_REQUEST)
    describe_outcome (line, entry);
  write_line (file, depth + 1, line);
}

void
petri_trace_write_text (FILE *file, PetriEntry *entry)
{
  write_entry (file, entry, 0);
}
