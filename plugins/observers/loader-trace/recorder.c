/* Builds the trace's entries from the VM's events. */
#include "trace.h"

#include <petri/loader-names.h>
#include <petri/thread.h>
#include <petri/versions.h>

#define SERVICES_FOLDER "META-INF/services/"

/* A search that has begun on this thread. */
typedef struct Open
{
  struct Open *outer;
  PetriEntry *current; /* where what happens meanwhile belongs; may be NULL */
  gboolean is_traced;  /* current is about this search, and not an outer one */
  PetriEntry *hop;     /* the entries that this search began; either may be NULL */
  PetriEntry *request;
  char *place;
  PetriEntry *skipped_scan; /* what to say if DriverManager's check leads to no search */
} Open;

static char **patterns;
static PetriEntrySink sink;
static GHashTable *loaders;                  /* by serial */
static const PetriTracedLoader *driver_scan; /* the loader through which DriverManager looked */
static GHashTable *told_of_scan;             /* context loaders that have come too late for it */
static __thread Open *innermost;

void
petri_recorder_start (char **wanted, PetriEntrySink new_sink)
{
  g_strfreev (patterns);
  patterns = wanted;
  sink = new_sink;
  if (loaders != NULL)
    return;
  loaders = g_hash_table_new (NULL, NULL);
  told_of_scan = g_hash_table_new (NULL, NULL);
}

static const PetriTracedLoader *
trace_loader (const PetriLoader *loader)
{
  if (loader == NULL)
    return NULL;

  PetriTracedLoader *traced = g_hash_table_lookup (loaders, GSIZE_TO_POINTER (loader->serial));
  if (traced == NULL)
    {
      traced = g_new (PetriTracedLoader, 1);
      traced->parent = trace_loader (loader->parent);
      traced->name = petri_loader_get_short_name (loader);
      traced->is_built_in = loader->is_permanent;
      g_hash_table_insert (loaders, GSIZE_TO_POINTER (loader->serial), traced);
    }
  return traced;
}

/* A class's source is usually a URL; a local one is shown as a path. */
static char *
dup_source (const PetriClass *klass)
{
  if (klass->source == NULL)
    return NULL;

  g_autofree char *path = g_filename_from_uri (klass->source, NULL, NULL);
  return g_utf8_make_valid (path != NULL ? path : klass->source, -1);
}

static PetriOrigin
get_origin (const PetriClass *klass)
{
  return (PetriOrigin){ trace_loader (klass->loader), dup_source (klass) };
}

/* A pattern may be for a class, a service, or a resource with dots for its slashes. */
static gboolean
is_wanted (const char *name)
{
  g_autofree char *dotted = g_strdelimit (
      g_strdup (name + (g_str_has_prefix (name, SERVICES_FOLDER) ? strlen (SERVICES_FOLDER) : 0)),
      "/", '.');

  for (char **pattern = patterns; *pattern != NULL; pattern++)
    if (g_pattern_match_simple (*pattern, dotted) || g_pattern_match_simple (*pattern, name))
      return TRUE;
  return patterns[0] == NULL;
}

static PetriEntry *
get_current (void)
{
  return innermost != NULL ? innermost->current : NULL;
}

static void
add_caller (const PetriEvent *event, PetriEntry *entry)
{
  PetriLoader *loader;

  petri_find_caller (event->thread, entry, &loader);
  entry->caller_loader = trace_loader (loader);
}

static void
finish (PetriEntry *entry, PetriEntry *parent)
{
  if (parent != NULL)
    petri_entry_adopt (parent, entry);
  else
    {
      sink (entry);
      petri_entry_free (entry);
    }
}

static PetriEntry *
new_search (PetriEntryKind kind, const PetriEvent *event, const char *name)
{
  PetriEntry *entry = petri_entry_new (kind, name);

  entry->search = event->delegation->search;
  entry->loader = trace_loader (event->delegation->loader);
  entry->context_loader = trace_loader (event->delegation->context_loader);
  entry->thread = event->thread->serial;
  return entry;
}

/* One step often passes through several methods: both forms of loadClass (), say. */
static gboolean
repeats (const PetriEntry *current, const PetriEntry *hop)
{
  return current->kind == PETRI_ENTRY_HOP && current->loader == hop->loader
         && (current->search == hop->search
             || (petri_entry_is_own_search (current) && hop->search == PETRI_SEARCH_CLASS));
}

