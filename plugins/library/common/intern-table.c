/* The table of interned strings. It holds them weakly, and drops the dead when it fills up. */
#include "intern-table.h"
#include "classes/classes.h"
#include "common.h"
#include "string-contents.h"

#define SHARD_BITS 5
#define MINIMUM_CAPACITY 256

typedef struct
{
  PetriRef *root; /* NULL in an unused entry */
  guint32 hash;
} Entry;

/* Open addressing, at most half full. */
typedef struct
{
  Entry *entries;
  gsize capacity;
  gsize used;
  GMutex lock;
} __attribute__ ((aligned (64))) Shard;

/* By the top bits of the hash, so that threads seldom want the same lock. */
static Shard shards[1 << SHARD_BITS];

/* Not String.hashCode (), whose collisions are easy to come by. */
static guint32
hash_contents (PetriStringContents contents)
{
  guint32 hash = 2166136261U;

  for (gsize i = 0; i < contents.size; i++)
    hash = (hash ^ contents.bytes[i]) * 16777619U;
  return hash ^ hash >> 15;
}

static gboolean
has_contents (PetriThread *thread, PetriRef string, PetriStringContents wanted)
{
  PetriStringContents contents = petri_string_get_contents (thread, string);

  return contents.size == wanted.size && contents.is_wide == wanted.is_wide
         && memcmp (contents.bytes, wanted.bytes, wanted.size) == 0;
}

static void
insert (Shard *shard, Entry entry)
{
  gsize index = entry.hash & (shard->capacity - 1);

  while (shard->entries[index].root != NULL)
    index = (index + 1) & (shard->capacity - 1);
  shard->entries[index] = entry;
  shard->used++;
}

static void
rebuild (Shard *shard)
{
  g_autofree Entry *old = shard->entries;
  gsize live = 0;

  for (gsize i = 0; i < shard->capacity; i++)
    if (old[i].root != NULL && *old[i].root != PETRI_NULL)
      old[live++] = old[i];
    else if (old[i].root != NULL)
      petri_root_free (old[i].root);

  shard->capacity = MAX (MINIMUM_CAPACITY, (gsize) 1 << g_bit_storage (live * 3));
  shard->entries = g_new0 (Entry, shard->capacity);
  shard->used = 0;
  for (gsize i = 0; i < live; i++)
    insert (shard, old[i]);
}

/* Returns the interned string with these contents. If there is none, @candidate becomes it, unless
 * that is null. */
static PetriRef
find_or_add (PetriThread *thread, PetriStringContents contents, guint32 hash, PetriRef candidate)
{
  Shard *shard = &shards[hash >> (32 - SHARD_BITS)];
  g_autoptr (GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new (&shard->lock);
  PetriRef *reusable = NULL;

  if (shard->used >= shard->capacity / 2)
    rebuild (shard);
  for (gsize i = hash & (shard->capacity - 1); shard->entries[i].root != NULL;
       i = (i + 1) & (shard->capacity - 1))
    if (shard->entries[i].hash == hash)
      {
        PetriRef string = petri_heap_read_weak (thread, shard->entries[i].root);

        if (string != PETRI_NULL && has_contents (thread, string, contents))
          return string;
        /* Otherwise a text that is interned and dropped again and again would lengthen its chain.
         */
        if (string == PETRI_NULL && candidate != PETRI_NULL)
          reusable = shard->entries[i].root;
      }
  if (reusable != NULL)
    petri_root_set (reusable, candidate);
  else if (candidate != PETRI_NULL)
    insert (shard, (Entry){ petri_root_new (PETRI_TABLE_WEAK, candidate), hash });
  return candidate;
}

PetriRef
petri_string_intern (PetriThread *thread, PetriRef string)
{
  PetriStringContents contents = petri_string_get_contents (thread, string);

  return find_or_add (thread, contents, hash_contents (contents), string);
}

PetriRef
petri_string_intern_text (PetriThread *thread, const char *text)
{
  g_autofree gpointer buffer = NULL;

  if (text == NULL)
    return PETRI_NULL;

  PetriStringContents contents = petri_string_decode (text, &buffer);
  guint32 hash = hash_contents (contents);
  PetriRef string = find_or_add (thread, contents, hash, PETRI_NULL);
  if (string != PETRI_NULL)
    return string;

  string = petri_string_new_with_contents (thread, contents);
  return string != PETRI_NULL ? find_or_add (thread, contents, hash, string) : PETRI_NULL;
}

gsize
petri_interned_strings_foreach (PetriThread *thread, void (*visit) (PetriRef string, gpointer data),
                                gpointer data)
{
  gsize capacity = 0;

  for (Shard *shard = shards; shard < shards + G_N_ELEMENTS (shards); shard++)
    {
      g_autoptr (GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new (&shard->lock);

      for (gsize i = 0; i < shard->capacity; i++)
        {
          PetriRef *root = shard->entries[i].root;
          PetriRef string = root != NULL ? petri_heap_read_weak (thread, root) : PETRI_NULL;

          if (string != PETRI_NULL)
            visit (string, data);
        }
      capacity += shard->capacity;
    }
  return capacity;
}

/* Under Java 6's model a string that enters the table takes room among the classes. */
static gboolean
count_if_new (PetriThread *thread, PetriRef string)
{
  PetriStringContents contents = petri_string_get_contents (thread, string);
  gsize size =
      petri_base_classes.string->instance_size + PETRI_ARRAY_ELEMENTS_OFFSET + contents.size;

  return find_or_add (thread, contents, hash_contents (contents), PETRI_NULL) != PETRI_NULL
         || petri_metadata_count_string (thread, string, size);
}

PETRI_NATIVE (intern)
{
  if (petri_metadata_counts_strings () && !count_if_new (thread, arguments[0].ref))
    return PETRI_VOID;
  return PETRI_REF (petri_string_intern (thread, arguments[0].ref));
}

PETRI_NATIVES (string, "java/lang/String", { "intern", intern });
