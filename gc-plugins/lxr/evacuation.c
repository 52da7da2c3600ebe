/* Defragmentation. A trace tells which blocks hold little. The collector's thread then finds the
 * slots that refer into them, and the next pauses each empty one group of them.
 *
 * An object whose count is stuck stays where it is. Any other is in no root table, and few slots
 * hold it, so a pause's work is bounded by the group's size. No object is released until the last
 * group has gone, and so no remembered slot turns into something else. */
#include "lxr.h"

/* The heap is fragmented when less than this share of it is in free blocks. */
#define SCARCE_SHARE 16

/* The chosen blocks hold at most this share of the available bytes, live or free. */
#define CHOSEN_SHARE 2

/* Nanoseconds, at a guess, to move a byte and update the slots that refer to it. */
#define BYTE_TIME 4

/* Choosing. */

static gboolean
has_stuck_count (const OldSpace *self, gsize index)
{
  PetriRefRange refs = petri_range_get_refs (get_block_range (self, index, index + 1));
  const guint64 *words = get_count_word (self, refs.first);
  guint64 stuck = 0;

  for (gsize i = 0; i < refs.count / COUNTS_PER_WORD; i++)
    stuck |= find_counted (~words[i]) ^ LOWEST_COUNT_BITS;
  return stuck != 0;
}

/* In lines, if its objects were packed; 0 for a block that should stay. One with a stuck count can
 * give lines but not itself, and so weighs more than any other. */
static gsize
weigh (const OldSpace *self, gsize index, gsize fullest)
{
  const Block *block = &self->blocks[index];
  BlockState state = get_block_state (self, index);
  gsize lines = petri_align_up (block->live_bytes, PETRI_LINE_SIZE) / PETRI_LINE_SIZE;

  if (state < BLOCK_SPARSE || state > BLOCK_FULL || lines > fullest || block->is_refilled
      || block[0].entering != PETRI_NULL || block[1].entering != PETRI_NULL)
    return 0;
  return lines > 0 && has_stuck_count (self, index) ? fullest + lines : lines;
}

static gboolean
is_fragmented (const Lxr *self)
{
  const OldSpace *old = &self->old;
  gsize capacity = old->capacity * PETRI_BLOCK_SIZE;
  gsize used = capacity - MIN (capacity, old->available);
  gsize live = self->cycle.live_bytes + (old->taken - self->policy.first_taken);

  return old->free_bytes < capacity / SCARCE_SHARE || used - MIN (used, live) > old->available;
}

/* Returns how many bytes it has taken from what is available, now or for the copies. */
static gsize
add_to_group (Lxr *self, gsize index, gsize *group_bytes)
{
  Evacuation *evacuation = &self->evacuation;
  Block *block = &self->old.blocks[index];
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);

  if (get_block_state (&self->old, index) == BLOCK_OPEN)
    return 0;
  if (evacuation->group_count == 0
      || (double) ((*group_bytes + block->live_bytes) * BYTE_TIME) > lxr_get_copying_time (self))
    {
      evacuation->group_count++;
      *group_bytes = 0;
    }
  *group_bytes += block->live_bytes;
  block->group = (guint8) evacuation->group_count;
  petri_stack_push (&evacuation->groups[block->group].blocks, index);
  lxr_set_block_state (&self->old, index, BLOCK_EVACUATING);
  return count_line_bytes (block->free_lines) + block->live_bytes;
}

/* The emptiest first. */
gboolean
lxr_choose_groups (Lxr *self)
{
  Evacuation *evacuation = &self->evacuation;
  PetriStack by_weight[2 * PETRI_LINES_PER_BLOCK + 1] = { 0 };
  gsize fullest = PETRI_LINES_PER_BLOCK / (self->policy.always_defragments ? 1 : 2);
  gsize budget = self->old.available / CHOSEN_SHARE;
  gsize spent = 0, group_bytes = 0, count = 0;

  if (!self->policy.always_defragments && !is_fragmented (self))
    return FALSE;
  for (gsize i = 0; i < self->cycle.block_count; i++)
    petri_stack_push (&by_weight[weigh (&self->old, i, fullest)], i);
  petri_stack_clear (&by_weight[0]);
  for (PetriStack *blocks = by_weight; blocks < by_weight + G_N_ELEMENTS (by_weight); blocks++)
    {
      for (const guint64 *index = blocks->base; index < blocks->top; index++)
        if (spent < budget && evacuation->group_count < MOST_GROUPS)
          {
            spent += add_to_group (self, *index, &group_bytes);
            count++;
          }
      petri_stack_clear (blocks);
    }
  evacuation->next_group = 1;
  if (evacuation->group_count > 0)
    petri_report_decision (
        self->plan.host, "evacuate", count * PETRI_BLOCK_SIZE,
        "%zu of %zu available bytes are in free blocks; %u pauses will empty %zu more blocks",
        (gsize) self->old.free_bytes, (gsize) self->old.available, evacuation->group_count, count);
  return evacuation->group_count > 0;
}

/* Remembering. */

static guint
get_group (const Lxr *self, PetriRef ref)
{
  if (ref == PETRI_NULL || is_in_nursery (self, ref))
    return 0;
  return self->old.blocks[get_block_index (&self->old, petri_ref_get_address (ref))].group;
}

/* If the program changes the slot, a later batch will have it. */
static inline void
remember_slot (PetriRef *slot, gpointer data)
{
  Lxr *self = data;
  guint group = get_group (self, __atomic_load_n (slot, __ATOMIC_RELAXED));

  if (group >= self->evacuation.next_group
      && group != get_group (self, petri_address_get_ref (slot)))
    petri_stack_push (&self->evacuation.groups[group].slots, (guint64) slot);
}

