/* A random program: it builds lists, trees and tangles, and keeps rewiring them. */
#include "trials.h"

/* The last roots hold what an operation needs across an allocation. */
#define TREE_DEPTH 11
#define SCRATCH_ROOT (MOCK_STRONG_ROOTS - TREE_DEPTH - 1)

typedef struct
{
  GRand *dice;
  gsize allocated_bytes;
  gboolean ran_out;
} Churn;

static guint
roll (Churn *self, guint sides)
{
  return g_rand_int (self->dice) % sides;
}

/* Mostly small, and now and then as large as 2^@bits. */
static guint
roll_size (Churn *self, guint bits)
{
  return roll (self, 2u << (roll (self, 24) == 0 ? roll (self, bits) : roll (self, 5)));
}

static Value
account_for (Churn *self, Value value)
{
  if (value.node == NULL)
    self->ran_out = TRUE;
  else
    self->allocated_bytes += petri_object_get_size (mock.shapes, model_get_object (value.ref));
  return value;
}

static Value
pick (Churn *self)
{
  Value value = model_get_root (roll (self, SCRATCH_ROOT));

  for (guint steps = roll (self, 8); steps > 0 && value.node != NULL && value.node->slot_count > 0;
       steps--)
    {
      Value next = model_load (value, roll (self, value.node->slot_count));
      value = next.node != NULL ? next : value;
    }
  return value;
}

/* Hangs @value somewhere. What it displaces usually moves into @value, so that the graph grows. */
static void
place (Churn *self, Value value)
{
  Value holder = pick (self);

  if (value.node == NULL)
    return;
  if (holder.node == NULL || holder.node->slot_count == 0)
    {
      guint root = roll (self, SCRATCH_ROOT);
      Value held = model_get_root (root);

      if (held.node == NULL || held.node->slot_count == 0 || roll (self, 256) == 0)
        model_set_root (root, value);
      return;
    }

  guint index = roll (self, holder.node->slot_count);
  Value displaced = model_load (holder, index);
  if (value.node->slot_count > 0 && displaced.node != NULL && roll (self, 8) != 0)
    model_store (value, roll (self, value.node->slot_count), displaced);
  model_store (holder, index, value);
}

static void
add_object (Churn *self)
{
  PetriClassId id = CLASS_EMPTY + roll (self, CLASS_OBJECTS - CLASS_EMPTY + 1);

  if (id == CLASS_VAST && roll (self, 8) != 0)
    id = CLASS_RECORD;
  place (self, account_for (self, model_new (id, id >= CLASS_BYTES ? roll_size (self, 13) : 0)));
}

static void
add_large_array (Churn *self)
{
  guint32 length = roll (self, (guint) (mock.host.maximum_size / 128));

  place (self,
         account_for (self, model_new (roll (self, 2) ? CLASS_OBJECTS : CLASS_LONGS, length)));
}

static void
add_list (Churn *self)
{
  for (guint count = roll_size (self, 13); count > 0 && !self->ran_out; count--)
    {
      Value cell = account_for (self, model_new (CLASS_CELL, 0));

      if (cell.node != NULL)
        model_store (cell, 0, model_get_root (SCRATCH_ROOT));
      model_set_root (SCRATCH_ROOT, cell);
    }
  place (self, model_get_root (SCRATCH_ROOT));
}

/* Leaves the tree in the scratch root for its depth. */
static void
grow_tree (Churn *self, guint depth)
{
  guint root = SCRATCH_ROOT + depth;

  model_set_root (root, account_for (self, model_new (CLASS_PAIR, 0)));
  for (guint side = 0; side < 2 && depth > 0 && !self->ran_out; side++)
    {
      grow_tree (self, depth - 1);
      model_store (model_get_root (root), side, model_get_root (root - 1));
    }
}

static void
add_tree (Churn *self)
{
  guint depth = roll (self, TREE_DEPTH + 1);

  grow_tree (self, depth);
  place (self, model_get_root (SCRATCH_ROOT + depth));
}

/* Points many elements of one array at new objects. */
static void
fill_array (Churn *self)
{
  Value array = account_for (self, model_new (CLASS_OBJECTS, 1 + roll (self, 1500)));

  model_set_root (SCRATCH_ROOT, array);
  for (guint i = 0; !self->ran_out && i < array.node->length; i += 1 + roll (self, 4))
    {
      Value element = account_for (self, model_new (CLASS_EMPTY + roll (self, 4), 0));
      model_store (model_get_root (SCRATCH_ROOT), i, element);
    }
  place (self, model_get_root (SCRATCH_ROOT));
}

static void
add_reference (Churn *self)
{
  model_set_root (SCRATCH_ROOT,
                  roll (self, 2) ? pick (self) : account_for (self, model_new (CLASS_PAIR, 0)));

  Value reference =
      account_for (self, model_new_reference (CLASS_SOFT_REFERENCE + roll (self, 4), SCRATCH_ROOT));
  if (reference.node != NULL)
    reference.node->is_recently_used = roll (self, 2) == 0;
  place (self, reference);
}

