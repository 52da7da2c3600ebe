/* The constants of the HPROF 1.0.2 heap-dump format. Its numbers are big-endian. */
#pragma once

#define PETRI_HPROF_MAGIC "JAVA PROFILE 1.0.2"

/* The first string of a dump that Petri wrote. A dump does not say how objects are laid out. */
#define PETRI_HPROF_SIGNATURE "Written by Petri"

/* In Petri's dumps, the string whose id is a loader's with this bit set is that loader's name, in
 * standard UTF-8. See loader-names.h. */
#define PETRI_HPROF_LOADER_NAME_BIT (G_GUINT64_CONSTANT (1) << 62)

/* A record's length has 32 bits, so a writer cuts a larger array to this many bytes or a few more.
 */
#define PETRI_HPROF_CUT_ARRAY_BYTES ((gsize) G_MAXUINT32 - 72)

/* A record is its tag, a time, and the length of its body. */
typedef enum
{
  PETRI_HPROF_STRING = 0x01,
  PETRI_HPROF_LOAD_CLASS = 0x02,
  PETRI_HPROF_FRAME = 0x04,
  PETRI_HPROF_TRACE = 0x05,
  PETRI_HPROF_HEAP_DUMP = 0x0c,
  PETRI_HPROF_SEGMENT = 0x1c,
  PETRI_HPROF_END = 0x2c,
} PetriHprofRecord;

/* What a segment is made of. */
typedef enum
{
  PETRI_HPROF_ROOT_JNI_GLOBAL = 0x01,
  PETRI_HPROF_ROOT_JNI_LOCAL = 0x02,
  PETRI_HPROF_ROOT_FRAME = 0x03,
  PETRI_HPROF_ROOT_NATIVE_STACK = 0x04,
  PETRI_HPROF_ROOT_CLASS = 0x05,
  PETRI_HPROF_ROOT_THREAD_BLOCK = 0x06,
  PETRI_HPROF_ROOT_MONITOR = 0x07,
  PETRI_HPROF_ROOT_THREAD = 0x08,
  PETRI_HPROF_CLASS = 0x20,
  PETRI_HPROF_INSTANCE = 0x21,
  PETRI_HPROF_OBJECT_ARRAY = 0x22,
  PETRI_HPROF_PRIMITIVE_ARRAY = 0x23,
  PETRI_HPROF_ROOT_UNKNOWN = 0xff,
} PetriHprofItem;

/* A type's code is the place of its descriptor's letter here. */
#define PETRI_HPROF_TYPES "..L.ZCFDBSIJ"

#define PETRI_HPROF_NATIVE_LINE (-3)
