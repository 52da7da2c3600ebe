/* What the areas that describe classes, threads and the VM share. Nothing here reaches a safepoint.
 */
#pragma once

#include "tool-interface.h"

#define PETRI_PHASE_START_OR_LIVE (PETRI_PHASE_START | PETRI_PHASE_LIVE)

/* Declares @klass for the parameter `mirror`, as well as what PETRI_JVMTI_ENTER () does. */
#define PETRI_JVMTI_ENTER_CLASS(self, thread, klass)           \
  PETRI_JVMTI_ENTER (self, thread, PETRI_PHASE_START_OR_LIVE); \
  PetriClass *klass;                                           \
  PETRI_JVMTI_TRY (petri_jvmti_get_class (thread, mirror, &klass))

/* Likewise @method, for the parameter `id`. */
#define PETRI_JVMTI_ENTER_METHOD(self, thread, method)         \
  PETRI_JVMTI_ENTER (self, thread, PETRI_PHASE_START_OR_LIVE); \
  PetriMethod *method;                                         \
  PETRI_JVMTI_TRY (petri_jvmti_get_method (id, &method))

/* Gives the result, and returns from the function. */
#define PETRI_JVMTI_ANSWER(result, value)                 \
  G_STMT_START                                            \
  {                                                       \
    PETRI_JVMTI_REQUIRE ((result) != NULL, NULL_POINTER); \
    *(result) = (value);                                  \
    return JVMTI_ERROR_NONE;                              \
  }                                                       \
  G_STMT_END

/* JVMTI_ERROR_INVALID_METHODID for NULL, or if the method's class has been unloaded. */
jvmtiError petri_jvmti_get_method (jmethodID id, PetriMethod **method);

/* The boot loader for NULL, and otherwise JVMTI_ERROR_INVALID_OBJECT unless it is a ClassLoader. */
jvmtiError petri_jvmti_get_loader (PetriThread *thread, jobject object, PetriLoader **loader);

/* A local reference to the mirror of a class that perhaps nothing else keeps alive; NULL if the
 * collector has given it up. */
static inline jclass
petri_jvmti_hold_class (PetriThread *thread, const PetriClass *klass)
{
  return petri_jni_new_local (thread,
                              petri_heap_read_weak (thread, &petri_class_objects[klass->id]));
}

/* The text that an attribute such as Signature names, to be freed; NULL if it is absent. */
char *petri_jvmti_dup_attribute_text (PetriClass *klass, PetriBytes attribute);

/* Hands the items to the agent, and frees @list. @items is the address of a pointer. */
static inline jvmtiError
petri_jvmti_give_list (GPtrArray *list, jint *count, gpointer items)
{
  g_autoptr (GPtrArray) owned = list;
  gsize length;

  PETRI_JVMTI_REQUIRE (count != NULL && items != NULL, NULL_POINTER);
  *(gpointer *) items = g_ptr_array_steal (owned, &length);
  *count = (jint) length;
  return JVMTI_ERROR_NONE;
}

/* Whether RunAgentThread () started the java.lang.Thread @object. */
gboolean petri_jvmti_is_agent_thread (PetriRef object);
