/* Counting, profiling, and handing over to compiled code. */

#define CELLS (TRANSLATION->cells)

HANDLER (WARM_UP)
{
  if (G_LIKELY (!petri_translation_warm_up (TRANSLATION)))
    NEXT;

  /* The two prologues match up to here. */
  gsize unit = pc - TRANSLATION->code;
  TRANSLATION = petri_method_get_profiling_translation (TRANSLATION->method);
  pc = TRANSLATION->code + unit;
  DISPATCH;
}

/* Also takes a stepwise frame back to faster code. */
HANDLER (WARM_UP_LOOP)
{
  if (G_LIKELY (TRANSLATION->profile == NULL && !petri_translation_warm_up (TRANSLATION)))
    NEXT;

  guint bci = petri_position_get_site ((PetriPosition){ fp, pc }).bci;
  TRANSLATION = petri_method_get_profiling_translation (TRANSLATION->method);
  pc = TRANSLATION->code + TRANSLATION->entry_units[bci];
  DISPATCH;
}

HANDLER (COUNT_INVOCATION)
{
  PetriMethod *method = TRANSLATION->method;

  if (method->entry == NULL)
    {
      PetriProfile *profile = TRANSLATION->profile;

      if (G_LIKELY (++profile->invocations <= profile->invocation_limit))
        NEXT;
      SAVE_POSITION;
      petri_tier->method_is_hot (thread, profile);
      if (method->entry == NULL || petri_thread_get_probe_flags (thread) & PETRI_PROBE_INTERPRETING)
        NEXT;
    }

  /* Going to and fro between the engines takes far more machine stack than either alone, so deep
   * recursion goes on in the slot stack. */
  if (G_UNLIKELY ((char *) &activation < thread->stack_limit + thread->stack_size / 4))
    NEXT;

  activation.top = petri_position_get_caller ((PetriPosition){ fp, pc });
  PUBLISH_TO_COMPILED_CODE;
  PetriValue result = petri_tier->call (thread, method, fp);
  REQUIRE (!petri_has_exception (thread), unwind);
  RETURN (result);
}

/* Immediate is the depth of the operand stack. */
HANDLER (COUNT_ITERATION)
{
  PetriProfile *profile = TRANSLATION->profile;

  if (G_LIKELY (++profile->iterations <= profile->iteration_limit) || pc->immediate != 0)
    NEXT;

  SAVE_POSITION;
  gconstpointer code =
      petri_tier->loop_is_hot (thread, profile, petri_position_get_site (activation.top).bci);
  if (code == NULL || !petri_position_may_leave (thread, activation.top))
    NEXT;

  activation.top = petri_position_get_caller (activation.top);
  PUBLISH_TO_COMPILED_CODE;
  PetriValue result = petri_tier->enter_loop (thread, code, fp);
  REQUIRE (!petri_has_exception (thread), unwind);
  RETURN (result);
}

HANDLER (COUNT)
{
  CELLS[pc->cell]++;
  NEXT;
}

HANDLER (COUNT_AND_JUMP)
{
  CELLS[pc->cell]++;
  pc = petri_instruction_jump (pc, pc->immediate);
  DISPATCH;
}

HANDLER (COUNT_CLASS)
{
  PetriClassProfile *profile = (PetriClassProfile *) (CELLS + pc->immediate);

  if (A.ref == PETRI_NULL)
    profile->null_count++;
  else
    count_class (profile, get_class_id (A.ref));
  NEXT;
}