static void
add_class (Churn *self)
{
  place (self, model_define_class (SCRATCH_ROOT));
}

static void
share_object (Churn *self)
{
  Value holder = pick (self);

  if (holder.node != NULL && holder.node->slot_count > 0)
    model_store (holder, roll (self, holder.node->slot_count), pick (self));
}

/* Moves the only reference to an object, which is how a concurrent trace loses one. */
static void
move_object (Churn *self)
{
  Value holder = pick (self);

  if (holder.node == NULL || holder.node->slot_count == 0)
    return;

  guint index = roll (self, holder.node->slot_count);
  Value moved = model_load (holder, index);
  model_store (holder, index, NO_VALUE);
  place (self, moved);
}

static void
copy_array (Churn *self)
{
  Value from = pick (self);
  Value to = pick (self);

  if (from.node != NULL && to.node != NULL && from.node->class_id == CLASS_OBJECTS
      && to.node->class_id == CLASS_OBJECTS)
    model_copy_elements (from, to, MIN (from.node->length, to.node->length));
}

static void
use_weak_things (Churn *self)
{
  Value value = pick (self);
  PetriClassId id = value.node != NULL ? value.node->class_id : 0;

  if (id == CLASS_SOFT_REFERENCE || id == CLASS_WEAK_REFERENCE)
    place (self, model_get_referent (value));
  else if (roll (self, 4) == 0)
    place (self, model_get_weak_root (roll (self, MOCK_WEAK_ROOTS)));
  else if (roll (self, 16) == 0)
    model_set_weak_root (roll (self, MOCK_WEAK_ROOTS), value);
}

static void
litter (Churn *self)
{
  gsize size = roll (self, 4096);

  self->ran_out |= !model_litter (size);
  self->allocated_bytes += size;
}

static void
switch_thread (Churn *self)
{
  model.mutator = &mock.mutators[roll (self, MOCK_MUTATORS)];
  if (roll (self, 64) == 0)
    mock_host_replace_mutator (model.mutator);
}

static void
request_collection (Churn *self)
{
  static const PetriRequest requests[] = { PETRI_REQUEST_STRESS,   PETRI_REQUEST_STRESS,
                                           PETRI_REQUEST_STRESS,   PETRI_REQUEST_EXPLICIT,
                                           PETRI_REQUEST_METADATA, PETRI_REQUEST_LAST_RESORT };

  model_collect (requests[roll (self, G_N_ELEMENTS (requests))]);
}

static const struct
{
  guint weight;
  void (*run) (Churn *self);
} operations[] = {
  { 4000, add_object },     { 1500, litter },          { 600, move_object },
  { 500, use_weak_things }, { 400, copy_array },       { 300, share_object },
  { 300, add_reference },   { 200, switch_thread },    { 150, add_list },
  { 20, add_tree },         { 20, fill_array },        { 10, add_class },
  { 2, add_large_array },   { 1, request_collection },
};

static void
run_operation (Churn *self)
{
  guint total = 0;
  guint chosen = 0;

  for (guint i = 0; i < G_N_ELEMENTS (operations); i++)
    total += operations[i].weight;
  for (guint ticket = roll (self, total); ticket >= operations[chosen].weight; chosen++)
    ticket -= operations[chosen].weight;
  operations[chosen].run (self);
  for (guint root = SCRATCH_ROOT; root < MOCK_STRONG_ROOTS; root++)
    model_set_root (root, NO_VALUE);
}

static void
run_finalizers (Churn *self)
{
  for (Value reference = model_take_pending (); reference.node != NULL;
       reference = model_take_pending ())
    if (reference.node->class_id == CLASS_FINAL_REFERENCE)
      {
        Value revived = model_finalize (reference);

        if (roll (self, 4) == 0)
          place (self, revived);
      }
}

/* Cuts roots loose until no more than @live_bytes can be reached. */
static void
shed (Churn *self, gsize live_bytes)
{
  for (guint round = 1; model_compare (), model.live_bytes > live_bytes && round < 8; round++)
    {
      for (guint root = 0; root < SCRATCH_ROOT; root++)
        if (roll (self, 8) <= round)
          model_set_root (root, NO_VALUE);
      for (guint root = 0; root < MOCK_WEAK_ROOTS; root++)
        if (roll (self, 8) <= round)
          model_set_weak_root (root, NO_VALUE);
    }
}

void
churn (GRand *dice, gsize live_bytes, gsize total_bytes, gboolean may_run_out)
{
  Churn self = { .dice = dice };

  while (self.allocated_bytes < total_bytes)
    {
      run_operation (&self);
      run_finalizers (&self);
      if (self.ran_out && !may_run_out)
        mock_fail ("out of memory with about %zu bytes live in a heap of %zu; likely cause: dead "
                   "objects are not reclaimed",
                   model.live_bytes, mock.host.maximum_size);
      if (self.ran_out || model.live_bytes + model.new_bytes > live_bytes + live_bytes / 2)
        shed (&self, self.ran_out ? model.live_bytes / 2 : live_bytes);
      self.ran_out = FALSE;
    }
  model_compare ();
}
