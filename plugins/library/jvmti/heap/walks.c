/* IterateThroughHeap () and FollowReferences (). */
#include "walk.h"

jvmtiError
petri_walk_set_class (PetriWalk *self, jclass mirror)
{
  PetriClass *klass = NULL;

  if (mirror != NULL)
    PETRI_JVMTI_TRY (petri_jvmti_get_class (self->thread, mirror, &klass));
  self->only_class = klass;
  return JVMTI_ERROR_NONE;
}

static void
report_object (PetriWalk *self, PetriRef ref)
{
  PetriSubject subject = petri_walk_describe (self, ref);

  if (!petri_walk_wants (self, &subject))
    return;
  if (self->callbacks.heap_iteration_callback != NULL)
    petri_walk_settle (self, &subject,
                       self->callbacks.heap_iteration_callback (subject.class_tag, subject.size,
                                                                &subject.tag, subject.length,
                                                                self->data));
  petri_walk_report_primitives (self, &subject);
}

/* An agent could revive any object that it is shown, by tagging it, and garbage may point anywhere.
 * So it is shown what the roots reach, and the tagged objects that are still there. */
void
petri_walk_iterate (PetriWalk *self)
{
  g_autoptr (GHashTable) numberings = self->numberings = g_hash_table_new (NULL, NULL);

  petri_world_stop (self->thread);
  g_autoptr (GArray) tagged = petri_tags_list (self->thread, self->env, NULL, 0);
  g_autoptr (PetriObjectSet) objects = self->heap_filter & JVMTI_HEAP_FILTER_UNTAGGED
                                           ? petri_object_set_new ()
                                           : petri_object_set_new_reachable ();

  for (guint i = 0; i < tagged->len; i++)
    petri_object_set_add (objects, g_array_index (tagged, PetriTagged, i).ref);
  for (PetriRef ref = PETRI_NULL;
       !self->is_aborted && (ref = petri_object_set_next (objects, ref)) != PETRI_NULL;)
    {
      PetriRef alive = petri_walk_adopt (self, ref);

      if (alive != PETRI_NULL)
        report_object (self, alive);
    }
  petri_world_resume ();
}

void
petri_walk_follow (PetriWalk *self, jobject start)
{
  g_autoptr (GHashTable) numberings = self->numberings = g_hash_table_new (NULL, NULL);
  g_autoptr (GArray) unvisited = self->unvisited = g_array_new (FALSE, FALSE, sizeof (PetriRef));

  petri_world_stop (self->thread);
  g_autoptr (PetriObjectSet) met = self->met = petri_object_set_new ();
  self->is_from_roots = start == NULL;
  if (self->is_from_roots)
    petri_walk_report_roots (self);
  else if (petri_jni_get_ref (self->thread, start) != PETRI_NULL)
    petri_walk_schedule (self, petri_jni_get_ref (self->thread, start));
  while (unvisited->len > 0 && !self->is_aborted)
    {
      PetriRef ref = g_array_index (unvisited, PetriRef, unvisited->len - 1);

      g_array_set_size (unvisited, unvisited->len - 1);
      petri_walk_visit (self, ref);
    }
  petri_world_resume ();
}

#define ENTER_WALK(walk)                                                  \
  PETRI_JVMTI_ENTER (self, thread, PETRI_PHASE_LIVE);                     \
  PETRI_JVMTI_NEED (self, can_tag_objects);                               \
  PETRI_JVMTI_REQUIRE (callbacks != NULL, NULL_POINTER);                  \
  PetriWalk walk = { thread, self, *callbacks, (gpointer) data, filter }; \
  PETRI_JVMTI_TRY (petri_walk_set_class (&(walk), mirror))

static jvmtiError
iterate_through_heap (jvmtiEnv *env, jint filter, jclass mirror,
                      const jvmtiHeapCallbacks *callbacks, const void *data)
{
  ENTER_WALK (walk);
  petri_walk_iterate (&walk);
  return JVMTI_ERROR_NONE;
}

static jvmtiError
follow_references (jvmtiEnv *env, jint filter, jclass mirror, jobject start,
                   const jvmtiHeapCallbacks *callbacks, const void *data)
{
  ENTER_WALK (walk);
  petri_walk_follow (&walk, start);
  return JVMTI_ERROR_NONE;
}

static void
start (PetriJvmtiTable *table)
{
  table->IterateThroughHeap = iterate_through_heap;
  table->FollowReferences = follow_references;
}

const PetriJvmtiArea petri_jvmti_walks_area = { start };
