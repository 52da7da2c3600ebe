/* The operations of the mock program. They use the collector exactly as an engine would. */
#include "model.h"

#define WORD_SIZE sizeof (guint32)

/* Long arrays are filled and checked only at this many places. */
#define NUMBERS_PER_OBJECT 24

typedef struct
{
  const char *name;
  PetriShape shape;
} Class;

static const guint32 vast_further_slots[] = { 140, 400, 1100, 0 };

/* A Reference has its referent, its next, and one ordinary slot. */
static const Class classes[] = {
  [CLASS_EMPTY] = { "Empty", { 0, 1 } },
  [CLASS_CELL] = { "Cell", { 0x2, 2 } },
  [CLASS_PAIR] = { "Pair", { 0x3, 3 } },
  [CLASS_RECORD] = { "Record", { 0xa5, 7 } },
  [CLASS_WIDE] = { "Wide", { 0x80f10302, 17 } },
  [CLASS_VAST] = { "Vast", { 0x1001, 140, 0, PETRI_SHAPE_HAS_FURTHER_SLOTS } },
  [CLASS_BYTES] = { "byte[]", { 0, 2, 1 } },
  [CLASS_LONGS] = { "long[]", { 0, 2, 8 } },
  [CLASS_OBJECTS] = { "Object[]", { 0, 2, 4, PETRI_SHAPE_REFERENCE_ARRAY } },
  [CLASS_SOFT_REFERENCE] = { "SoftReference", { 0x6, 3, 0, PETRI_STRENGTH_SOFT } },
  [CLASS_WEAK_REFERENCE] = { "WeakReference", { 0x6, 3, 0, PETRI_STRENGTH_WEAK } },
  [CLASS_FINAL_REFERENCE] = { "FinalReference", { 0x6, 3, 0, PETRI_STRENGTH_FINAL } },
  [CLASS_PHANTOM_REFERENCE] = { "PhantomReference", { 0x6, 3, 0, PETRI_STRENGTH_PHANTOM } },
  [CLASS_FIRST_UNLOADABLE] = { "Unloadable", { 0x5, 4 } },
};

Model model;
guint model_allocations;
ModelGraph model_graph;

/* A collector's thread may ask about a soft reference while the program adds nodes. */
static GMutex nodes_mutex;

static const Class *
get_class (PetriClassId id)
{
  return &classes[MIN (id, CLASS_FIRST_UNLOADABLE)];
}

const char *
model_get_class_name (PetriClassId id)
{
  return id < MOCK_CLASS_LIMIT ? get_class (id)->name : NULL;
}

static const PetriBarriers *
get_barriers (void)
{
  return &mock.collector->barriers;
}

PetriObject *
model_get_object (PetriRef ref)
{
  return petri_barriers_get_object (get_barriers (), ref);
}

Node *
model_find_node (const PetriObject *object)
{
  guint number = (guint) petri_header_get_hash (petri_object_get_header (object));

  return number < model_graph.nodes->len ? model_graph.nodes->pdata[number] : NULL;
}

/* The slots that the program uses: a Reference's next is the collector's. */
static guint32
get_own_map (PetriShape shape)
{
  return shape.flags & PETRI_SHAPE_STRENGTH_MASK ? 0x4 : shape.reference_map;
}

static guint
count_slots (PetriClassId id, guint32 length)
{
  guint further = id == CLASS_VAST ? G_N_ELEMENTS (vast_further_slots) - 1 : 0;

  return id == CLASS_OBJECTS
             ? length
             : (guint) __builtin_popcount (get_own_map (get_class (id)->shape)) + further;
}

PetriRef *
model_get_slot (PetriObject *object, const Node *node, guint index)
{
  guint32 map = get_own_map (get_class (node->class_id)->shape);

  if (node->class_id == CLASS_OBJECTS)
    return (PetriRef *) petri_object_get_elements (object) + index;
  for (; map != 0; map &= map - 1)
    if (index-- == 0)
      return petri_object_get_slot (object, PETRI_FIELDS_OFFSET) + __builtin_ctz (map);
  return petri_object_get_slot (object, vast_further_slots[index]);
}