static void
begin_traced (const PetriEvent *event, Open *open, const char *name)
{
  PetriSearch search = event->delegation->search;
  PetriEntry *current = open->current;

  if (open->outer == NULL || !open->outer->is_traced || !g_str_equal (current->name, name)
      || current->search == PETRI_SEARCH_SERVICE)
    {
      current = open->request = new_search (PETRI_ENTRY_REQUEST, event, name);
      current->reason =
          event->delegation->reason != NULL
              ? g_strdelimit (g_utf8_make_valid (event->delegation->reason, -1), "/", '.')
              : NULL;
      current->is_for_linking = current->reason != NULL;
      add_caller (event, current);
    }

  /* Any other loader shows its own work, by the methods that it runs. */
  if (search != PETRI_SEARCH_SERVICE
      && (search != PETRI_SEARCH_REQUEST || event->delegation->loader == petri_boot_loader))
    {
      open->hop = new_search (PETRI_ENTRY_HOP, event, name);
      if (search == PETRI_SEARCH_REQUEST)
        open->hop->search = PETRI_SEARCH_CLASS;
      if (repeats (current, open->hop))
        g_clear_pointer (&open->hop, petri_entry_free);
    }
  open->current = open->hop != NULL ? open->hop : current;
  open->is_traced = TRUE;
}

/* Each context loader is told once, however often it connects. */
static void
begin_driver_check (const PetriEvent *event, Open *open, const char *name)
{
  PetriEntry *entry = open->skipped_scan = new_search (PETRI_ENTRY_REQUEST, event, name);

  entry->loader = entry->context_loader;
  if (!g_hash_table_contains (told_of_scan, entry->loader))
    add_caller (event, entry);
}

static void
end_driver_check (PetriEntry *entry)
{
  entry->earlier_scan = driver_scan;
  if (driver_scan != NULL && g_hash_table_add (told_of_scan, (gpointer) entry->loader))
    finish (entry, get_current ());
  else
    petri_entry_free (entry);
}

static void
begin (const PetriEvent *event)
{
  const PetriDelegationEvent *search = event->delegation;
  Open *open = g_new0 (Open, 1);
  g_autofree char *name = g_utf8_make_valid (search->name, -1);

  *open = (Open){ innermost, get_current () };
  innermost = open;
  if (search->search == PETRI_SEARCH_PLACE)
    {
      if (open->outer != NULL && open->outer->is_traced)
        open->place = g_steal_pointer (&name);
      return;
    }
  if (search->search != PETRI_SEARCH_RESOURCE && search->search != PETRI_SEARCH_OWN_RESOURCES)
    g_strdelimit (name, "/", '.');
  if (search->search == PETRI_SEARCH_SERVICE && open->outer != NULL
      && open->outer->skipped_scan != NULL)
    {
      driver_scan = trace_loader (search->loader);
      g_clear_pointer (&open->outer->skipped_scan, petri_entry_free);
    }
  if (!is_wanted (name))
    return;
  if (search->search == PETRI_SEARCH_DRIVERS)
    begin_driver_check (event, open, name);
  else
    begin_traced (event, open, name);
}

static gboolean
has_conflict (const PetriEntry *entry, const char *name)
{
  for (guint i = 0; i < entry->children->len; i++)
    if (has_conflict (entry->children->pdata[i], name))
      return TRUE;
  return entry->kind == PETRI_ENTRY_STEP && entry->step == PETRI_CLASS_STEP_CONFLICT
         && g_str_equal (entry->name, name);
}

/* A loader that lacks a class says so with ClassNotFoundException. Any other is a failure. */
static char *
dup_failure (const PetriEntry *entry, PetriRef exception)
{
  if (exception == PETRI_NULL
      || petri_class_extends_boot_class (petri_ref_get_class (exception),
                                         "java/lang/ClassNotFoundException"))
    return NULL;
  if (has_conflict (entry, entry->name))
    return g_strdup ("a violated loader constraint");

  g_autofree char *name = petri_class_dup_java_name (petri_ref_get_class (exception));
  return g_utf8_make_valid (name, -1);
}

