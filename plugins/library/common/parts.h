/* What the rest of the binding asks of reflection/, invoke/, management/, modules/ and stack/. */
#pragma once

#include <petri/linking.h>

/* As in PetriLinkingHooks. */
extern PetriMethodHandleLayout petri_invoke_layout;
gboolean petri_invoke_link_call_site (PetriThread *thread, PetriClass *caller, guint index,
                                      PetriCall *call);
gboolean petri_invoke_link_polymorphic (PetriThread *thread, PetriClass *caller,
                                        const char *descriptor, PetriCall *call);
gboolean petri_invoke_link_constant (PetriThread *thread, PetriClass *caller, guint index,
                                     PetriRef *result);

/* Runs during boot, once MethodHandle and MethodHandleNatives are initialised. */
gboolean petri_invoke_start (PetriThread *thread);

/* Starts counting collections for the management beans. It runs before any class is loaded. */
void petri_management_start (void);

/* Whether the modules are defined, so that the boot loader knows its packages. */
extern gboolean petri_modules_have_booted;

/* Sets Class.module in a new mirror, or sees to it once java.base is defined. */
gboolean petri_modules_complete_mirror (PetriThread *thread, PetriClass *klass);

/* The name of the boot loader's module that has @package ("java/sql"), which lasts; NULL if none
 * has been defined. No safepoint. */
const char *petri_modules_find_boot_module (const char *package);

/* As in PetriLoadingHooks. The library_data of classes and loaders is free for these parts. */
char *petri_modules_check_access (PetriClass *user, PetriClass *klass);
char *petri_modules_describe_origin (PetriClass *klass, PetriClass *other);

/* The origin of a class, with its loader's parent, as the errors of loaders have it. */
char *petri_modules_describe_lineage (PetriClass *klass);
gboolean petri_modules_are_shared (const PetriClass *klass, const PetriClass *other);
void petri_modules_forget_loader (PetriLoader *loader);

/* Class.getModifiers (). */
guint petri_reflect_modifiers (PetriClass *klass);

/* Between members and their Method, Constructor and Field objects. */
PetriRef petri_reflect_method (PetriThread *thread, PetriMethod *method);
PetriRef petri_reflect_field (PetriThread *thread, PetriField *field);
PetriMethod *petri_method_from_reflected (PetriThread *thread, PetriRef executable);
PetriField *petri_field_from_reflected (PetriThread *thread, PetriRef field);

/* Reads the settings for stack traces. */
void petri_backtrace_start (void);

/* Records the thread's stack in @throwable, as fillInStackTrace (int) does, running no Java code.
 */
gboolean petri_backtrace_fill (PetriThread *thread, PetriRef throwable);

/* Prints every thread's stack to standard output, for SIGQUIT. */
void petri_stack_print_all (PetriThread *thread);

/* The same text, perhaps with the locks of java.util.concurrent that each thread holds. */
void petri_stack_append_all (GString *text, PetriThread *thread, gboolean with_synchronizers);
