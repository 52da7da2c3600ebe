/* The tables through which core and the engines reach the class library. */
#include "agents.h"
#include "boot/boot.h"
#include "boot/class-path.h"
#include "classes/classes.h"
#include "common.h"
#include "intrinsics/intrinsics.h"
#include "java-threads.h"
#include "jni/binding.h"
#include "loaders/loaders.h"
#include "loaders/watching.h"
#include "natives/class-loader.h"
#include "natives/reference.h"
#include "parts.h"
#include "throwing.h"

const PetriSetting petri_library_settings[] = {
  { "metadata.model", PETRI_SETTING_CHOICE, "jdk8",
    "Where classes live: Metaspace (jdk8), PermGen (jdk7), or PermGen with interned strings (jdk6)",
    .choices = "jdk8 jdk7 jdk6" },
  { "metadata.max-size", PETRI_SETTING_SIZE, NULL,
    "The most that classes may take; by default no limit under jdk8, and 82m otherwise" },
  { "metadata.initial-size", PETRI_SETTING_SIZE, "16m",
    "How much unloadable classes may take before they cause a collection" },
  { "vm.max-native-memory", PETRI_SETTING_SIZE, NULL,
    "Most memory that Unsafe.allocateMemory and direct buffers may hold; default: no limit" },
  { "vm.enable-preview", PETRI_SETTING_BOOLEAN, "false",
    "Accept classes that use the preview features of the JDK's version of Java" },
  { "vm.finalization", PETRI_SETTING_BOOLEAN, "true",
    "Run the finalize () methods of dead objects" },
  { "vm.continuations", PETRI_SETTING_BOOLEAN, "true",
    "Let virtual threads share carriers; otherwise each has an operating-system thread" },
  { "vm.class-unloading", PETRI_SETTING_BOOLEAN, "true",
    "Unload the classes of a loader that is no longer reachable" },
  { "vm.stack-traces", PETRI_SETTING_BOOLEAN, "true", "Record where each exception is made" },
  { "vm.stack-trace-depth", PETRI_SETTING_INTEGER, "1024",
    "The most frames in an exception's stack trace; 0 is no limit", 0, G_MAXINT32 },
  { "vm.explain-null", PETRI_SETTING_BOOLEAN, "true",
    "Say in a NullPointerException's message what was null" },
  {},
};

static void
forget_loader (PetriLoader *loader)
{
  petri_modules_forget_loader (loader);
  petri_metadata_count_loader (FALSE);
}

static PetriTransformation *
transform (PetriThread *thread, PetriDefinition *definition)
{
  return petri_agent_hooks.transform != NULL ? petri_agent_hooks.transform (thread, definition)
                                             : NULL;
}

static const PetriLoadingHooks loading_hooks = {
  .read_boot_class = petri_class_path_read,
  .transform = transform,
  .load_class = petri_class_loader_load,
  .check_version = petri_class_check_version,
  .amend_class = petri_class_amend,
  .get_strength = petri_class_get_own_strength,
  .get_injected_fields = petri_natives_get_injected_fields,
  .complete_mirror = petri_mirror_complete,
  .add_class = petri_class_loader_add_class,
  .check_module_access = petri_modules_check_access,
  .describe_violation = petri_violation_describe,
  .share_module = petri_modules_are_shared,
  .intern_string = petri_string_intern_text,
  .forget_loader = forget_loader,
  .summarise_error = petri_error_summarise,
};

static const PetriLinkingHooks linking_hooks = {
  .layout = &petri_invoke_layout,
  .link_call_site = petri_invoke_link_call_site,
  .link_polymorphic = petri_invoke_link_polymorphic,
  .link_constant = petri_invoke_link_constant,
  .bind_native = petri_binding_bind,
  .detach_error = petri_error_detach,
  .repeat_error = petri_error_repeat,
  .describe_origin = petri_modules_describe_origin,
  .method_entered = petri_watching_enter,
  .method_left = petri_watching_leave,
};

const PetriLibrary petri_library = {
  .create_java_vm = petri_boot,
  .loading = &loading_hooks,
  .metadata = &petri_metadata_hooks,
  .linking = &linking_hooks,
  .intrinsics = &petri_library_intrinsics,
  .throw_new = petri_throwing_throw_named,
  .throw_out_of_memory = petri_throwing_out_of_memory,
  .throw_stack_overflow = petri_throwing_stack_overflow,
  .register_finalizer = petri_reference_register_finalizer,
  .keeps_soft_referent = petri_reference_keeps_soft_referent,
  .enqueue_references = petri_pending_references_add,
  .visit_enqueued = petri_pending_references_visit,
  .collected = petri_reference_advance_clock,
  .is_interrupted = petri_java_thread_is_interrupted,
  .activity_changed = petri_java_thread_publish_activity,
};
