/* References on their way from the collector to the class library. They wait outside the heap, so
 * that a collector need not link them, nor keep its remembered sets right for those links. */
#include "common.h"
#include "natives/reference.h"

#include <petri/events.h>
#include <string.h>

/* Batches are never resized, because a collector may still hold their slots. */
typedef struct
{
  gsize taken;
  gsize count;
  PetriRef references[];
} Batch;

/* A stack, so that taking some changes no other's number while a collector goes through them. */
static GPtrArray *batches;
static GMutex mutex;
static guint32 is_awaited;

static guint
count_batches (void)
{
  return batches != NULL ? batches->len : 0;
}

static void
announce (const PetriEvent *event, gpointer unused)
{
  if (petri_pending_references_exist ()
      && __atomic_exchange_n (&is_awaited, FALSE, __ATOMIC_SEQ_CST))
    petri_scheduler_wake (&is_awaited, G_MAXUINT);
}

void
petri_pending_references_add (const PetriRef *references, gsize count)
{
  if (count == 0)
    return;

  Batch *batch = g_malloc (sizeof *batch + count * sizeof (PetriRef));
  *batch = (Batch){ .count = count };
  memcpy (batch->references, references, count * sizeof (PetriRef));

  g_mutex_lock (&mutex);
  batches = batches ?: g_ptr_array_new_with_free_func (g_free);
  g_ptr_array_add (batches, batch);
  g_mutex_unlock (&mutex);
  if (petri_heap_get_pause () == NULL)
    announce (NULL, NULL);
}

void
petri_pending_references_start (void)
{
  petri_events_subscribe (PETRI_EVENT_BIT (PETRI_EVENT_PAUSE_DONE), announce, NULL);
}

gboolean
petri_pending_references_visit (guint chunk, PetriRootVisitor *visitor)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&mutex);

  if (chunk >= count_batches ())
    return FALSE;

  Batch *batch = batches->pdata[chunk];
  for (gsize i = batch->taken; i < batch->count; i++)
    visitor->visit (visitor, &batch->references[i]);
  return TRUE;
}

PetriRef
petri_pending_references_take (PetriThread *thread)
{
  PetriRef reference = PETRI_NULL;

  g_mutex_lock (&mutex);
  if (count_batches () > 0)
    {
      Batch *batch = batches->pdata[batches->len - 1];

      reference = batch->references[batch->taken++];
      if (batch->taken == batch->count)
        g_ptr_array_remove_index (batches, batches->len - 1);
    }
  g_mutex_unlock (&mutex);
  return petri_heap_read_weak (thread, &reference);
}

gboolean
petri_pending_references_exist (void)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&mutex);

  return count_batches () > 0;
}

void
petri_pending_references_await (PetriThread *thread)
{
  for (;;)
    {
      __atomic_store_n (&is_awaited, TRUE, __ATOMIC_SEQ_CST);
      if (petri_pending_references_exist ())
        return;
      petri_thread_wait (thread, &is_awaited, TRUE, PETRI_FOREVER);
    }
}
