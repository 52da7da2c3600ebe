/* Probes, which only a debuggable translation has. Immediate is set in one that is armed. */

#define IS_PROBED(flags) (pc->immediate != 0 || (petri_thread_get_probe_flags (thread) & (flags)))

/* Skips the b instructions that would run the method some other way. */
HANDLER (BYPASS)
{
  if (IS_PROBED (PETRI_PROBE_INTERPRETING))
    pc += pc->b;
  NEXT;
}

HANDLER (PROBE)
{
  REQUIRE (!IS_PROBED (PETRI_PROBE_INSTRUCTIONS), fire_probe);
  NEXT;
}

HANDLER (PROBE_ENTRY)
{
  REQUIRE (!IS_PROBED (PETRI_FOLLOW_CALLS), fire_probe);
  NEXT;
}

HANDLER (PROBE_EXIT)
{
  REQUIRE (!IS_PROBED (PETRI_PROBE_EXITS), fire_probe);
  NEXT;
}

SLOW_PATH (fire_probe)
{
  SAVE_POSITION;
  PetriProbed probed = petri_probe_fire (thread, &activation.top);
  REQUIRE (probed != PETRI_PROBED_UNWIND, unwind);
  fp = activation.top.fp;
  pc = activation.top.pc + (probed == PETRI_PROBED_GO_ON);
  DISPATCH;
}
