/* The events of allocation: samples of all objects, and the objects that no instruction makes.
 *
 * Engines make most objects inline, unseen. So that the next sample is not among those, the
 * thread's buffer is cut short at that byte. A filler plugs the rest, and the heap is in order
 * whatever happens next; if the buffer is still there when the thread comes back, it gets the rest
 * again. */
#include "facts/facts.h"
#include "posting.h"
#include "tags.h"
#include <math.h>
#include <petri/bytecode.h>

#define DEFAULT_INTERVAL (512 * 1024)

typedef struct
{
  gint interval; /* that the next was drawn for; with @has_drawn */
  gboolean has_drawn;
  guint64 next_sample; /* in the thread's allocated bytes */
  unsigned short dice[3];
  char *cut; /* where the buffer now ends */
  gsize cut_size;
  gboolean is_posting; /* what the agent allocates is left out */
} Sampler;

static __thread Sampler sampler;
static gint interval = DEFAULT_INTERVAL;
static typeof (petri_heap.collector->allocate) allocate;

static void
restore_buffer (PetriMutator *mutator)
{
  PetriObject *filler = (PetriObject *) g_steal_pointer (&sampler.cut);

  if (filler == NULL || mutator->limit != (char *) filler)
    return;
  memset (filler, 0, MIN (sampler.cut_size, PETRI_ARRAY_ELEMENTS_OFFSET));
  mutator->limit += sampler.cut_size;
  mutator->given_bytes += sampler.cut_size;
}

static void
cut_buffer (PetriMutator *mutator)
{
  guint64 allocated = petri_mutator_get_allocated_bytes (mutator);
  guint64 room = (MAX (sampler.next_sample, allocated) - allocated) / PETRI_OBJECT_ALIGNMENT
                 * PETRI_OBJECT_ALIGNMENT;

  if (room >= (guint64) (mutator->limit - mutator->cursor))
    return;
  sampler.cut = mutator->cursor + room;
  sampler.cut_size = (gsize) (mutator->limit - sampler.cut);
  petri_write_filler (sampler.cut, sampler.cut_size);
  mutator->limit = sampler.cut;
  mutator->given_bytes -= sampler.cut_size;
}

static gpointer
restore_and_allocate (PetriCollector *self, PetriMutator *mutator, gsize size, const char **failure)
{
  restore_buffer (mutator);
  return allocate (self, mutator, size, failure);
}

/* With exponential gaps every byte has the same chance, whatever pattern the program follows. */
static void
draw_next_sample (PetriThread *thread)
{
  if (!sampler.has_drawn)
    {
      g_autoptr (GRand) seeds = g_rand_new_with_seed (
          (guint32) (thread->serial ^ (guint64) petri_settings.get_number ("vm.seed") << 16));

      for (gsize i = 0; i < G_N_ELEMENTS (sampler.dice); i++)
        sampler.dice[i] = (unsigned short) g_rand_int (seeds);
    }
  sampler.has_drawn = TRUE;
  sampler.interval = g_atomic_int_get (&interval);
  sampler.next_sample = petri_mutator_get_allocated_bytes (&thread->mutator)
                        + (guint64) (-log (1 - erand48 (sampler.dice)) * sampler.interval);
}

/* Whether the bytes that the thread has just allocated include the next sample. */
static gboolean
has_passed_sample (const PetriThread *thread)
{
  if (!sampler.has_drawn || sampler.interval != g_atomic_int_get (&interval))
    return g_atomic_int_get (&interval) == 0;
  return petri_mutator_get_allocated_bytes (&thread->mutator) > sampler.next_sample;
}

static void
prepare_for_sample (PetriThread *thread, gboolean has_sampled)
{
  restore_buffer (&thread->mutator);
  if (!petri_jvmti_is_wanted (JVMTI_EVENT_SAMPLED_OBJECT_ALLOC))
    {
      sampler.interval = -1;
      return;
    }
  if (has_sampled || !sampler.has_drawn || sampler.interval != g_atomic_int_get (&interval))
    draw_next_sample (thread);
  cut_buffer (&thread->mutator);
}

static void
post_allocation (PetriThread *thread, jvmtiEvent event, const PetriRef *object)
{
  PETRI_JVMTI_FOR_LISTENERS (post, thread, event)
    {
      jobject local = petri_jni_new_local (thread, *object);
      jclass mirror = petri_jvmti_hold_class (thread, petri_ref_get_class (*object));
      jlong size = petri_jvmti_get_object_size (*object);

      PETRI_JVMTI_CALL (&post, jvmtiEventSampledObjectAlloc, post.jni, post.thread_object, local,
                        mirror, size);
    }
}

