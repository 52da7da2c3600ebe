/* The parts of the object trace. Each function needs the trace's lock.
 *
 * The Merlin method (Hertz and others, 2002): an object is stamped with the time whenever it loses
 * a reference, from a slot or from a stack. One that has become unreachable died at the latest
 * stamp among itself and the unreachable objects that lead to it. */
#pragma once

#include <petri/object-events.h>

/* The bytes allocated so far. */
extern guint64 petri_trace_time;

/* lives.c: a record for each object that the collector has yet to free. */

typedef guint32 PetriLife; /* a record's index; 0 stands for null */

/* With @uses_brute_force, stamps do nothing, and only petri_lives_settle () finds what is alive. */
void petri_lives_start (gboolean uses_brute_force);

PetriLife petri_life_new (PetriRef ref);
PetriLife petri_life_of (const PetriObject *object);
guint64 petri_life_get_number (PetriLife self);

/* It is reachable now, and perhaps for the last time. */
void petri_life_stamp (PetriLife self);

/* A weak read has made it reachable, perhaps once more. */
void petri_life_revive (PetriLife self);

static inline PetriLife
petri_life_of_ref (PetriRef ref)
{
  return ref != PETRI_NULL ? petri_life_of (petri_ref_get_object (ref)) : 0;
}

/* With the world stopped and the stacks scanned: works out when the unreachable objects died. It
 * must come before each collection, while their slots can still be read. */
void petri_lives_settle (void);

/* Writes the deaths of the objects that the collector has freed, or at exit of all. */
void petri_lives_report (gboolean is_at_exit);

void petri_lives_visit (PetriRootVisitor *visitor, gboolean only_young);

/* stacks.c: what each thread held when it was last looked at. */

void petri_stacks_start (void);

/* With the world stopped: stamps what the threads held before, and looks again. */
void petri_stacks_scan (void);

/* The thread's stack will not change until it calls this again with FALSE. */
void petri_stack_set_still (PetriThread *thread, gboolean is_still);

void petri_stacks_foreach_held (void (*func) (PetriLife life));

/* lines.c: the file. */

gboolean petri_lines_open (const char *name, GError **error);
void petri_lines_add_allocation (guint64 object, const PetriSite *site, gsize size, guint64 thread);
void petri_lines_add_store (guint64 object, gsize offset, guint64 value);
void petri_lines_add_death (guint64 object, guint64 time, gboolean is_at_exit);
void petri_lines_close (void);
