/* The native methods that the VM supplies itself, and the fields that it adds to boot classes.
 *
 * A body listed here needs no JNI transition, and wins over the JDK's own native code for that
 * method. Any file may list some:
 *
 *   PETRI_NATIVES (object, "java/lang/Object", { "hashCode", hash_code }, { "clone", clone });
 *
 * registerNatives () does nothing in a class that has a list, unless the list says otherwise. */
#pragma once

#include <petri/loader.h>

typedef struct
{
  const char *name;
  PetriNative body;
  const char *descriptor; /* NULL matches any */
} PetriNativeEntry;

typedef struct
{
  const char *class_name;
  const PetriNativeEntry *entries;
} PetriNativeList;

typedef struct
{
  const char *class_name;
  const PetriInjectedField *fields;
} PetriInjection;

/* The linker gathers the lists of all files into one array for each section. */
#define PETRI_GATHERED(name) __attribute__ ((used, section (name), aligned (8)))

#define PETRI_NATIVES(id, class_name, ...)                                   \
  static const PetriNativeEntry id##_native_entries[] = { __VA_ARGS__, {} }; \
  static PETRI_GATHERED ("petri_natives")                                    \
      PetriNativeList id##_natives = { class_name, id##_native_entries }

/* At most one for each class: PETRI_INJECT (module, "java/lang/Module", { "record", "J" }); */
#define PETRI_INJECT(id, class_name, ...)                                       \
  static const PetriInjectedField id##_injected_fields[] = { __VA_ARGS__, {} }; \
  static PETRI_GATHERED ("petri_injections")                                    \
      PetriInjection id##_injection = { class_name, id##_injected_fields }

/* Opens a body: PETRI_NATIVE (hash_code) { return PETRI_INT (...); } */
#define PETRI_NATIVE(name) \
  static PetriValue name (PetriThread *thread, PetriMethod *method, PetriValue *arguments)

#define PETRI_VOID ((PetriValue){ .j = 0 })
#define PETRI_INT(value) ((PetriValue){ .j = (gint32) (value) })
#define PETRI_BOOLEAN(value) ((PetriValue){ .j = (value) != 0 })
#define PETRI_LONG(value) ((PetriValue){ .j = (gint64) (value) })
#define PETRI_REF(value) ((PetriValue){ .j = (PetriRef) (value) })

/* Throws, and is a body's result: return PETRI_THROW ("java/lang/InternalError", "why"); */
#define PETRI_THROW(...) (petri_throw (thread, __VA_ARGS__), PETRI_VOID)

/* Throws NullPointerException and returns FALSE if @object is null. */
gboolean petri_require_object (PetriThread *thread, PetriRef object);

/* A body that does nothing, and returns zero, FALSE or null. */
PetriValue petri_native_nothing (PetriThread *thread, PetriMethod *method, PetriValue *arguments);

/* The listed body for a boot class's method, or NULL. */
PetriNative petri_natives_find (const PetriMethod *method);

const PetriInjectedField *petri_natives_get_injected_fields (const char *class_name);
