/* What the launcher tells the VM about the process and the machine, and does for it. It may change
 * with core. */
#pragma once

#include <glib.h>
#include <stdio.h>

/* One of HotSpot's -XX options, with the value that is in force. */
typedef struct
{
  const char *type; /* in HotSpot's words: bool, double, ccstr, size_t or intx */
  char *value;
  const char *origin; /* "default", "ergonomic" or "command line" */
} PetriFlag;

typedef struct
{
  gsize initial_heap_size;
  gsize maximum_heap_size;
  guint worker_count;
  guint (*count_processors) (void);

  /* The names of the flags, sorted, to be freed. find_flag () leaves the value to be freed. */
  char **(*list_flags) (void);
  gboolean (*find_flag) (const char *name, PetriFlag *flag);

  /* For the VM's own text on stdout and stderr, which a program that hosts the VM may take. */
  void (*print) (FILE *stream, const char *format, ...) G_GNUC_PRINTF (2, 3);
  gboolean is_print_redirected;

  /* On a running thread, after the observers have heard of the error. It may not return. */
  void (*out_of_memory) (const char *message);

  /* These end the process: as the program asked, and because the VM cannot go on. */
  __attribute__ ((noreturn)) void (*exit) (int status);
  __attribute__ ((noreturn)) void (*give_up) (void);
} PetriLauncher;

/* Filled in before petri_vm_create (). */
extern PetriLauncher petri_launcher;
