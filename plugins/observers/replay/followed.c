/* Chooses a few of the program's objects, from its static fields and its frames, and follows each
 * through a weak root, which keeps nothing alive. */
#include "replay.h"

#include <petri/loader.h>
#include <petri/type-name.h>
#include <petri/vm.h>

#define MOST_FOLLOWED 6
#define MOST_NEW_IN_A_PAUSE 2
#define MOST_SEARCHED 2000
#define MOST_ELEMENTS 32

/* An old object that has lain still for this many pauses gives way to a young one. */
#define PATIENCE 12

typedef enum
{
  STAYED,
  MOVED,
  DIED,
  DROPPED,
} Fate;

typedef struct
{
  PetriRef *root; /* NULL for a vacancy */
  guint number;
  gint class_name; /* texts */
  gint origin;
  const PetriObject *address;
  char *state;
  guint still_pauses;
} Followed;

typedef struct
{
  PetriRef ref;
  const PetriClass *owner;
  const char *member; /* the field or the method from which it was reached */
  gboolean is_in_frame;
  gboolean is_direct;
} Candidate;

typedef struct
{
  GArray *queue;
  GHashTable *seen;
  Candidate next; /* all but the reference */
} Search;

static Followed followed[MOST_FOLLOWED];
static guint last_number;
static GString *dropped; /* changes that the next review passes on */

static gboolean
is_programs (const PetriClass *klass)
{
  return !klass->loader->is_privileged
         && !(klass->flags & (PETRI_CLASS_UNCHECKED | PETRI_CLASS_HIDDEN));
}

static void
offer (Search *self, PetriRef ref)
{
  self->next.ref = ref = petri_collector_resolve (petri_heap.collector, ref);
  if (ref != PETRI_NULL && self->queue->len < MOST_SEARCHED
      && g_hash_table_add (self->seen, GUINT_TO_POINTER (ref)))
    g_array_append_val (self->queue, self->next);
}

static void
offer_slot (PetriRef *slot, gpointer self)
{
  offer (self, *slot);
}

static void
offer_statics (PetriClass *klass, gpointer data)
{
  Search *self = data;

  if (!is_programs (klass) || klass->statics == NULL || *klass->statics == PETRI_NULL)
    return;
  for (const PetriField *field = klass->fields; field < klass->fields + klass->field_count; field++)
    if ((field->access & PETRI_ACC_STATIC) && field->type == PETRI_TYPE_REFERENCE)
      {
        self->next = (Candidate){ .owner = klass, .member = field->name, .is_direct = TRUE };
        offer_slot (petri_ref_get_field (*klass->statics, field->offset), self);
      }
}

static gboolean
enter_frame (const PetriFrame *frame, gpointer self)
{
  ((Search *) self)->next =
      (Candidate){ PETRI_NULL, frame->method->owner, frame->method->name, TRUE, TRUE };
  return TRUE;
}

static void
offer_local (gint local, PetriRef ref, gpointer self)
{
  if (is_programs (((Search *) self)->next.owner))
    offer (self, ref);
}

static void
offer_frames (PetriThread *thread, gpointer self)
{
  petri_vm.engine->walk_frame_refs (thread, enter_frame, offer_local, self);
}

static void
offer_contents (Search *self, Candidate holder)
{
  PetriObject *object = petri_ref_get_object (holder.ref);

  self->next = holder;
  self->next.is_direct = FALSE;
  if (petri_ref_get_class (holder.ref)->element_type != PETRI_TYPE_REFERENCE)
    return petri_object_foreach_slot (&petri_shapes, object, offer_slot, self);

  gint64 length = petri_object_get_length (object);
  for (gint64 i = 0; i < length; i += length / MOST_ELEMENTS + 1)
    offer (self, ((PetriRef *) petri_object_get_elements (object))[i]);
}

/* Through these the search would stray into the JDK's own objects. */
static gboolean
is_machinery (const PetriClass *klass)
{
  return klass == petri_base_classes.class
         || petri_class_extends_boot_class (klass, "java/lang/ClassLoader")
         || petri_class_extends_boot_class (klass, "java/lang/Thread");
}

static gboolean
is_young (PetriRef ref)
{
  PetriCollector *collector = petri_heap.collector;

  return collector->is_young != NULL && collector->is_young (collector, ref);
}

/* "PANEL,OFFSET,NAME,AGE"; only a young object has an age. */
static char *
describe_state (PetriRef ref, const PetriHeapMap *map)
{
  const PetriObject *object = petri_ref_get_object (ref);
  GString *state = g_string_new (NULL);

  petri_frame_append_place (state, map, object);
  g_string_append_printf (state, ",%d",
                          is_young (ref) ? (gint) petri_header_get_age (object->header) : -1);
  return g_string_free (state, FALSE);
}

