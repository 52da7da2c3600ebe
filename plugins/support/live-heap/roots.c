/* Lists the strong roots, each with the reason that it is one. */
#include <petri/live-heap.h>

#include <petri/loader.h>
#include <petri/registry.h>
#include <petri/virtual-threads.h>
#include <petri/vm.h>

typedef struct
{
  PetriRootVisitor visitor;
  PetriLiveRoots *found;
  GHashTable *explained; /* references that need no vaguer reason */
  PetriLiveRoot next;    /* all but the reference */

  const PetriVirtualThreads *virtual_threads; /* NULL while there can be none */
  GArray *frames;                             /* of the stack that is being walked */
  PetriRef carrier;                           /* whose own frames come next, or null */
  guint mounted_count;                        /* after this many */
} Search;

static void
add_root (Search *self, PetriRootKind kind, PetriRef ref)
{
  PetriLiveRoot root = self->next;

  root.kind = kind;
  root.ref = ref = petri_collector_resolve (petri_heap.collector, ref);
  if (ref != PETRI_NULL
      && (g_hash_table_add (self->explained, GUINT_TO_POINTER (ref)) || kind <= PETRI_ROOT_THREAD))
    g_array_append_val (self->found->roots, root);
}

static void
add_permanent_class (PetriClass *klass, gpointer data)
{
  if (!(klass->flags & PETRI_CLASS_PERMANENT))
    return;
  add_root (data, PETRI_ROOT_CLASS, petri_class_get_mirror (klass));
  if (klass->loader->object != NULL)
    add_root (data, PETRI_ROOT_LOADER, *klass->loader->object);
}

/* Stacks. */

static void
begin_stack (Search *self, PetriRef thread)
{
  PetriLiveStack stack = { thread, g_array_new (FALSE, FALSE, sizeof (PetriFrame)) };

  self->frames = stack.frames;
  self->next.thread = self->found->stacks->len;
  g_array_append_val (self->found->stacks, stack);
  add_root (self, PETRI_ROOT_THREAD, thread);
}

static gboolean
add_frame (const PetriFrame *frame, gpointer data)
{
  Search *self = data;

  if (self->carrier != PETRI_NULL && self->frames->len == self->mounted_count)
    {
      begin_stack (self, self->carrier);
      self->carrier = PETRI_NULL;
    }
  self->next.frame = self->frames->len;
  g_array_append_vals (self->frames, frame, 1);
  self->next.local = PETRI_LOCAL_CLASS;
  if (!(frame->method->owner->flags & PETRI_CLASS_PERMANENT))
    add_root (self, PETRI_ROOT_FRAME, petri_class_get_mirror (frame->method->owner));
  return TRUE;
}

static void
add_local (gint local, PetriRef ref, gpointer data)
{
  ((Search *) data)->next.local = local;
  add_root (data, PETRI_ROOT_FRAME, ref);
}

static void
add_thread (PetriThread *thread, gpointer data)
{
  Search *self = data;

  if (thread->object == PETRI_NULL)
    return;

  self->mounted_count =
      self->virtual_threads != NULL ? self->virtual_threads->count_mounted_frames (thread) : 0;
  self->carrier = self->mounted_count > 0 ? thread->carrier : PETRI_NULL;
  begin_stack (self, self->mounted_count > 0 ? thread->object : thread->carrier ?: thread->object);
  petri_vm.engine->walk_frame_refs (thread, add_frame, add_local, self);
}

/* Unmounted threads. There may be millions, and most of them are doing the same. */

static guint
hash_frames (gconstpointer data)
{
  const GArray *frames = data;
  guint hash = 0;

  for (guint i = 0; i < frames->len; i++)
    hash = hash * 31 + GPOINTER_TO_UINT (g_array_index (frames, PetriFrame, i).method)
           + g_array_index (frames, PetriFrame, i).bci;
  return hash;
}

static gboolean
frames_are_equal (gconstpointer first, gconstpointer second)
{
  const GArray *a = first, *b = second;

  for (guint i = 0; a->len == b->len && i < a->len; i++)
    if (g_array_index (a, PetriFrame, i).method != g_array_index (b, PetriFrame, i).method
        || g_array_index (a, PetriFrame, i).bci != g_array_index (b, PetriFrame, i).bci)
      return FALSE;
  return a->len == b->len;
}

static gboolean
note_frame (const PetriFrame *frame, gpointer has_frames)
{
  *(gboolean *) has_frames = TRUE;
  return FALSE;
}

static void
add_unmounted_threads (Search *self)
{
  g_autoptr (PetriObjectSet) objects = petri_object_set_new_strongly_reachable ();
  g_autoptr (GHashTable) shared = g_hash_table_new (hash_frames, frames_are_equal);

  for (PetriRef ref = PETRI_NULL; (ref = petri_object_set_next (objects, ref)) != PETRI_NULL;)
    {
      gboolean has_frames = FALSE;

      self->virtual_threads->walk_unmounted (ref, note_frame, NULL, &has_frames);
      if (!has_frames)
        continue;
      begin_stack (self, ref);
      self->virtual_threads->walk_unmounted (ref, add_frame, add_local, self);

      GArray *equal = g_hash_table_lookup (shared, self->frames);
      if (equal == NULL)
        g_hash_table_add (shared, self->frames);
      else
        {
          g_array_index (self->found->stacks, PetriLiveStack, self->next.thread).frames =
              g_array_ref (equal);
          g_array_unref (self->frames);
        }
    }
}

/* The rest. */

static void
add_slot (PetriRootVisitor *visitor, PetriRef *slot)
{
  Search *self = (Search *) visitor;

  add_root (self, self->next.kind, *slot);
}

static void
add_used_class (PetriRootVisitor *visitor, PetriClassId id)
{
  add_root ((Search *) visitor, PETRI_ROOT_HANDLE, petri_class_objects[id]);
}

static PetriLiveRoots *
list_roots (gboolean with_unmounted)
{
  PetriLiveRoots *self = g_new (PetriLiveRoots, 1);
  g_autoptr (GHashTable) explained = g_hash_table_new (NULL, NULL);
  Search search = { { add_slot, add_used_class }, self, explained };

  self->roots = g_array_new (FALSE, FALSE, sizeof (PetriLiveRoot));
  self->stacks = g_array_new (FALSE, FALSE, sizeof (PetriLiveStack));
  search.virtual_threads =
      petri_registry_find_published (PETRI_VIRTUAL_THREADS, PETRI_VIRTUAL_THREADS_VERSION);
  petri_classes_foreach (add_permanent_class, &search);
  petri_threads_foreach (add_thread, &search);
  if (with_unmounted && search.virtual_threads != NULL)
    add_unmounted_threads (&search);
  search.next.kind = PETRI_ROOT_GLOBAL;
  petri_heap.host->visit_roots (PETRI_ROOTS_GLOBAL, &search.visitor);
  search.next.kind = PETRI_ROOT_HANDLE;
  petri_heap.host->visit_roots (PETRI_ROOTS_THREADS, &search.visitor);
  return self;
}

PetriLiveRoots *
petri_live_roots_new (void)
{
  return list_roots (FALSE);
}

PetriLiveRoots *
petri_live_roots_new_with_unmounted (void)
{
  return list_roots (TRUE);
}

void
petri_live_roots_free (PetriLiveRoots *self)
{
  for (guint i = 0; i < self->stacks->len; i++)
    g_array_unref (g_array_index (self->stacks, PetriLiveStack, i).frames);
  g_array_unref (self->stacks);
  g_array_unref (self->roots);
  g_free (self);
}
