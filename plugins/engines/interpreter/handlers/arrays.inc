/* Arrays. */

#define ARRAY_HANDLER(name, action)                                                 \
  HANDLER (name)                                                                    \
  {                                                                                 \
    PetriRef array = B.ref;                                                         \
    gsize index = (guint32) C.i;                                                    \
    REQUIRE (array != PETRI_NULL                                                    \
                 && index < (guint32) petri_object_get_length (get_object (array)), \
             bad_array_access);                                                     \
    action;                                                                         \
    NEXT;                                                                           \
  }

#define ELEMENT(type) (((type *) petri_object_get_elements (get_object (array)))[index])
#define SLOT_OFFSET (PETRI_ARRAY_ELEMENTS_OFFSET + index * sizeof (PetriRef))

ARRAY_HANDLER (LOAD_BYTE, A = from_int (ELEMENT (gint8)));
ARRAY_HANDLER (LOAD_CHAR, A = from_int (ELEMENT (guint16)));
ARRAY_HANDLER (LOAD_SHORT, A = from_int (ELEMENT (gint16)));
ARRAY_HANDLER (LOAD_INT, A = from_int (ELEMENT (guint32)));
ARRAY_HANDLER (LOAD_LONG, A = from_long (ELEMENT (guint64)));
ARRAY_HANDLER (LOAD_REFERENCE, A = from_int (load_reference (thread, array, SLOT_OFFSET)));

ARRAY_HANDLER (STORE_BYTE, ELEMENT (gint8) = narrow_for_array (array, A.i));
ARRAY_HANDLER (STORE_SHORT, ELEMENT (gint16) = (gint16) A.i);
ARRAY_HANDLER (STORE_INT, ELEMENT (gint32) = A.i);
ARRAY_HANDLER (STORE_LONG, ELEMENT (gint64) = A.j);
ARRAY_HANDLER (STORE_REFERENCE, {
  REQUIRE (can_hold (array, A.ref), bad_array_store);
  store_reference (thread, array, SLOT_OFFSET, A.ref);
});

HANDLER (ARRAY_LENGTH)
{
  REQUIRE (B.ref != PETRI_NULL, null_pointer);
  A = from_int (petri_object_get_length (get_object (B.ref)));
  NEXT;
}

HANDLER (NEW_ARRAY)
{
  PetriRef ref = petri_try_allocate_array (thread, pc->immediate, B.i);

  if (G_UNLIKELY (ref == PETRI_NULL))
    {
      SAVE_POSITION;
      ref = petri_heap_new_array (thread, petri_classes[pc->immediate], B.i);
      REQUIRE (ref != PETRI_NULL, unwind);
    }
  A = from_int (ref);
  NEXT;
}

HANDLER (NEW_MULTI_ARRAY)
{
  SAVE_POSITION;
  PetriRef ref = petri_instruction_new_multi_array (thread, activation.top);
  REQUIRE (ref != PETRI_NULL, unwind);
  A = from_int (ref);
  NEXT;
}

SLOW_PATH (bad_array_access)
{
  REQUIRE (B.ref != PETRI_NULL, null_pointer);
  SAVE_POSITION;
  petri_throw_array_index (thread, C.i, petri_array_get_length (B.ref));
  goto unwind;
}

SLOW_PATH (bad_array_store)
{
  SAVE_POSITION;
  petri_throw_array_store (thread, get_class (A.ref));
  goto unwind;
}
