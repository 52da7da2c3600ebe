/* Throwing from C. The exception is left pending in thread->exception. */
#pragma once

#include <petri/thread.h>

/* @class_name is a boot class's: "java/lang/NullPointerException". @format may be NULL, for no
 * message. If making the exception fails, that failure is pending instead. Returns FALSE. */
gboolean petri_throw (PetriThread *thread, const char *class_name, const char *format, ...)
    G_GNUC_PRINTF (3, 4);

/* As petri_throw (), with the pending exception as the cause. */
gboolean petri_throw_wrapping (PetriThread *thread, const char *class_name, const char *format, ...)
    G_GNUC_PRINTF (3, 4);

/* Publishes PETRI_EVENT_OUT_OF_MEMORY and throws, with no need for a free heap. Returns FALSE. */
gboolean petri_throw_out_of_memory (PetriThread *thread, const char *message);

/* Needs little stack, and runs no Java code. Returns FALSE. */
gboolean petri_throw_stack_overflow (PetriThread *thread);

/* For an access to a part of a mapped file that no longer exists. Returns FALSE. */
gboolean petri_throw_mapping_fault (PetriThread *thread);

/* For C code that recurses: throws StackOverflowError and returns FALSE when the stack is low. */
static inline gboolean
petri_check_stack (PetriThread *thread)
{
  return G_LIKELY ((char *) __builtin_frame_address (0) >= thread->stack_limit)
         || petri_throw_stack_overflow (thread);
}

static inline gboolean
petri_has_exception (const PetriThread *thread)
{
  return thread->exception != PETRI_NULL;
}

static inline PetriRef
petri_take_exception (PetriThread *thread)
{
  PetriRef exception = thread->exception;
  thread->exception = PETRI_NULL;
  return exception;
}
