/* The tables of commands and operations, and how one is run. */
#pragma once

#include <petri/attach.h>

extern const PetriAttachHost *petri_attach_host;

/* Each file's own. */
extern const PetriCommand petri_class_commands[];
extern const PetriCommand petri_flag_commands[];
extern const PetriCommand petri_flag_operations[];
extern const PetriCommand petri_heap_commands[];
extern const PetriCommand petri_heap_operations[];
extern const PetriCommand petri_help_commands[];
extern const PetriCommand petri_observer_commands[];
extern const PetriCommand petri_vm_commands[];

/* As in PetriAttach. Without a @thread, the caller is attached for as long as a command needs. */
void petri_commands_add (const PetriCommand *list);
void petri_operations_add (const PetriCommand *list);
GPtrArray *petri_commands_list (void);
gboolean petri_commands_execute (PetriThread *thread, const char *line, GString *output,
                                 GError **error);

const PetriCommand *petri_commands_find (const char *name, GError **error);

/* @request is the operation's name and its three values. */
gboolean petri_operations_perform (const char *const *request, GString *output, GError **error);

/* Whether commands must leave the program undisturbed. */
gboolean petri_commands_are_restricted (void);

/* The table of an observer, which is loaded for it. */
gconstpointer petri_commands_load_observer (const char *name, GError **error);
