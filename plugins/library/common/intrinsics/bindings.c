/* Which methods mean which intrinsics. A row for a method that this JDK lacks does no harm. */
#include "bindings.h"

#include <petri/loader.h>

#define ARRAY "java/lang/reflect/Array"
#define CLASS "java/lang/Class"
#define HANDLES "java/lang/invoke/MethodHandleImpl"
#define INTEGER "java/lang/Integer"
#define LONG "java/lang/Long"
#define MATH "java/lang/Math"
#define OBJECT "java/lang/Object"
#define REFERENCE "java/lang/ref/Reference"
#define SYSTEM "java/lang/System"
#define THREAD "java/lang/Thread"
#define UNSAFE "jdk/internal/misc/Unsafe"
#define UTF16 "java/lang/StringUTF16"
#define VIRTUAL_THREAD "java/lang/VirtualThread"

typedef struct
{
  const char *owner;
  const char *name;
  const char *descriptor;
  PetriIntrinsic intrinsic;
} Row;

static const Row rows[] = {
  { INTEGER, "valueOf", "(I)Ljava/lang/Integer;", PETRI_INTRINSIC_BOX },
  { LONG, "valueOf", "(J)Ljava/lang/Long;", PETRI_INTRINSIC_BOX },

  { MATH, "sqrt", "(D)D", PETRI_INTRINSIC_SQRT },
  { "java/lang/StrictMath", "sqrt", "(D)D", PETRI_INTRINSIC_SQRT },
  { MATH, "abs", "(D)D", PETRI_INTRINSIC_ABS },
  { MATH, "abs", "(F)F", PETRI_INTRINSIC_ABS },
  { MATH, "abs", "(I)I", PETRI_INTRINSIC_ABS },
  { MATH, "abs", "(J)J", PETRI_INTRINSIC_ABS },
  { MATH, "min", "(II)I", PETRI_INTRINSIC_MIN },
  { MATH, "min", "(JJ)J", PETRI_INTRINSIC_MIN },
  { MATH, "max", "(II)I", PETRI_INTRINSIC_MAX },
  { MATH, "max", "(JJ)J", PETRI_INTRINSIC_MAX },
  { MATH, "min", "(FF)F", PETRI_INTRINSIC_MIN },
  { MATH, "min", "(DD)D", PETRI_INTRINSIC_MIN },
  { MATH, "max", "(FF)F", PETRI_INTRINSIC_MAX },
  { MATH, "max", "(DD)D", PETRI_INTRINSIC_MAX },
  { MATH, "floor", "(D)D", PETRI_INTRINSIC_FLOOR },
  { MATH, "ceil", "(D)D", PETRI_INTRINSIC_CEIL },
  { MATH, "rint", "(D)D", PETRI_INTRINSIC_RINT },
  { MATH, "round", "(F)I", PETRI_INTRINSIC_ROUND },
  { MATH, "round", "(D)J", PETRI_INTRINSIC_ROUND },
  { MATH, "multiplyHigh", "(JJ)J", PETRI_INTRINSIC_MULTIPLY_HIGH },
  { MATH, "fma", "(DDD)D", PETRI_INTRINSIC_FMA },
  { MATH, "fma", "(FFF)F", PETRI_INTRINSIC_FMA },
  { MATH, "floorMod", "(II)I", PETRI_INTRINSIC_FLOOR_MOD },
  { MATH, "floorMod", "(JJ)J", PETRI_INTRINSIC_FLOOR_MOD },
  { MATH, "multiplyExact", "(JJ)J", PETRI_INTRINSIC_MULTIPLY_EXACT },
  { MATH, "pow", "(DD)D", PETRI_INTRINSIC_POW },
  { "java/lang/Float", "floatToFloat16", "(F)S", PETRI_INTRINSIC_TO_HALF },
  { "java/lang/Float", "float16ToFloat", "(S)F", PETRI_INTRINSIC_FROM_HALF },

  { INTEGER, "bitCount", "(I)I", PETRI_INTRINSIC_BIT_COUNT },
  { LONG, "bitCount", "(J)I", PETRI_INTRINSIC_BIT_COUNT },
  { INTEGER, "numberOfLeadingZeros", "(I)I", PETRI_INTRINSIC_LEADING_ZEROS },
  { LONG, "numberOfLeadingZeros", "(J)I", PETRI_INTRINSIC_LEADING_ZEROS },
  { INTEGER, "numberOfTrailingZeros", "(I)I", PETRI_INTRINSIC_TRAILING_ZEROS },
  { LONG, "numberOfTrailingZeros", "(J)I", PETRI_INTRINSIC_TRAILING_ZEROS },
  { INTEGER, "reverseBytes", "(I)I", PETRI_INTRINSIC_REVERSE_BYTES },
  { LONG, "reverseBytes", "(J)J", PETRI_INTRINSIC_REVERSE_BYTES },
  { INTEGER, "compress", "(II)I", PETRI_INTRINSIC_COMPRESS },
  { LONG, "compress", "(JJ)J", PETRI_INTRINSIC_COMPRESS },
  { INTEGER, "expand", "(II)I", PETRI_INTRINSIC_EXPAND },
  { LONG, "expand", "(JJ)J", PETRI_INTRINSIC_EXPAND },
  { INTEGER, "rotateLeft", "(II)I", PETRI_INTRINSIC_ROTATE_LEFT },
  { LONG, "rotateLeft", "(JI)J", PETRI_INTRINSIC_ROTATE_LEFT },
  { INTEGER, "rotateRight", "(II)I", PETRI_INTRINSIC_ROTATE_RIGHT },
  { LONG, "rotateRight", "(JI)J", PETRI_INTRINSIC_ROTATE_RIGHT },
  { "java/lang/Float", "floatToRawIntBits", "(F)I", PETRI_INTRINSIC_RAW_BITS },
  { "java/lang/Float", "intBitsToFloat", "(I)F", PETRI_INTRINSIC_RAW_BITS },
  { "java/lang/Double", "doubleToRawLongBits", "(D)J", PETRI_INTRINSIC_RAW_BITS },
  { "java/lang/Double", "longBitsToDouble", "(J)D", PETRI_INTRINSIC_RAW_BITS },
  { "jdk/internal/util/Preconditions", "checkIndex", "(IILjava/util/function/BiFunction;)I",
    PETRI_INTRINSIC_CHECK_INDEX },
  { "jdk/internal/util/Preconditions", "checkIndex", "(JJLjava/util/function/BiFunction;)J",
    PETRI_INTRINSIC_CHECK_INDEX },
  { "java/lang/String", "checkIndex", "(II)V", PETRI_INTRINSIC_CHECK_INDEX },

  { OBJECT, "getClass", "()Ljava/lang/Class;", PETRI_INTRINSIC_GET_CLASS },
  { OBJECT, "hashCode", "()I", PETRI_INTRINSIC_IDENTITY_HASH },
  { SYSTEM, "identityHashCode", "(Ljava/lang/Object;)I", PETRI_INTRINSIC_IDENTITY_HASH },
  { OBJECT, "clone", "()Ljava/lang/Object;", PETRI_INTRINSIC_CLONE },
  { CLASS, "isInstance", "(Ljava/lang/Object;)Z", PETRI_INTRINSIC_IS_INSTANCE },
  { CLASS, "isAssignableFrom", "(Ljava/lang/Class;)Z", PETRI_INTRINSIC_IS_ASSIGNABLE_FROM },
  { CLASS, "cast", "(Ljava/lang/Object;)Ljava/lang/Object;", PETRI_INTRINSIC_CAST },
  { CLASS, "getSuperclass", "()Ljava/lang/Class;", PETRI_INTRINSIC_GET_SUPERCLASS },
  { CLASS, "getModifiers", "()I", PETRI_INTRINSIC_GET_MODIFIERS },
  { CLASS, "isArray", "()Z", PETRI_INTRINSIC_IS_ARRAY },
  { CLASS, "isPrimitive", "()Z", PETRI_INTRINSIC_IS_PRIMITIVE },
  { CLASS, "isInterface", "()Z", PETRI_INTRINSIC_IS_INTERFACE },
  { CLASS, "isHidden", "()Z", PETRI_INTRINSIC_IS_HIDDEN },

  { THREAD, "currentThread", "()Ljava/lang/Thread;", PETRI_INTRINSIC_CURRENT_THREAD },
  { THREAD, "currentCarrierThread", "()Ljava/lang/Thread;", PETRI_INTRINSIC_CURRENT_CARRIER },
  { THREAD, "setCurrentThread", "(Ljava/lang/Thread;)V", PETRI_INTRINSIC_SET_CURRENT_THREAD },
  { THREAD, "scopedValueCache", "()[Ljava/lang/Object;", PETRI_INTRINSIC_GET_THREAD_CACHE },
  { THREAD, "setScopedValueCache", "([Ljava/lang/Object;)V", PETRI_INTRINSIC_SET_THREAD_CACHE },
  { VIRTUAL_THREAD, "notifyJvmtiStart", "()V", PETRI_INTRINSIC_NOTHING },
  { VIRTUAL_THREAD, "notifyJvmtiEnd", "()V", PETRI_INTRINSIC_NOTHING },
  { VIRTUAL_THREAD, "notifyJvmtiMount", "(Z)V", PETRI_INTRINSIC_NOTHING },
  { VIRTUAL_THREAD, "notifyJvmtiUnmount", "(Z)V", PETRI_INTRINSIC_NOTHING },
  { VIRTUAL_THREAD, "notifyJvmtiHideFrames", "(Z)V", PETRI_INTRINSIC_NOTHING },
  { VIRTUAL_THREAD, "notifyJvmtiDisableSuspend", "(Z)V", PETRI_INTRINSIC_NOTHING },
  { THREAD, "onSpinWait", "()V", PETRI_INTRINSIC_SPIN_WAIT },
  { REFERENCE, "reachabilityFence", "(Ljava/lang/Object;)V", PETRI_INTRINSIC_KEEP_ALIVE },
  { REFERENCE, "refersTo0", "(Ljava/lang/Object;)Z", PETRI_INTRINSIC_REFERS_TO },
  { "java/lang/ref/PhantomReference", "refersTo0", "(Ljava/lang/Object;)Z",
    PETRI_INTRINSIC_REFERS_TO },
  { "jdk/internal/reflect/Reflection", "getCallerClass", "()Ljava/lang/Class;",
    PETRI_INTRINSIC_CALLER_CLASS },
  { HANDLES, "isCompileConstant", "(Ljava/lang/Object;)Z", PETRI_INTRINSIC_IS_CONSTANT },
  /* The counts that it keeps have no reader. */
  { HANDLES, "profileBoolean", "(Z[I)Z", PETRI_INTRINSIC_FIRST_ARGUMENT },

  { SYSTEM, "arraycopy", "(Ljava/lang/Object;ILjava/lang/Object;II)V", PETRI_INTRINSIC_ARRAY_COPY },
  { ARRAY, "getLength", "(Ljava/lang/Object;)I", PETRI_INTRINSIC_ARRAY_LENGTH },
  { ARRAY, "newArray", "(Ljava/lang/Class;I)Ljava/lang/Object;", PETRI_INTRINSIC_NEW_ARRAY },
  { "java/lang/StringLatin1", "equals", "([B[B)Z", PETRI_INTRINSIC_BYTES_EQUAL },
  { "java/lang/StringLatin1", "compareTo", "([B[B)I", PETRI_INTRINSIC_BYTES_COMPARE },
  { "java/util/Arrays", "equals", "([B[B)Z", PETRI_INTRINSIC_BYTE_ARRAYS_EQUAL },
  { UTF16, "equals", "([B[B)Z", PETRI_INTRINSIC_BYTES_EQUAL },
  { UTF16, "getChar", "([BI)C", PETRI_INTRINSIC_GET_CHAR },
  { UTF16, "putChar", "([BII)V", PETRI_INTRINSIC_PUT_CHAR },
  { UTF16, "toBytes", "([CII)[B", PETRI_INTRINSIC_CHARS_TO_BYTES },

  { UNSAFE, "allocateInstance", "(Ljava/lang/Class;)Ljava/lang/Object;",
    PETRI_INTRINSIC_ALLOCATE_INSTANCE },
  { UNSAFE, "loadFence", "()V", PETRI_INTRINSIC_ACQUIRE_FENCE },
  { UNSAFE, "storeFence", "()V", PETRI_INTRINSIC_RELEASE_FENCE },
  { UNSAFE, "fullFence", "()V", PETRI_INTRINSIC_FULL_FENCE },
};

