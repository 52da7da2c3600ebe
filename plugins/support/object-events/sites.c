/* Allocation sites. They are looked up for every object, so a cache without a lock comes first. */
#include <petri/object-events.h>

#include <petri/class-events.h>
#include <petri/debug-info.h>
#include <petri/readable-text.h>
#include <petri/type-name.h>
#include <petri/vm.h>

#define CACHE_BITS 15

typedef struct
{
  PetriMethod *method; /* NULL when the VM allocates with no Java code running */
  gint bci;
  PetriClassId id;
  PetriSite site; /* a copy, which saves a trip to memory */
} Instruction;

static const Instruction *cache[1 << CACHE_BITS];

static GMutex lock;
static GHashTable *instructions;
static GHashTable *sites_by_text;
static GPtrArray *sites;

static inline guint
hash (const PetriMethod *method, gint bci, PetriClassId id)
{
  guint64 bits = (guintptr) method + ((guint64) bci << 20) + ((guint64) id << 36);

  return (guint) (bits * 0x9e3779b97f4a7c15u >> 32);
}

static guint
hash_instruction (gconstpointer data)
{
  const Instruction *self = data;

  return hash (self->method, self->bci, self->id);
}

static gboolean
is_same_instruction (gconstpointer a, gconstpointer b)
{
  const Instruction *first = a, *second = b;

  return first->method == second->method && first->bci == second->bci && first->id == second->id;
}

/* With the world stopped. An unloaded class's id and addresses may be used again. */
static void
forget_instructions (const PetriEvent *event, gpointer data)
{
  if (event->class_event->step != PETRI_CLASS_STEP_UNLOAD || g_hash_table_size (instructions) == 0)
    return;
  memset (cache, 0, sizeof cache);
  g_hash_table_remove_all (instructions);
}

static char *
describe_frame (PetriMethod *method, gint bci)
{
  if (method == NULL)
    return g_strdup ("(the VM)");

  g_autofree char *owner = petri_class_dup_java_name (method->owner);
  const char *file = petri_method_get_source_file (method);
  gint line = petri_method_get_line (method, (guint) bci);
  if (file == NULL || line < 0)
    return g_strdup_printf ("%s.%s(%s)", owner, method->name, file ?: "Unknown Source");
  return g_strdup_printf ("%s.%s(%s:%d)", owner, method->name, file, line);
}

/* A class's statics lie in an object that is no instance of it. */
static gboolean
holds_statics (PetriClassId id)
{
  return petri_classes[id]->id != id;
}

static const PetriSite *
intern_site (const Instruction *instruction)
{
  g_autofree char *class_name = holds_statics (instruction->id)
                                    ? g_strdup ("(static fields)")
                                    : petri_class_dup_type_name (petri_classes[instruction->id]);
  g_autofree char *frame = describe_frame (instruction->method, instruction->bci);
  g_autofree char *text = g_strconcat (class_name, ";", frame, NULL);
  PetriSite *site = g_hash_table_lookup (sites_by_text, text);

  if (site != NULL)
    return site;
  site = g_new (PetriSite, 1);
  *site = (PetriSite){ sites->len, petri_text_dup_readable (class_name),
                       petri_text_dup_readable (frame), holds_statics (instruction->id) };
  g_ptr_array_add (sites, site);
  g_hash_table_insert (sites_by_text, g_steal_pointer (&text), site);
  return site;
}

static G_GNUC_NO_INLINE const Instruction *
intern_instruction (const Instruction *wanted)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);

  if (sites == NULL)
    {
      sites = g_ptr_array_new ();
      sites_by_text = g_hash_table_new (g_str_hash, g_str_equal);
      instructions = g_hash_table_new_full (hash_instruction, is_same_instruction, g_free, NULL);
      petri_events_subscribe (PETRI_EVENT_BIT (PETRI_EVENT_CLASS), forget_instructions, NULL);
    }

  Instruction *known = g_hash_table_lookup (instructions, wanted);
  if (known == NULL)
    {
      known = g_memdup2 (wanted, sizeof *wanted);
      known->site = *intern_site (wanted);
      g_hash_table_add (instructions, known);
    }
  return known;
}

typedef struct
{
  PetriClassId id;
  const Instruction *found;
} Search;

/* Compiled code has no frame for a native method that it does itself, such as clone (). */
static gboolean
can_be_site (const PetriFrame *frame)
{
  return frame->method == NULL
         || (frame->bci >= 0 && !(frame->method->marks & PETRI_MARK_HIDDEN)
             && !(frame->method->owner->flags & PETRI_CLASS_HIDDEN));
}

static gboolean
try_frame (const PetriFrame *frame, gpointer data)
{
  Search *search = data;
  const Instruction **entry =
      &cache[hash (frame->method, frame->bci, search->id) >> (32 - CACHE_BITS)];
  const Instruction *known = __atomic_load_n (entry, __ATOMIC_ACQUIRE);

  if (G_UNLIKELY (known == NULL || known->method != frame->method || known->bci != frame->bci
                  || known->id != search->id))
    {
      if (!can_be_site (frame))
        return TRUE;
      known = intern_instruction (&(Instruction){ frame->method, frame->bci, search->id });
      __atomic_store_n (entry, known, __ATOMIC_RELEASE);
    }
  search->found = known;
  return FALSE;
}

const PetriSite *
petri_site_find (PetriThread *thread, PetriRef ref)
{
  Search search = { petri_object_get_class_id (petri_ref_get_object (ref)) };

  petri_vm.engine->walk_frames (thread, try_frame, &search);
  if (search.found == NULL)
    try_frame (&(PetriFrame){ NULL }, &search);
  return &search.found->site;
}

const GPtrArray *
petri_sites_get_all (void)
{
  return sites;
}
