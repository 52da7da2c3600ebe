/* Threads since OpenJDK 21. */
#pragma once

#include "common.h"

#define PETRI_THREAD "java/lang/Thread"
#define PETRI_VIRTUAL_THREAD "java/lang/VirtualThread"
#define PETRI_FIELD_HOLDER "java/lang/Thread$FieldHolder"

/* For PetriJdk. */
#define PETRI_FIELD_HOLDER_NAMES                           \
  .thread_status = { PETRI_FIELD_HOLDER, "threadStatus" }, \
  .thread_priority = { PETRI_FIELD_HOLDER, "priority" },   \
  .thread_daemon = { PETRI_FIELD_HOLDER, "daemon" },       \
  .thread_group = { PETRI_FIELD_HOLDER, "group" },         \
  .thread_stack_size = { PETRI_FIELD_HOLDER, "stackSize" }
