/* Calls and returns. A call that meets anything unusual starts again in call_slowly. */

#define RECEIVER (fp[as_call (pc)->arguments[0]].ref)

#define PUSH_FRAME(method)                                                         \
  PetriTranslation *callee = petri_method_peek_translation (method);               \
  REQUIRE (callee != NULL && !petri_slot_stack_is_full (thread, fp), call_slowly); \
  fp = push_frame (fp, pc, callee)

#define ENTER(method)    \
  G_STMT_START           \
  {                      \
    PUSH_FRAME (method); \
    pc = callee->code;   \
    POLL_AND_DISPATCH;   \
  }                      \
  G_STMT_END

#define SKIP_CALL           \
  G_STMT_START              \
  {                         \
    pc += PETRI_CALL_UNITS; \
    DISPATCH;               \
  }                         \
  G_STMT_END

#define RETURN(value)                         \
  G_STMT_START                                \
  {                                           \
    PetriValue returned = (value);            \
    pc = petri_frame_get_header (fp)->call;   \
    fp = petri_frame_get_header (fp)->caller; \
    A = returned;                             \
    SKIP_CALL;                                \
  }                                           \
  G_STMT_END

HANDLER (CALL_STATIC)
{
  ENTER (as_call (pc)->method);
}

HANDLER (CALL_DIRECT)
{
  REQUIRE (RECEIVER != PETRI_NULL, null_pointer);
  ENTER (as_call (pc)->method);
}

/* Immediate is the index in the vtable, and the method is the first that was selected here. */
HANDLER (CALL_VIRTUAL)
{
  REQUIRE (RECEIVER != PETRI_NULL, null_pointer);
  ENTER (prefer_guess (get_class (RECEIVER)->vtable[pc->immediate], as_call (pc)->method));
}

/* Immediate is the id of the interface that the bytecode names. */
HANDLER (CALL_INTERFACE)
{
  REQUIRE (RECEIVER != PETRI_NULL, null_pointer);
  PetriMethod *method =
      select_from_itable (get_class (RECEIVER), as_call (pc)->method, pc->immediate);
  REQUIRE (method != NULL, call_slowly);
  ENTER (method);
}

/* The rare rest, such as an interface's private method. */
HANDLER (CALL_CHECKED)
{
  const PetriCall *call = as_call (pc)->resolved;

  REQUIRE (RECEIVER != PETRI_NULL && is_instance (RECEIVER, call->named_class->id), call_slowly);
  PetriMethod *method = petri_call_select (call, get_class (RECEIVER));
  REQUIRE (method != NULL, call_slowly);
  ENTER (method);
}

/* Immediate is the appendix's root slot. */
HANDLER (CALL_WITH_APPENDIX)
{
  PUSH_FRAME (as_call (pc)->method);
  fp[callee->method->argument_slots - 1] = from_int (read_root (thread, pc->immediate));
  pc = callee->code;
  POLL_AND_DISPATCH;
}

#define GETTER_HANDLERS(kind, value)                                                     \
  HANDLER (CALL_VIRTUAL_##kind##_GETTER)                                                 \
  {                                                                                      \
    REQUIRE (RECEIVER != PETRI_NULL                                                      \
                 && get_class (RECEIVER)->vtable[pc->immediate] == as_call (pc)->method, \
             do_CALL_VIRTUAL);                                                           \
  }                                                                                      \
  HANDLER (CALL_##kind##_GETTER)                                                         \
  {                                                                                      \
    PetriRef holder = RECEIVER;                                                          \
    gsize offset = as_call (pc)->getter.offset;                                          \
    REQUIRE (holder != PETRI_NULL, null_pointer);                                        \
    A = (value);                                                                         \
    SKIP_CALL;                                                                           \
  }

GETTER_HANDLERS (BYTE, from_int (FIELD (gint8)));
GETTER_HANDLERS (INT, from_int (FIELD (guint32)));
GETTER_HANDLERS (LONG, from_long (FIELD (guint64)));
GETTER_HANDLERS (REFERENCE, from_int (load_reference (thread, holder, offset)));

/* Object's constructor is empty only for an object that has no finalizer. */
HANDLER (CALL_EMPTY)
{
  REQUIRE (RECEIVER != PETRI_NULL, null_pointer);
  REQUIRE (!(get_class (RECEIVER)->flags & PETRI_CLASS_HAS_FINALIZER), do_CALL_DIRECT);
  SKIP_CALL;
}

HANDLER (CALL_DIRECT_LEAF)
{
  REQUIRE (RECEIVER != PETRI_NULL, null_pointer);
}

HANDLER (CALL_STATIC_LEAF)
{
  PetriTranslation *callee = petri_method_peek_translation (as_call (pc)->method);

  REQUIRE (!petri_slot_stack_is_full (thread, fp), call_slowly);
  PetriValue *frame = push_frame (fp, pc, callee);
  if (G_LIKELY (callee->leaf->function (thread, frame, &A)))
    SKIP_CALL;
  fp = frame;
  pc = callee->code;
  POLL_AND_DISPATCH;
}

SLOW_PATH (call_slowly)
{
  const PetriRef *appendix = NULL;

  SAVE_POSITION;
  PetriTranslation *callee = petri_call_prepare (thread, activation.top, &appendix);
  REQUIRE (callee != NULL, unwind);
  fp = push_frame (fp, pc, callee);
  if (appendix != NULL)
    fp[callee->method->argument_slots - 1] = from_int (*appendix);
  pc = callee->code;
  POLL_AND_DISPATCH;
}

HANDLER (RETURN)
{
  RETURN (A);
}

HANDLER (RETURN_REFERENCE)
{
  RETURN (A);
}

HANDLER (RETURN_BOOLEAN)
{
  RETURN (from_int (A.i & 1));
}

HANDLER (RETURN_CONSTANT)
{
  RETURN (from_long (pc->immediate));
}

HANDLER (RETURN_VOID)
{
  pc = petri_frame_get_header (fp)->call + PETRI_CALL_UNITS;
  fp = petri_frame_get_header (fp)->caller;
  DISPATCH;
}

HANDLER (TRY_LEAF)
{
  if (TRANSLATION->leaf->function (thread, fp, fp))
    RETURN (fp[0]);
  NEXT;
}

HANDLER (RUN_NATIVE)
{
  PetriMethod *method = TRANSLATION->method;
  PetriRef *handle_top = thread->handle_top;

  SAVE_POSITION;
  REQUIRE (method->native != NULL || petri_vm.library->linking->bind_native (thread, method), unwind);
  A = method->native (thread, method, fp);
  thread->handle_top = handle_top;
  REQUIRE (!petri_has_exception (thread), unwind);
  NEXT;
}

/* The target takes over the linker's frame, where its arguments already are. */
HANDLER (RUN_LINKER)
{
  SAVE_POSITION;
  PetriMethod *target = petri_linker_find_target (thread, TRANSLATION->method, fp);
  REQUIRE (target != NULL, unwind);
  PetriTranslation *callee = petri_method_get_translation (thread, target);
  REQUIRE (callee != NULL, unwind);
  TRANSLATION = callee;
  pc = callee->code;
  DISPATCH;
}

HANDLER (REPORT_ENTRY)
{
  SAVE_POSITION;
  petri_vm.library->linking->method_entered (thread, TRANSLATION->method, fp);
  NEXT;
}

HANDLER (REPORT_EXIT)
{
  SAVE_POSITION;
  petri_vm.library->linking->method_left (thread, TRANSLATION->method, A);
  NEXT;
}