/* A referent that was stored after its Reference had grown old is counted, and not pinned. */
PETRI_TEMPLATE void
foreach_slot (Lxr *self, PetriObject *object, PetriSlotFunc func)
{
  const PetriHost *host = self->plan.host;

  petri_object_foreach_slot (host->shapes, object, func, self);
  if (host->shapes->shapes[petri_object_get_class_id (object)].flags & PETRI_SHAPE_STRENGTH_MASK)
    func (petri_reference_get_referent (host, object), self);
}

static void
remember_object (PetriRef ref, PetriObject *object, gpointer self)
{
  foreach_slot (self, object, remember_slot);
}

void
lxr_remember_block (Lxr *self, gsize index)
{
  lxr_walk_block (&self->old, index, remember_object, self);
}

void
lxr_remember_batch (Lxr *self, const Batch *batch)
{
  for (const guint64 *slot = batch->slots.base; slot < batch->slots.top; slot++)
    remember_slot ((PetriRef *) *slot, self);
  for (const guint64 *pair = batch->promoted.base; pair < batch->promoted.top; pair += 2)
    petri_range_walk ((PetriRange){ (char *) pair[0], (char *) pair[1] }, self->plan.host->shapes,
                      remember_object, self);
}

/* Moving. */

typedef struct
{
  PetriRootVisitor visitor;
  Lxr *lxr;
  PetriStack survivors; /* the group's objects, where they are now */
  gsize moved_bytes;
} Move;

static void
move_object (PetriRef ref, PetriObject *object, gpointer data)
{
  Move *move = data;
  OldSpace *old = &move->lxr->old;
  gsize size = petri_object_get_size (move->lxr->plan.host->shapes, object);
  guint count = get_count (old, ref);

  if (count != STUCK && size <= PETRI_LARGEST_EVACUATED)
    {
      add_to_count (old, ref, -(gint) count);
      ref = petri_object_get_direct_ref (memcpy (lxr_make_room (move->lxr, size), object, size));
      add_to_count (old, ref, (gint) count);
      object->header = petri_header_forwarded_to (object->header, ref);
      move->moved_bytes += size;
    }
  petri_stack_push (&move->survivors, ref);
}

static PetriRef
forward (const Lxr *self, PetriRef ref)
{
  guint64 header = get_group (self, ref) != 0 ? petri_direct_ref_get_object (ref)->header : 0;

  return header & PETRI_HEADER_FORWARDED ? petri_header_get_forwardee (header) : ref;
}

static inline void
update_slot (PetriRef *slot, gpointer self)
{
  *slot = forward (self, *slot);
}

static void
update_root (PetriRootVisitor *visitor, PetriRef *slot)
{
  update_slot (slot, ((Move *) visitor)->lxr);
}

static void
update_entries (const Lxr *self, PetriStack *refs)
{
  for (guint64 *ref = refs->base; ref < refs->top; ref++)
    *ref = forward (self, (PetriRef) *ref);
}

static void
move_group (Lxr *self, const Group *group, PetriPause *pause)
{
  Move move = { { update_root }, self };

  for (const guint64 *index = group->blocks.base; index < group->blocks.top; index++)
    lxr_walk_block (&self->old, *index, move_object, &move);
  lxr_record_promotions (self);

  for (const guint64 *slot = group->slots.base; slot < group->slots.top; slot++)
    update_slot ((PetriRef *) *slot, self);
  for (const guint64 *ref = move.survivors.base; ref < move.survivors.top; ref++)
    foreach_slot (self, petri_direct_ref_get_object ((PetriRef) *ref), update_slot);
  self->plan.host->visit_roots (PETRI_ROOTS_THREADS, &move.visitor);
  update_entries (self, &self->roots);

  petri_stack_clear (&move.survivors);
  pause->copied_bytes += move.moved_bytes;
  self->plan.host->count_work (move.moved_bytes * 2);
}

gboolean
lxr_evacuate_group (Lxr *self, PetriPause *pause)
{
  Evacuation *evacuation = &self->evacuation;
  const Group *group = &evacuation->groups[evacuation->next_group++];
  gsize live_bytes = 0;

  for (const guint64 *index = group->blocks.base; index < group->blocks.top; index++)
    live_bytes += self->old.blocks[*index].live_bytes;

  /* The program may have taken the room that was meant for the copies. */
  if (self->old.available >= 2 * live_bytes)
    {
      move_group (self, group, pause);
      if (evacuation->next_group <= evacuation->group_count)
        return TRUE;
    }
  update_entries (self, &self->counting.dying);
  lxr_drop_groups (self);
  return FALSE;
}

void
lxr_drop_groups (Lxr *self)
{
  for (; self->evacuation.group_count > 0; self->evacuation.group_count--)
    {
      Group *group = &self->evacuation.groups[self->evacuation.group_count];

      for (const guint64 *index = group->blocks.base; index < group->blocks.top; index++)
        {
          self->old.blocks[*index].group = 0;
          self->old.blocks[*index].is_dirty = TRUE;
          self->counting.unswept_bytes += PETRI_BLOCK_SIZE;
          self->counting.unswept_large_bytes += PETRI_BLOCK_SIZE;
          lxr_set_free_lines (&self->old, *index, 0);
        }
      petri_stack_clear (&group->blocks);
      petri_stack_clear (&group->slots);
    }
}
