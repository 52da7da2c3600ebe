/* Fields, allocation, type tests and monitors. */

#define FIELD_HANDLER(name, action)               \
  HANDLER (name)                                  \
  {                                               \
    PetriRef holder = B.ref;                      \
    gsize offset = (guint32) pc->immediate;       \
    REQUIRE (holder != PETRI_NULL, null_pointer); \
    action;                                       \
    NEXT;                                         \
  }

#define STATIC_HANDLER(name, action)                     \
  HANDLER (name)                                         \
  {                                                      \
    PetriRef holder = read_root (thread, pc->immediate); \
    gsize offset = pc->b;                                \
    action;                                              \
    NEXT;                                                \
  }

#define ACQUIRED(type) __atomic_load_n (&FIELD (type), __ATOMIC_ACQUIRE)

FIELD_HANDLER (GET_BYTE, A = from_int (FIELD (gint8)));
FIELD_HANDLER (GET_CHAR, A = from_int (FIELD (guint16)));
FIELD_HANDLER (GET_SHORT, A = from_int (FIELD (gint16)));
FIELD_HANDLER (GET_INT, A = from_int (FIELD (guint32)));
FIELD_HANDLER (GET_LONG, A = from_long (FIELD (guint64)));
FIELD_HANDLER (GET_REFERENCE, A = from_int (load_reference (thread, holder, offset)));
FIELD_HANDLER (GET_VOLATILE_INT, A = from_int (ACQUIRED (guint32)));
FIELD_HANDLER (GET_VOLATILE_LONG, A = from_long (ACQUIRED (guint64)));

FIELD_HANDLER (PUT_BOOLEAN, FIELD (gint8) = (gint8) (A.i & 1));
FIELD_HANDLER (PUT_BYTE, FIELD (gint8) = (gint8) A.i);
FIELD_HANDLER (PUT_SHORT, FIELD (gint16) = (gint16) A.i);
FIELD_HANDLER (PUT_INT, FIELD (gint32) = A.i);
FIELD_HANDLER (PUT_LONG, FIELD (gint64) = A.j);
FIELD_HANDLER (PUT_REFERENCE, store_reference (thread, holder, offset, A.ref));

STATIC_HANDLER (GET_STATIC_BYTE, A = from_int (FIELD (gint8)));
STATIC_HANDLER (GET_STATIC_INT, A = from_int (FIELD (guint32)));
STATIC_HANDLER (GET_STATIC_LONG, A = from_long (FIELD (guint64)));
STATIC_HANDLER (GET_STATIC_REFERENCE, A = from_int (load_reference (thread, holder, offset)));
STATIC_HANDLER (PUT_STATIC_INT, FIELD (gint32) = A.i);
STATIC_HANDLER (PUT_STATIC_LONG, FIELD (gint64) = A.j);

HANDLER (GET_REFERENT)
{
  REQUIRE (B.ref != PETRI_NULL, null_pointer);
  A = from_int (petri_heap_load_referent (thread, B.ref));
  NEXT;
}

HANDLER (GET_VOLATILE)
{
  REQUIRE (B.ref != PETRI_NULL, null_pointer);
  A = load_any (thread, B.ref, pc->immediate & ((1 << PETRI_VOLATILE_TYPE_SHIFT) - 1),
                pc->immediate >> PETRI_VOLATILE_TYPE_SHIFT);
  NEXT;
}

HANDLER (PUT_VOLATILE)
{
  REQUIRE (B.ref != PETRI_NULL, null_pointer);
  store_any (thread, B.ref, pc->immediate & ((1 << PETRI_VOLATILE_TYPE_SHIFT) - 1),
             pc->immediate >> PETRI_VOLATILE_TYPE_SHIFT, A);
  finish_volatile_store ();
  NEXT;
}

HANDLER (GET_STATIC)
{
  const PetriField *field = &petri_classes[pc->immediate]->fields[pc->b];

  A = load_any (thread, *field->owner->statics, field->offset, field->type);
  NEXT;
}

HANDLER (PUT_STATIC)
HANDLER (PUT_STATIC_REFERENCE)
{
  const PetriField *field = &petri_classes[pc->immediate]->fields[pc->b];

  store_any (thread, *field->owner->statics, field->offset, field->type, A);
  if (field->access & PETRI_ACC_VOLATILE)
    finish_volatile_store ();
  NEXT;
}

HANDLER (NEW)
{
  PetriRef ref = petri_try_allocate (thread, pc->immediate, pc->b, 0);

  REQUIRE (ref != PETRI_NULL, do_NEW_BY_CALL);
  A = from_int (ref);
  NEXT;
}

HANDLER (NEW_BY_CALL)
{
  SAVE_POSITION;
  PetriRef ref = petri_heap_new_instance (thread, petri_classes[pc->immediate]);
  REQUIRE (ref != PETRI_NULL, unwind);
  A = from_int (ref);
  NEXT;
}

HANDLER (REGISTER_FINALIZER)
{
  SAVE_POSITION;
  if (get_class (A.ref)->flags & PETRI_CLASS_HAS_FINALIZER)
    REQUIRE (petri_vm.library->register_finalizer (thread, A.ref), unwind);
  NEXT;
}

HANDLER (INSTANCE_OF)
{
  A = from_int (B.ref != PETRI_NULL && is_instance (B.ref, pc->immediate));
  NEXT;
}

HANDLER (CHECK_CAST)
{
  REQUIRE (B.ref == PETRI_NULL || is_instance (B.ref, pc->immediate), bad_cast);
  A = B;
  NEXT;
}

HANDLER (MONITOR_ENTER)
{
  REQUIRE (A.ref != PETRI_NULL, null_pointer);
  SAVE_POSITION;
  if (G_UNLIKELY (!petri_monitor_try_enter (thread, A.ref)))
    petri_continuation_await_monitor (thread, A.ref);
  NEXT;
}

HANDLER (MONITOR_EXIT)
{
  REQUIRE (A.ref != PETRI_NULL, null_pointer);
  REQUIRE (petri_monitor_exit (thread, A.ref), not_owner);
  NEXT;
}

SLOW_PATH (bad_cast)
{
  SAVE_POSITION;
  petri_throw_class_cast (thread, get_class (B.ref), petri_classes[pc->immediate]);
  goto unwind;
}

SLOW_PATH (not_owner)
{
  SAVE_POSITION;
  petri_throw_illegal_monitor_state (thread);
  goto unwind;
}