static void
note_outcome (PetriEntry *entry, const PetriEvent *event)
{
  const PetriDelegationEvent *end = event->delegation;

  entry->failure = end->is_found ? NULL : dup_failure (entry, event->thread->exception);
  entry->is_found = end->is_found;
  entry->is_deferred = end->is_deferred;
  if (end->klass != NULL)
    {
      g_free (entry->origin.source);
      entry->origin = get_origin (end->klass);
    }
  else if (end->location != NULL && entry->origin.source == NULL)
    entry->origin.source = g_utf8_make_valid (end->location, -1);
}

/* Steps that came to nothing, and that would only hide the others. */
static gboolean
is_idle (const PetriEntry *entry)
{
  if (entry->is_found || entry->children->len > 0 || entry->places->len > 0)
    return FALSE;
  return entry->kind == PETRI_ENTRY_REQUEST || entry->search == PETRI_SEARCH_LOADED_CLASSES
         || entry->search == PETRI_SEARCH_OWN_RESOURCES;
}

/* Reading an enumeration of resources ends with a search that finds no more. */
static gboolean
is_end_of_enumeration (const PetriEntry *entry, const PetriEntry *parent)
{
  if (entry->is_found || entry->search != PETRI_SEARCH_OWN_RESOURCES || parent == NULL
      || parent->children->len == 0)
    return FALSE;

  const PetriEntry *previous = parent->children->pdata[parent->children->len - 1];
  return previous->is_found && previous->search == entry->search
         && previous->loader == entry->loader;
}

static void
close_entry (PetriEntry *entry, const PetriEvent *end, PetriEntry *parent)
{
  if (entry == NULL)
    return;
  note_outcome (entry, end);
  if (is_idle (entry) || is_end_of_enumeration (entry, parent))
    {
      petri_entry_free (entry);
      return;
    }
  if (entry->kind == PETRI_ENTRY_REQUEST)
    petri_entry_analyse (entry);
  finish (entry, parent);
}

static void
end (const PetriEvent *event)
{
  const PetriDelegationEvent *search = event->delegation;
  g_autofree Open *open = innermost;

  innermost = open->outer;
  if (open->place != NULL && !search->is_found)
    g_ptr_array_add (open->current->places, open->place);
  else if (open->place != NULL)
    {
      g_free (open->current->origin.source);
      open->current->origin.source = open->place;
    }
  close_entry (open->hop, event, open->request != NULL ? open->request : get_current ());
  close_entry (open->request, event, get_current ());
  if (open->skipped_scan != NULL)
    end_driver_check (open->skipped_scan);
}

static char *
dup_agents (const PetriClass *klass)
{
  const PetriTransformation *change = petri_class_get_version (klass)->transformation;

  return change != NULL && change->agents != NULL ? g_utf8_make_valid (change->agents, -1) : NULL;
}

static void
record_step (const PetriEvent *event)
{
  const PetriClassEvent *step = event->class_event;
  g_autofree char *name = petri_class_dup_java_name (step->klass);

  if (!is_wanted (name))
    return;

  PetriEntry *entry = petri_entry_new (PETRI_ENTRY_STEP, name);
  entry->step = step->step;
  entry->origin = get_origin (petri_class_get_element_class (step->klass));
  entry->reason = step->detail != NULL ? g_utf8_make_valid (step->detail, -1) : NULL;
  if (step->step == PETRI_CLASS_STEP_LOAD || step->step == PETRI_CLASS_STEP_REDEFINE)
    entry->changed_by = dup_agents (step->klass);
  entry->thread = event->thread != NULL ? event->thread->serial : 0;
  if (step->other != NULL)
    entry->other = get_origin (petri_class_get_element_class (step->other));
  if (step->step == PETRI_CLASS_STEP_INITIALISE || step->other != NULL)
    add_caller (event, entry);
  finish (entry, step->step == PETRI_CLASS_STEP_UNLOAD ? NULL : get_current ());
}

void
petri_recorder_hear (const PetriEvent *event)
{
  if (event->kind == PETRI_EVENT_CLASS)
    record_step (event);
  else if (!event->delegation->is_end)
    begin (event);
  else if (innermost != NULL) /* Or it began before the trace did. */
    end (event);
}

gboolean
petri_recorder_is_in_search (void)
{
  return innermost != NULL;
}
