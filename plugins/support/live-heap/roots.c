/* Lists the strong roots, each with the reason that it is one. */
#include <petri/live-heap.h>

#include <petri/loader.h>
#include <petri/vm.h>

typedef struct
{
  PetriRootVisitor visitor;
  PetriLiveRoots *found;
  GHashTable *explained; /* references that need no vaguer reason */
  PetriLiveRoot next;    /* all but the reference */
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

static gboolean
add_frame (const PetriFrame *frame, gpointer data)
{
  Search *self = data;
  GArray *frames = g_array_index (self->found->stacks, PetriLiveStack, self->next.thread).frames;

  self->next.frame = frames->len;
  g_array_append_vals (frames, frame, 1);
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

  PetriLiveStack stack = { thread->object, g_array_new (FALSE, FALSE, sizeof (PetriFrame)) };
  self->next.thread = self->found->stacks->len;
  g_array_append_val (self->found->stacks, stack);
  add_root (self, PETRI_ROOT_THREAD, thread->object);
  petri_vm.engine->walk_frame_refs (thread, add_frame, add_local, self);
}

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

PetriLiveRoots *
petri_live_roots_new (void)
{
  PetriLiveRoots *self = g_new (PetriLiveRoots, 1);
  g_autoptr (GHashTable) explained = g_hash_table_new (NULL, NULL);
  Search search = { { add_slot, add_used_class }, self, explained };

  self->roots = g_array_new (FALSE, FALSE, sizeof (PetriLiveRoot));
  self->stacks = g_array_new (FALSE, FALSE, sizeof (PetriLiveStack));
  petri_classes_foreach (add_permanent_class, &search);
  petri_threads_foreach (add_thread, &search);
  search.next.kind = PETRI_ROOT_GLOBAL;
  petri_heap.host->visit_roots (PETRI_ROOTS_GLOBAL, &search.visitor);
  search.next.kind = PETRI_ROOT_HANDLE;
  petri_heap.host->visit_roots (PETRI_ROOTS_THREADS, &search.visitor);
  return self;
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