static void
let_go (Followed *self, Fate fate, GString *changes)
{
  g_string_append_printf (petri_next_element (changes), "[%u,%d]", self->number, fate);
  petri_root_free (self->root);
  g_free (self->state);
  *self = (Followed){ NULL };
}

static Followed *
find_vacancy (void)
{
  Followed *stillest = followed;

  for (Followed *each = followed; each < followed + MOST_FOLLOWED; each++)
    if (each->root == NULL)
      return each;
    else if (each->still_pauses > stillest->still_pauses)
      stillest = each;
  return stillest->still_pauses >= PATIENCE && petri_heap.collector->is_young != NULL ? stillest
                                                                                      : NULL;
}

static char *
describe_origin (const Candidate *candidate)
{
  g_autofree char *owner = petri_class_dup_java_name (candidate->owner);

  return g_strdup_printf ("%s %s.%s%s", candidate->is_direct ? "found in" : "found through",
                          strrchr (owner, '.') != NULL ? strrchr (owner, '.') + 1 : owner,
                          candidate->member, candidate->is_in_frame ? "()" : "");
}

/* Unless the user has named classes, no two are of one class and one origin. */
static gboolean
try_to_follow (const Candidate *candidate, GString *arrivals, const PetriHeapMap *map)
{
  const char *const *wanted = petri_settings.get_list ("replay.follow");
  g_autofree char *class_name = petri_class_dup_type_name (petri_ref_get_class (candidate->ref));
  gboolean is_wanted = *wanted == NULL;

  for (const char *const *pattern = wanted; *pattern != NULL; pattern++)
    is_wanted |= g_pattern_match_simple (*pattern, class_name);
  if (!is_wanted)
    return FALSE;

  g_autofree char *origin = describe_origin (candidate);
  Followed chosen = { .class_name = petri_texts_add (class_name),
                      .origin = petri_texts_add (origin),
                      .address = petri_ref_get_object (candidate->ref) };
  for (const Followed *each = followed; each < followed + MOST_FOLLOWED; each++)
    if (each->root != NULL
        && (petri_collector_resolve (petri_heap.collector, *each->root) == candidate->ref
            || (*wanted == NULL && each->class_name == chosen.class_name
                && each->origin == chosen.origin)))
      return FALSE;

  Followed *place = find_vacancy ();
  if (place->root != NULL)
    let_go (place, DROPPED, dropped);
  chosen.root = petri_root_new (PETRI_TABLE_WEAK, candidate->ref);
  chosen.number = ++last_number;
  chosen.state = describe_state (candidate->ref, map);
  *place = chosen;
  g_string_append_printf (petri_next_element (arrivals), "[%u,%d,%d,%zu,%s]", chosen.number,
                          chosen.class_name, chosen.origin,
                          petri_object_get_size (&petri_shapes, chosen.address), chosen.state);
  return TRUE;
}

void
petri_followed_choose (GString *arrivals, const PetriHeapMap *map)
{
  g_autoptr (GArray) queue = g_array_new (FALSE, FALSE, sizeof (Candidate));
  g_autoptr (GHashTable) seen = g_hash_table_new (NULL, NULL);
  Search search = { queue, seen };
  guint added = 0;

  if (dropped == NULL)
    dropped = g_string_new (NULL);
  if (find_vacancy () == NULL || petri_base_classes.object_array == NULL)
    return;
  petri_classes_foreach (offer_statics, &search);
  petri_threads_foreach (offer_frames, &search);
  for (guint i = 0; i < queue->len && added < MOST_NEW_IN_A_PAUSE && find_vacancy () != NULL; i++)
    {
      Candidate candidate = g_array_index (queue, Candidate, i);

      if (is_machinery (petri_ref_get_class (candidate.ref)))
        continue;
      if (petri_heap.collector->is_young == NULL || is_young (candidate.ref))
        added += try_to_follow (&candidate, arrivals, map);
      offer_contents (&search, candidate);
    }
}

void
petri_followed_review (GString *changes, const PetriHeapMap *map)
{
  g_string_append (changes, dropped->str);
  g_string_truncate (dropped, 0);
  for (Followed *each = followed; each < followed + MOST_FOLLOWED; each++)
    {
      if (each->root != NULL
          && petri_collector_resolve (petri_heap.collector, *each->root) == PETRI_NULL)
        let_go (each, DIED, changes);
      if (each->root == NULL)
        continue;

      g_autofree char *before = each->state;
      PetriRef ref = petri_collector_resolve (petri_heap.collector, *each->root);
      Fate fate = each->address != petri_ref_get_object (ref) ? MOVED : STAYED;
      each->address = petri_ref_get_object (ref);
      each->state = describe_state (ref, map);
      each->still_pauses++;
      if (fate == STAYED && g_str_equal (before, each->state))
        continue;
      each->still_pauses = 0;
      g_string_append_printf (petri_next_element (changes), "[%u,%d,%s]", each->number, fate,
                              each->state);
    }
}
