/* The plugin that binds Petri to the class library of OpenJDK 17. */
#include "boot/boot.h"
#include "boot/class-path.h"
#include "intrinsics/intrinsics.h"
#include "java-threads.h"
#include "jni/binding.h"
#include "loaders/loaders.h"
#include "natives/class-loader.h"
#include "natives/reference.h"
#include "openjdk17.h"
#include "parts.h"
#include "throwing.h"

static const PetriSetting settings[] = {
  { "vm.max-native-memory", PETRI_SETTING_SIZE, NULL,
    "Most memory that Unsafe.allocateMemory and direct buffers may hold; default: no limit" },
  { "vm.class-unloading", PETRI_SETTING_BOOLEAN, "true",
    "Unload the classes of a loader that is no longer reachable" },
  { "vm.stack-traces", PETRI_SETTING_BOOLEAN, "true", "Record where each exception is made" },
  { "vm.stack-trace-depth", PETRI_SETTING_INTEGER, "1024",
    "The most frames in an exception's stack trace; 0 is no limit", 0, G_MAXINT32 },
  { "vm.explain-null", PETRI_SETTING_BOOLEAN, "true",
    "Say in a NullPointerException's message what was null" },
  {},
};

static const PetriLoadingHooks loading_hooks = {
  .read_boot_class = petri_class_path_read,
  .load_class = petri_class_loader_load,
  .get_injected_fields = petri_natives_get_injected_fields,
  .complete_mirror = petri_mirror_complete,
  .add_class = petri_class_loader_add_class,
  .check_module_access = petri_modules_check_access,
  .describe_origin = petri_modules_describe_origin,
  .describe_lineage = petri_modules_describe_lineage,
  .share_module = petri_modules_are_shared,
  .intern_string = petri_string_intern_text,
  .bind_native = petri_binding_bind,
  .forget_loader = petri_parts_forget_loader,
  .detach_error = petri_error_detach,
  .summarise_error = petri_error_summarise,
  .repeat_error = petri_error_repeat,
};

static const PetriLibrary library = {
  .create_java_vm = petri_boot,
  .loading = &loading_hooks,
  .linking = &petri_linking_hooks,
  .intrinsics = &petri_library_intrinsics,
  .throw_new = petri_throwing_throw_named,
  .throw_out_of_memory = petri_throwing_out_of_memory,
  .throw_stack_overflow = petri_throwing_stack_overflow,
  .register_finalizer = petri_reference_register_finalizer,
  .get_soft_reference_idle_time = petri_reference_get_idle_time,
  .collected = petri_reference_advance_clock,
  .is_interrupted = petri_java_thread_is_interrupted,
  .activity_changed = petri_java_thread_publish_activity,
};

const PetriPlugin *
petri_plugin_describe (void)
{
  static const PetriPlugin plugin = {
    .interface_version = PETRI_INTERFACE_VERSION,
    .kind = PETRI_PLUGIN_LIBRARY,
    .name = "openjdk17",
    .summary = "Runs the class library of OpenJDK 17: JNI, reflection, modules and method handles",
    .settings = settings,
    .interface = &library,
  };

  return &plugin;
}
