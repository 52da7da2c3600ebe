/* Threads since OpenJDK 21. */
#pragma once

#include "common.h"

#define PETRI_THREAD "java/lang/Thread"
#define PETRI_VIRTUAL_THREAD "java/lang/VirtualThread"
#define PETRI_CONTINUATION "jdk/internal/vm/Continuation"
#define PETRI_FIELD_HOLDER "java/lang/Thread$FieldHolder"

/* For PetriJdk. */
#define PETRI_FIELD_HOLDER_NAMES                           \
  .thread_status = { PETRI_FIELD_HOLDER, "threadStatus" }, \
  .thread_priority = { PETRI_FIELD_HOLDER, "priority" },   \
  .thread_daemon = { PETRI_FIELD_HOLDER, "daemon" },       \
  .thread_group = { PETRI_FIELD_HOLDER, "group" },         \
  .thread_stack_size = { PETRI_FIELD_HOLDER, "stackSize" }

/* The stack of any Thread at one instant. It is empty if the thread has not started or has ended.
 */
typedef struct
{
  GArray *frames;    /* of PetriFrame, without hidden ones or those of any other Thread */
  GArray *monitors;  /* of PetriHeldMonitor, whose depths count those frames */
  PetriRef *carrier; /* a handle, which holds null but for a mounted virtual thread */
  PetriRef *lock;    /* as in PetriThreadSnapshot, or NULL */
  PetriActivity activity;
} PetriThreadStack;

/* FALSE without memory. */
gboolean petri_thread_stack_take (PetriThreadStack *self, PetriThread *thread,
                                  const PetriRef *object);
void petri_thread_stack_clear (PetriThreadStack *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (PetriThreadStack, petri_thread_stack_clear)