static gboolean
holds_number (PetriShape shape, gsize offset)
{
  gsize field = (offset - PETRI_FIELDS_OFFSET) / WORD_SIZE;

  if (shape.flags & PETRI_SHAPE_HAS_FURTHER_SLOTS)
    for (const guint32 *further = vast_further_slots; *further != 0; further++)
      if (*further == offset)
        return FALSE;
  if (shape.element_size != 0)
    return offset >= PETRI_ARRAY_ELEMENTS_OFFSET && !(shape.flags & PETRI_SHAPE_REFERENCE_ARRAY);
  if ((shape.flags & PETRI_SHAPE_STRENGTH_MASK) && offset == MOCK_REFERENT_OFFSET)
    return FALSE;
  return field >= PETRI_SHAPE_MAP_SLOTS || !(shape.reference_map >> field & 1);
}

/* Writes the object's numbers, or returns the offset of the first that is wrong. */
static gsize
visit_numbers (PetriObject *object, const Node *node, gboolean writes)
{
  PetriShape shape = get_class (node->class_id)->shape;
  gssize size = (gssize) petri_shape_get_size (shape, node->length);
  gssize step = (gssize) WORD_SIZE * (1 + size / (gssize) (WORD_SIZE * NUMBERS_PER_OBJECT));

  for (gssize offset = size - (gssize) WORD_SIZE; offset >= PETRI_FIELDS_OFFSET; offset -= step)
    {
      guint32 *word = petri_object_get_field (object, (gsize) offset);
      guint32 number = offset % 3 == 0 ? node->decoy : node->number * 31 + (guint32) offset;

      if (!holds_number (shape, (gsize) offset))
        continue;
      if (writes)
        *word = number;
      else if (*word != number)
        return (gsize) offset;
    }
  return 0;
}

gsize
model_find_damage (PetriObject *object, const Node *node)
{
  return visit_numbers (object, node, FALSE);
}

/* Allocation. */

static void
check_zeroed (const guint64 *memory, gsize size)
{
  guint64 bits = 0;

  for (gsize i = 0; i < size / sizeof *memory; i++)
    bits |= memory[i];
  if (bits != 0 || (guintptr) memory % PETRI_OBJECT_ALIGNMENT != 0)
    mock_fail ("the %zu new bytes at %p are not zeroed and aligned; likely cause: memory that is "
               "reused without being cleared, or is handed out twice",
               size, memory);
}

static PetriRef
allocate (PetriClassId id, guint32 length, guint32 number)
{
  PetriCollector *collector = mock.collector;
  PetriShape shape = get_class (id)->shape;
  gsize size = petri_shape_get_size (shape, length);
  const char *failure = NULL;
  PetriObject *object = NULL;

  g_atomic_int_inc (&model_allocations);
  mock_host_poll ();
  if (size <= collector->max_fast_size)
    object = petri_fast_path_allocate (&collector->allocator->fast_path, model.mutator, size);
  if (object == NULL)
    {
      model.may_clear_soft = TRUE;
      object = collector->allocate (collector, model.mutator, size, &failure);
      model.may_clear_soft = FALSE;
    }
  if (object == NULL)
    return PETRI_NULL;

  check_zeroed (&object->header, size);
  if (shape.element_size != 0)
    *(guint32 *) petri_object_get_field (object, PETRI_ARRAY_LENGTH_OFFSET) = length;
  __atomic_store_n (&object->header,
                    petri_header_for_class (id) | collector->new_header_bits
                        | (guint64) number << PETRI_HEADER_HASH_SHIFT,
                    __ATOMIC_RELEASE);
  return collector->register_object != NULL
             ? collector->register_object (collector, model.mutator, object, size)
             : petri_object_get_direct_ref (object);
}

