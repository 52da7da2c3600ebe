/* Tags. Each is a weak root, found by its object's identity hash. So no collector need know of
 * them, and a table stays as it is when objects move. */
#include "tags.h"
#include "facts/facts.h"
#include "posting.h"

#define FEWEST_TO_SWEEP 1024

typedef struct Tag
{
  struct Tag *next; /* with the same hash */
  PetriRef *root;
  jlong value;
} Tag;

typedef struct PetriTags
{
  GHashTable *chains; /* by hash; each starts with a Tag */
  guint sweep_limit;  /* the dead are dropped when there are this many chains */
  GArray *freed;      /* of jlong */
} PetriTags;

/* For every environment's table. */
static GMutex lock;

static PetriTags *
get_table (PetriJvmtiEnv *env)
{
  if (env->tags == NULL)
    env->tags = g_memdup2 (&(PetriTags){ g_hash_table_new (NULL, NULL), FEWEST_TO_SWEEP,
                                         g_array_new (FALSE, FALSE, sizeof (jlong)) },
                           sizeof (PetriTags));
  return env->tags;
}

static void
remove_tag (Tag **link)
{
  g_autofree Tag *tag = *link;

  petri_root_free (tag->root);
  *link = tag->next;
}

/* Drops the tags of the dead, or with @drops_all every tag. */
static void
sweep (PetriJvmtiEnv *env, gboolean drops_all)
{
  PetriTags *self = get_table (env);
  gboolean listens = (petri_jvmti_get_events_for (env, PETRI_NULL)
                      & PETRI_JVMTI_EVENT_BIT (JVMTI_EVENT_OBJECT_FREE))
                     != 0;
  GHashTableIter chains;
  Tag *first;

  g_hash_table_iter_init (&chains, self->chains);
  while (g_hash_table_iter_next (&chains, NULL, (gpointer *) &first))
    {
      for (Tag **link = &first; *link != NULL;)
        if (!drops_all && __atomic_load_n ((*link)->root, __ATOMIC_RELAXED) != PETRI_NULL)
          link = &(*link)->next;
        else
          {
            g_array_append_vals (self->freed, &(*link)->value, listens ? 1 : 0);
            remove_tag (link);
          }
      if (first != NULL)
        g_hash_table_iter_replace (&chains, first);
      else
        g_hash_table_iter_remove (&chains);
    }
  self->sweep_limit = MAX (FEWEST_TO_SWEEP, 2 * g_hash_table_size (self->chains));
}

/* The link in the chain that leads to the tag of @ref, or that ends the chain. */
static Tag **
find_link (PetriThread *thread, Tag **link, PetriRef ref)
{
  while (*link != NULL && petri_heap_read_weak (thread, (*link)->root) != ref)
    link = &(*link)->next;
  return link;
}

/* 0 if none has been drawn, and then the object has no tag. */
static gint32
peek_hash (PetriRef ref)
{
  return petri_header_get_hash (petri_object_get_header (petri_ref_get_object (ref)));
}

