/* The interpreter on its own, as -Xint selects it. */
#include <engine/interpreter.h>
#include <petri/method-marks.h>
#include <petri/registry.h>

static gboolean
start (GError **error)
{
  static const PetriMethodMarks marks = { petri_interpreter_retranslate,
                                          petri_interpreter_redefined };

  petri_registry_publish (PETRI_METHOD_MARKS, 1, &marks);
  petri_interpreter_start (NULL);
  return TRUE;
}

static const PetriEngine engine = {
  .start = start,
  .attach_thread = petri_interpreter_attach_thread,
  .detach_thread = petri_interpreter_detach_thread,
  .call = petri_interpreter_call_from_c,
  .walk_frames = petri_frames_walk,
  .walk_frame_refs = petri_frames_walk_refs,
  .visit_roots = petri_frames_visit_roots,
  .visit_some_roots = petri_frames_visit_some_roots,
  .classes_unloading = petri_interpreter_classes_unloading,
};

const PetriPlugin *
petri_plugin_describe (void)
{
  static const PetriPlugin plugin = {
    .interface_version = PETRI_INTERFACE_VERSION,
    .kind = PETRI_PLUGIN_ENGINE,
    .name = "interpreter",
    .summary = "Interprets a register form of the bytecode, and compiles nothing",
    .interface = &engine,
  };

  return &plugin;
}