Value
model_new (PetriClassId id, guint32 length)
{
  guint32 number = model_graph.nodes->len;
  PetriRef ref = allocate (id, length, number);

  if (ref == PETRI_NULL)
    return NO_VALUE;

  guint slot_count = count_slots (id, length);
  Node *node = g_malloc0 (sizeof (Node) + slot_count * sizeof (Node *));
  node->number = number;
  node->class_id = id;
  node->length = length;
  node->decoy = ref;
  node->slot_count = slot_count;
  node->was_strong_in_pause = TRUE;
  g_mutex_lock (&nodes_mutex);
  g_ptr_array_add (model_graph.nodes, node);
  g_mutex_unlock (&nodes_mutex);
  visit_numbers (model_get_object (ref), node, TRUE);
  model.new_bytes += petri_shape_get_size (get_class (id)->shape, length);
  return (Value){ ref, node };
}

gboolean
model_litter (gsize size)
{
  return allocate (CLASS_BYTES, (guint32) size, 0) != PETRI_NULL;
}

static void
store (PetriObject *object, PetriRef *slot, PetriRef value)
{
  petri_barriers_store (get_barriers (), model.mutator, object, slot, value);
}

static void
set_referent (Value reference, Value referent)
{
  PetriObject *object = model_get_object (reference.ref);

  store (object, petri_object_get_slot (object, MOCK_REFERENT_OFFSET), referent.ref);
  reference.node->referent = referent.node;
}

Value
model_new_reference (PetriClassId id, guint root)
{
  Value reference = model_new (id, 0);

  if (reference.node != NULL)
    set_referent (reference, model_get_root (root));
  return reference;
}

Value
model_define_class (guint scratch_root)
{
  PetriClassId id = CLASS_FIRST_UNLOADABLE;

  while (id < MOCK_CLASS_LIMIT && mock.shapes->shapes[id].base_words != 0)
    id++;

  Value mirror = id < MOCK_CLASS_LIMIT ? model_new (CLASS_RECORD, 0) : NO_VALUE;
  if (mirror.node == NULL)
    return NO_VALUE;
  model_set_root (scratch_root, mirror);
  mock.shapes->shapes[id] = get_class (id)->shape;
  mock_host_store_root (model.mutator, &mock.class_objects[id], PETRI_ROOTS_CLASSES, mirror.ref);
  model_graph.class_objects[id] = mirror.node;
  return model_new (id, 0);
}

/* Roots and slots. */

Value
model_get_root (guint index)
{
  return (Value){ mock.roots[index], model_graph.roots[index] };
}

void
model_set_root (guint index, Value value)
{
  mock_host_store_root (model.mutator, &mock.roots[index],
                        index < MOCK_STRONG_ROOTS / 2 ? PETRI_ROOTS_THREADS : PETRI_ROOTS_GLOBAL,
                        value.ref);
  model_graph.roots[index] = value.node;
}

/* A collector may clear the slot between two pauses, if the last one found @expected weak. */
static Value
load_weakly (PetriObject *object, PetriRef *slot, Node *expected)
{
  PetriRef ref = petri_barriers_load (get_barriers (), &get_barriers ()->on_weak_read,
                                      model.mutator, object, slot);

  if (ref == PETRI_NULL && expected != NULL && expected->was_strong_in_pause)
    mock_fail ("a weak read gave null for %s #%u, which is strongly reachable; likely cause: weak "
               "things were settled before the trace was complete",
               model_get_class_name (expected->class_id), expected->number);
  return ref != PETRI_NULL ? (Value){ ref, expected } : NO_VALUE;
}

Value
model_get_weak_root (guint index)
{
  return load_weakly (NULL, &mock.weak_roots[index], model_graph.weak_roots[index]);
}

void
model_set_weak_root (guint index, Value value)
{
  mock_host_store_root (model.mutator, &mock.weak_roots[index], PETRI_ROOTS_WEAK, value.ref);
  model_graph.weak_roots[index] = value.node;
}

