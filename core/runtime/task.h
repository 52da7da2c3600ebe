/* What the scheduler's two modes share. */
#pragma once

#include <petri/scheduler.h>
#include <pthread.h>

#define PETRI_NANOSECONDS_PER_SECOND G_GINT64_CONSTANT (1000000000)

typedef enum
{
  PETRI_TASK_READY,
  PETRI_TASK_WAITING,         /* for a wake on .word, or for .deadline */
  PETRI_TASK_AWAITING_OUTSIDE /* since .deadline */
} PetriTaskState;

struct PetriTask
{
  pthread_t thread;
  PetriTaskFunc func;
  gpointer data;
  char name[16]; /* all that Linux keeps */
  guint32 has_finished;
  gatomicrefcount references;

  /* The rest serves deterministic runs. */
  guint32 has_turn;
  PetriTaskState state;
  const guint32 *word;
  gint64 deadline;
  gsize work_bytes; /* counted in this turn */
};

void petri_scheduler_start (void);
void petri_clock_start (void);

/* A thread that the VM did not start takes turns between these two. */
void petri_scheduler_adopt_thread (void);
void petri_scheduler_release_thread (void);

/* The deadline of a wait whose timeout is out of the clock's reach. It never comes. */
#define PETRI_LAST_DEADLINE (PETRI_FOREVER - 1)

/* The kernel's wait and wake. @timeout is relative, or PETRI_FOREVER. */
void petri_futex_wait (const guint32 *word, guint32 expected, gint64 timeout);
void petri_futex_wake (const guint32 *word, guint count);

/* Deterministic runs, in turns.c. */

void petri_turns_start (guint32 seed);

/* Puts @task in the schedule; its thread then calls petri_turns_enter (), and at last leaves. */
void petri_turns_add (PetriTask *task);
void petri_turns_remove (PetriTask *task);
void petri_turns_enter (PetriTask *task);
void petri_turns_leave (void);

/* The calling thread's task, or NULL if it is outside the schedule. */
PetriTask *petri_turns_get_task (void);

void petri_turns_wait (const guint32 *word, guint32 expected, gint64 deadline);
void petri_turns_wake (const guint32 *word, guint count);
void petri_turns_pass (void);
void petri_turns_count_work (gsize bytes);
void petri_turns_await_outside (void);
gint64 petri_turns_get_time (void);