/* An agent can see the rest for itself, by rewriting bytecode and by wrapping JNI's functions. */
static gboolean
check_newest_frame (const PetriFrame *frame, gpointer is_by_vm)
{
  guint8 opcode = frame->bci >= 0 ? petri_method_get_code (frame->method)->bytes[frame->bci] : 0;

  *(gboolean *) is_by_vm = frame->bci < 0 ? frame->method->owner->loader == petri_boot_loader
                                          : opcode != PETRI_OP_NEW && opcode != PETRI_OP_NEWARRAY
                                                && opcode != PETRI_OP_ANEWARRAY
                                                && opcode != PETRI_OP_MULTIANEWARRAY;
  return FALSE;
}

/* A new mirror has no class yet, and agents know nothing of the holders of statics. */
static gboolean
may_be_shown (PetriRef ref)
{
  const PetriClass *klass = petri_ref_get_class (ref);

  return klass != petri_base_classes.class
         && klass->id == petri_object_get_class_id (petri_ref_get_object (ref));
}

static PetriRef
hear_allocation (PetriThread *thread, PetriRef ref)
{
  if (sampler.is_posting || thread->object == PETRI_NULL || !may_be_shown (ref))
    return ref;

  g_auto (PetriScope) scope = petri_scope_open (thread);
  const PetriRef *object = petri_handle_new (thread, ref);
  gboolean is_sample = has_passed_sample (thread);
  gboolean is_by_vm = FALSE;

  if (petri_jvmti_is_wanted (JVMTI_EVENT_VM_OBJECT_ALLOC))
    petri_vm.engine->walk_frames (thread, check_newest_frame, &is_by_vm);
  sampler.is_posting = TRUE;
  if (is_sample)
    post_allocation (thread, JVMTI_EVENT_SAMPLED_OBJECT_ALLOC, object);
  if (is_by_vm)
    post_allocation (thread, JVMTI_EVENT_VM_OBJECT_ALLOC, object);
  sampler.is_posting = FALSE;
  prepare_for_sample (thread, is_sample);
  return *object;
}

static gboolean
has_shared_buffer (void)
{
  return petri_heap.fast_path.kind == PETRI_FAST_PATH_SHARED_BUMP;
}

/* A buffer that all threads share cannot be cut for one, so nothing is made inline. */
static void
capabilities_changed (PetriThread *thread, PetriJvmtiEnv *env)
{
  if (env->capabilities.named.can_generate_sampled_object_alloc_events && has_shared_buffer ())
    petri_heap.max_inline_size = 0;
}

/* Other threads notice a change when their buffers run out. */
static void
listeners_changed (PetriThread *thread)
{
  static gint has_wrapped;

  if ((petri_jvmti_is_wanted (JVMTI_EVENT_SAMPLED_OBJECT_ALLOC)
       || petri_jvmti_is_wanted (JVMTI_EVENT_VM_OBJECT_ALLOC))
      && g_atomic_int_compare_and_exchange (&has_wrapped, FALSE, TRUE))
    {
      allocate = petri_heap.collector->allocate;
      g_atomic_pointer_set (&petri_heap.collector->allocate, restore_and_allocate);
      g_atomic_pointer_set (&petri_heap.allocated, hear_allocation);
    }
  if (thread != NULL && g_atomic_pointer_get (&petri_heap.allocated) != NULL)
    prepare_for_sample (thread, FALSE);
}

static jvmtiError
set_heap_sampling_interval (jvmtiEnv *env, jint bytes)
{
  PETRI_JVMTI_ENTER (self, thread, PETRI_PHASE_ONLOAD | PETRI_PHASE_LIVE);
  PETRI_JVMTI_NEED (self, can_generate_sampled_object_alloc_events);
  PETRI_JVMTI_REQUIRE (bytes >= 0, ILLEGAL_ARGUMENT);
  g_atomic_int_set (&interval, bytes);
  listeners_changed (thread);
  return JVMTI_ERROR_NONE;
}

/* A native thread may attach again, and then counts its bytes from zero. */
static void
thread_started (PetriThread *thread)
{
  sampler.has_drawn = FALSE;
}

#define SAMPLING                                              \
  {                                                           \
    .named = {.can_generate_sampled_object_alloc_events = 1 } \
  }

static void
start (PetriJvmtiTable *table)
{
  if (has_shared_buffer ())
    petri_jvmti_offer_only_on_load ((PetriCapabilities) SAMPLING);
  table->SetHeapSamplingInterval = set_heap_sampling_interval;
}

const PetriJvmtiArea petri_jvmti_allocations_area = {
  start,
  { .named = { .can_generate_sampled_object_alloc_events = 1,
               .can_generate_vm_object_alloc_events = 1 } },
  .solo_capabilities = SAMPLING,
  .capabilities_changed = capabilities_changed,
  .listeners_changed = listeners_changed,
  .thread_started = thread_started,
};