jlong
petri_tags_get (PetriThread *thread, PetriJvmtiEnv *env, PetriRef ref)
{
  gint32 hash = peek_hash (ref);
  if (hash == 0)
    return 0;

  g_autoptr (GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new (&lock);
  Tag *first = g_hash_table_lookup (get_table (env)->chains, GINT_TO_POINTER (hash));
  const Tag *tag = *find_link (thread, &first, ref);
  return tag != NULL ? tag->value : 0;
}

void
petri_tags_set (PetriThread *thread, PetriJvmtiEnv *env, PetriRef ref, jlong tag)
{
  gpointer hash = GINT_TO_POINTER (petri_heap_get_identity_hash (thread, ref));
  g_autoptr (GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new (&lock);
  PetriTags *self = get_table (env);

  if (g_hash_table_size (self->chains) >= self->sweep_limit)
    sweep (env, FALSE);

  Tag *first = g_hash_table_lookup (self->chains, hash);
  Tag **link = find_link (thread, &first, ref);
  if (*link != NULL && tag != 0)
    (*link)->value = tag;
  else if (*link != NULL)
    remove_tag (link);
  else if (tag != 0)
    *link = g_memdup2 (&(Tag){ NULL, petri_root_new (PETRI_TABLE_WEAK, ref), tag }, sizeof (Tag));

  if (first != NULL)
    g_hash_table_insert (self->chains, hash, first);
  else
    g_hash_table_remove (self->chains, hash);
}

GArray *
petri_tags_list (PetriThread *thread, PetriJvmtiEnv *env, const jlong *tags, gsize count)
{
  g_autoptr (GHashTable) wanted = g_hash_table_new (g_int64_hash, g_int64_equal);
  g_autoptr (GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new (&lock);
  GArray *list = g_array_new (FALSE, FALSE, sizeof (PetriTagged));
  GHashTableIter chains;
  Tag *tag;

  for (gsize i = 0; i < count; i++)
    g_hash_table_add (wanted, (gpointer) &tags[i]);
  g_hash_table_iter_init (&chains, get_table (env)->chains);
  while (g_hash_table_iter_next (&chains, NULL, (gpointer *) &tag))
    for (; tag != NULL; tag = tag->next)
      if (tags == NULL || g_hash_table_contains (wanted, &tag->value))
        {
          PetriTagged tagged = { petri_heap_read_weak (thread, tag->root), tag->value };

          g_array_append_vals (list, &tagged, tagged.ref != PETRI_NULL ? 1 : 0);
        }
  return list;
}

GArray *
petri_tags_take_freed (PetriJvmtiEnv *env)
{
  g_autoptr (GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new (&lock);

  sweep (env, FALSE);
  GArray *freed = env->tags->freed;
  env->tags->freed = g_array_new (FALSE, FALSE, sizeof (jlong));
  return freed;
}

/* Only a running thread may free roots. */
static void
env_disposed (PetriThread *thread, PetriJvmtiEnv *env)
{
  g_autoptr (GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new (&lock);

  if (thread != NULL && env->tags != NULL)
    sweep (env, TRUE);
}

jlong
petri_jvmti_get_object_size (PetriRef ref)
{
  const PetriClass *mirrored = petri_jvmti_find_mirrored (ref);
  gsize size = petri_object_get_size (&petri_shapes, petri_ref_get_object (ref));

  if (mirrored != NULL && mirrored->statics != NULL && *mirrored->statics != PETRI_NULL)
    size += petri_object_get_size (&petri_shapes, petri_ref_get_object (*mirrored->statics));
  return (jlong) size;
}

#define ENTER_OBJECT(self, thread, ref)                        \
  PETRI_JVMTI_ENTER (self, thread, PETRI_PHASE_START_OR_LIVE); \
  PetriRef ref;                                                \
  PETRI_JVMTI_TRY (petri_jvmti_get_object (thread, object, &ref))

static jvmtiError
get_object_size (jvmtiEnv *env, jobject object, jlong *size)
{
  ENTER_OBJECT (self, thread, ref);
  PETRI_JVMTI_ANSWER (size, petri_jvmti_get_object_size (ref));
}

static jvmtiError
get_object_hash_code (jvmtiEnv *env, jobject object, jint *hash)
{
  ENTER_OBJECT (self, thread, ref);
  PETRI_JVMTI_ANSWER (hash, petri_heap_get_identity_hash (thread, ref));
}

static jvmtiError
get_tag (jvmtiEnv *env, jobject object, jlong *tag)
{
  ENTER_OBJECT (self, thread, ref);
  PETRI_JVMTI_NEED (self, can_tag_objects);
  PETRI_JVMTI_ANSWER (tag, petri_tags_get (thread, self, ref));
}

static jvmtiError
set_tag (jvmtiEnv *env, jobject object, jlong tag)
{
  ENTER_OBJECT (self, thread, ref);
  PETRI_JVMTI_NEED (self, can_tag_objects);
  petri_tags_set (thread, self, ref, tag);
  return JVMTI_ERROR_NONE;
}

static jvmtiError
get_objects_with_tags (jvmtiEnv *env, jint tag_count, const jlong *tags, jint *count,
                       jobject **objects, jlong **their_tags)
{
  PETRI_JVMTI_ENTER (self, thread, PETRI_PHASE_LIVE);
  PETRI_JVMTI_NEED (self, can_tag_objects);
  PETRI_JVMTI_REQUIRE (tag_count >= 0, ILLEGAL_ARGUMENT);
  PETRI_JVMTI_REQUIRE (tags != NULL && count != NULL, NULL_POINTER);
  for (jint i = 0; i < tag_count; i++)
    PETRI_JVMTI_REQUIRE (tags[i] != 0, ILLEGAL_ARGUMENT);

  g_autoptr (GArray) found = petri_tags_list (thread, self, tags, tag_count);
  PETRI_JVMTI_REQUIRE (objects == NULL || petri_thread_ensure_handles (thread, found->len),
                       OUT_OF_MEMORY);
  *count = (jint) found->len;
  if (objects != NULL)
    *objects = g_new (jobject, found->len);
  if (their_tags != NULL)
    *their_tags = g_new (jlong, found->len);
  for (guint i = 0; i < found->len; i++)
    {
      if (objects != NULL)
        (*objects)[i] = petri_jni_new_local (thread, g_array_index (found, PetriTagged, i).ref);
      if (their_tags != NULL)
        (*their_tags)[i] = g_array_index (found, PetriTagged, i).tag;
    }
  return JVMTI_ERROR_NONE;
}

static void
start (PetriJvmtiTable *table)
{
  table->GetObjectSize = get_object_size;
  table->GetObjectHashCode = get_object_hash_code;
  table->GetTag = get_tag;
  table->SetTag = set_tag;
  table->GetObjectsWithTags = get_objects_with_tags;
}

const PetriJvmtiArea petri_jvmti_tags_area = { start,
                                               { .named = { .can_tag_objects = 1 } },
                                               .env_disposed = env_disposed };