static guint
hash_row (gconstpointer row)
{
  return g_str_hash (((const Row *) row)->name);
}

static gboolean
rows_are_equal (gconstpointer first, gconstpointer second)
{
  const Row *a = first, *b = second;

  return g_str_equal (a->name, b->name) && g_str_equal (a->owner, b->owner)
         && g_str_equal (a->descriptor, b->descriptor);
}

PetriIntrinsicBinding
petri_bind_intrinsic (const PetriMethod *method)
{
  static GHashTable *set;

  if (method->owner->loader != petri_boot_loader || (method->marks & PETRI_MARK_REDEFINED))
    return (PetriIntrinsicBinding){ PETRI_INTRINSIC_NONE };
  if (g_once_init_enter (&set))
    {
      GHashTable *filled = g_hash_table_new (hash_row, rows_are_equal);

      for (guint i = 0; i < G_N_ELEMENTS (rows); i++)
        g_hash_table_add (filled, (gpointer) &rows[i]);
      g_once_init_leave (&set, filled);
    }

  const Row *row =
      g_hash_table_lookup (set, &(Row){ method->owner->name, method->name, method->descriptor });
  if (row == NULL && g_str_equal (method->owner->name, UNSAFE))
    return petri_bind_unsafe_accessor (method);
  if (g_str_equal (method->name, "linkToNative") && (method->access & PETRI_ACC_SYNTHETIC))
    return (PetriIntrinsicBinding){ PETRI_INTRINSIC_FOREIGN_CALL };
  return (PetriIntrinsicBinding){ row != NULL ? row->intrinsic : PETRI_INTRINSIC_NONE };
}
