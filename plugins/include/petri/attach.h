/* The table of the service "attach", which answers jcmd, jstack, jmap and jinfo. The class library
 * loads it when a tool first asks. Any plugin may load it earlier, to add commands. */
#pragma once

#include <petri/class.h>

/* What a command is given, each more than the last. */
typedef enum
{
  PETRI_NEEDS_NOTHING, /* it leaves the program undisturbed */
  PETRI_NEEDS_THREAD,  /* a running thread with no Thread, so that a full heap is no obstacle */
  PETRI_NEEDS_JAVA,    /* a running thread that may call Java code */
} PetriCommandNeeds;

typedef enum
{
  PETRI_PARAMETER_SWITCH,   /* NAME, or NAME=true or false */
  PETRI_PARAMETER_OPTION,   /* NAME=VALUE */
  PETRI_PARAMETER_OPTIONAL, /* a bare value */
  PETRI_PARAMETER_REQUIRED, /* likewise */
  PETRI_PARAMETER_SETTINGS, /* any number of NAME=VALUE that match nothing else */
} PetriParameterKind;

typedef struct
{
  const char *name; /* NULL ends a list */
  PetriParameterKind kind;
  const char *help;
} PetriParameter;

#define PETRI_PARAMETERS(...) ((const PetriParameter[]){ __VA_ARGS__, {} })

typedef struct
{
  PetriThread *thread; /* NULL if the command needs nothing */
  GString *output;

  /* By the index of the parameter; NULL for one that was not given, or a switch that is off. */
  const char *const *values;
  const char *const *settings; /* ended by NULL */
} PetriCommandCall;

/* A command of jcmd. Or else an operation of the attach protocol, which has no help or parameters,
 * and whose three values may be empty but are not NULL. */
typedef struct
{
  const char *name; /* NULL ends a list */
  PetriCommandNeeds needs;
  gboolean (*run) (const PetriCommandCall *call, GError **error);
  const char *help;
  const PetriParameter *parameters; /* may be NULL */
} PetriCommand;

static inline guint
petri_command_count_parameters (const PetriCommand *self)
{
  guint count = 0;

  while (self->parameters != NULL && self->parameters[count].name != NULL)
    count++;
  return count;
}

/* The class library's part. */
typedef struct
{
  /* Attaches the calling thread and leaves it running; and detaches it. */
  PetriThread *(*enter) (PetriCommandNeeds needs, GError **error);
  void (*leave) (PetriThread *thread);

  /* Appends " (java.base@17.0.9)" if the class is in a named module. No safepoint. */
  void (*append_module) (GString *text, const PetriClass *klass);

  /* After each request. */
  void (*answered) (void);

  /* With the world stopped: an observer has been started, and may want more events. */
  void (*observer_started) (void);
} PetriAttachHost;

typedef struct
{
  /* The lists must last. An entry replaces an earlier one of its name. */
  void (*add_commands) (const PetriCommand *commands);
  void (*add_operations) (const PetriCommand *operations);

  /* The rest are the class library's to call, this one first. */
  void (*start) (const PetriAttachHost *host);

  /* Opens the socket, unless that has been done. */
  void (*listen) (void);

  /* For SIGQUIT: if a tool has sent it, opens the socket and returns TRUE. */
  gboolean (*answer_signal) (void);

  /* The PetriCommands, sorted by name. */
  GPtrArray *(*list_commands) (void);

  /* Runs a line as jcmd would, on a running Java thread. */
  gboolean (*execute) (PetriThread *thread, const char *line, GString *output, GError **error);
} PetriAttach;

/* For a process's id. */
#define PETRI_ATTACH_SOCKET "/tmp/.java_pid%d"

/* Sets the error of a command, and is FALSE. */
#define PETRI_COMMAND_FAIL(error, ...) \
  (g_set_error (error, g_quark_from_static_string ("petri-command-error"), 0, __VA_ARGS__), FALSE)