Value
model_load (Value holder, guint index)
{
  PetriObject *object = model_get_object (holder.ref);
  PetriRef ref = petri_barriers_load (get_barriers (), &get_barriers ()->after_load, model.mutator,
                                      object, model_get_slot (object, holder.node, index));

  return (Value){ ref, holder.node->slots[index] };
}

void
model_store (Value holder, guint index, Value value)
{
  PetriObject *object = model_get_object (holder.ref);

  store (object, model_get_slot (object, holder.node, index), value.ref);
  holder.node->slots[index] = value.node;
}

Value
model_get_referent (Value reference)
{
  PetriObject *object = model_get_object (reference.ref);

  return load_weakly (object, petri_object_get_slot (object, MOCK_REFERENT_OFFSET),
                      reference.node->referent);
}

static gboolean
has_range_form (const PetriBarrier *barrier)
{
  return barrier->action == PETRI_ACTION_NONE || barrier->range != NULL;
}

void
model_copy_elements (Value from, Value to, guint count)
{
  const PetriBarriers *barriers = get_barriers ();
  PetriObject *array = model_get_object (to.ref);
  PetriRef *slots = petri_object_get_elements (array);
  PetriObject *source = model_get_object (from.ref);
  PetriRef *sources = petri_object_get_elements (source);

  if (!has_range_form (&barriers->after_load) || !has_range_form (&barriers->before_store)
      || !has_range_form (&barriers->after_store))
    {
      for (guint i = 0; i < count; i++)
        model_store (to, i, model_load (from, i));
      return;
    }
  if (barriers->after_load.range != NULL)
    barriers->after_load.range (model.mutator, source, sources, count);
  if (barriers->before_store.range != NULL)
    barriers->before_store.range (model.mutator, array, slots, count);
  for (guint i = 0; i < count; i++)
    {
      __atomic_store_n (&slots[i], __atomic_load_n (&sources[i], __ATOMIC_ACQUIRE),
                        __ATOMIC_RELEASE);
      to.node->slots[i] = from.node->slots[i];
    }
  if (barriers->after_store.range != NULL)
    barriers->after_store.range (model.mutator, array, slots, count);
}

Value
model_take_pending (void)
{
  PetriRef ref = mock_host_take_pending ();

  if (ref == PETRI_NULL)
    return NO_VALUE;
  ref = petri_barriers_load (get_barriers (), &get_barriers ()->on_weak_read, model.mutator, NULL,
                             &ref);

  Node *node = model_find_node (model_get_object (ref));
  if (node != NULL)
    node->is_enqueued = TRUE;
  return (Value){ ref, node };
}

Value
model_finalize (Value reference)
{
  Value referent = model_get_referent (reference);

  set_referent (reference, NO_VALUE);
  return referent;
}

void
model_collect (PetriRequest request)
{
  model.may_clear_soft = request == PETRI_REQUEST_LAST_RESORT;
  mock.collector->collect (mock.collector, model.mutator, request, "Conformance");
  model.may_clear_soft = FALSE;
}

static gboolean
keeps_soft_referent (const PetriObject *reference)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&nodes_mutex);

  return model_find_node (reference)->is_recently_used;
}

void
model_start (gsize initial_size, gsize maximum_size)
{
  model = (Model){ .mutator = &mock.mutators[0] };
  model_graph = (ModelGraph){ .nodes = g_ptr_array_new_with_free_func (g_free) };
  g_ptr_array_add (model_graph.nodes, NULL); /* litter has the number 0 */

  mock.check = model_compare;
  mock.keeps_soft_referent = keeps_soft_referent;
  mock.get_class_name = model_get_class_name;
  mock_host_start (initial_size, maximum_size);
  for (PetriClassId id = PETRI_CLASS_ID_FIRST; id < CLASS_FIRST_UNLOADABLE; id++)
    mock.shapes->shapes[id] = classes[id].shape;
  mock.shapes->further_slots[CLASS_VAST] = vast_further_slots;
}

void
model_stop (void)
{
  mock_host_stop ();
  g_ptr_array_unref (model_graph.nodes);
}
