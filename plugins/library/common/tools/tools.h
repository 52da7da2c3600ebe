/* The class library's part in serving jps, jstat, jcmd and their kin. The helper "perf-data" and
 * the service "attach" do the rest. */
#pragma once

#include "known.h"
#include <petri/attach.h>
#include <petri/perf-data.h>

/* Before any class is loaded. */
void petri_tools_prepare (void);

/* Once the library has started: lets the tools find this VM. */
void petri_tools_start (void);

/* For SIGQUIT: whether a tool has sent it, and has been answered. */
gboolean petri_tools_answer_signal (void);

/* Loads the service if need be. */
const PetriAttach *petri_tools_load_attach (GError **error);

/* The VM's options with spaces between, to be freed. */
char *petri_tools_dup_vm_arguments (void);

/* Takes a pending exception into @error. Returns whether there was none. */
gboolean petri_tools_check (PetriThread *thread, GError **error);

/* Calls a method that returns a byte[], which becomes the command's output. */
gboolean petri_tools_append_bytes (const PetriCommandCall *call, PetriKnownMethod *source,
                                   const PetriValue *arguments, GError **error);

/* Those of one version of the JDK, from its own folder. */
extern const PetriCommand petri_jdk_commands[];

extern const PetriCommand petri_library_commands[];
extern const PetriCommand petri_library_operations[];
extern const PetriCommand petri_jmx_commands[];
extern const PetriCommand petri_agent_commands[];
extern const PetriCommand petri_agent_operations[];
