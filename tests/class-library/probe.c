/* The native half of Probe.java. */
#include <glib.h>
#include <jni.h>

#define JNI(function, ...) (*env)->function (env __VA_OPT__ (, ) __VA_ARGS__)
#define NATIVE(type, name, ...) \
  JNIEXPORT type Java_Probe_##name (JNIEnv *env, jclass self, ##__VA_ARGS__)
#define RETURN_IF_THROWN(...) \
  if (JNI (ExceptionCheck))   \
  return __VA_ARGS__

static JavaVM *java_vm;

static jstring
take_text (JNIEnv *env, char *text)
{
  jstring string = JNI (NewStringUTF, text);

  g_free (text);
  return string;
}

static void
call_static (JNIEnv *env, const char *name)
{
  jclass probe = JNI (FindClass, "Probe");

  JNI (CallStaticVoidMethod, probe, JNI (GetStaticMethodID, probe, name, "()V"));
}

static jint
answer (JNIEnv *env, jclass self)
{
  return 42;
}

JNIEXPORT jint
JNI_OnLoad (JavaVM *vm, void *reserved)
{
  JNIEnv *env = NULL;

  (*vm)->GetEnv (vm, (void **) &env, JNI_VERSION_1_8);
  JNI (GetJavaVM, &java_vm);
  JNI (RegisterNatives, JNI (FindClass, "Probe"),
       &((JNINativeMethod){ "registered", "()I", answer }), 1);
  return JNI (GetVersion);
}

/* Tries to reach the VM as the process ends, as the destructors of C++ libraries do. */
__attribute__ ((destructor)) static void
say_farewell (void)
{
  void *env = NULL;

  if (java_vm == NULL)
    return;
  g_print ("at exit: %d", (*java_vm)->GetEnv (java_vm, &env, JNI_VERSION_1_8));
  g_print (" %d", (*java_vm)->AttachCurrentThread (java_vm, &env, NULL));
  g_print (" %d\n", (*java_vm)->DetachCurrentThread (java_vm));
}

NATIVE (jlong, allocate, jint size)
{
  return (jlong) g_malloc (size);
}

NATIVE (void, unregister)
{
  JNI (UnregisterNatives, self);
}

NATIVE (jobject, forward, jboolean z, jbyte b, jchar c, jshort s, jint i, jlong j, jfloat f,
        jdouble d, jobject l)
{
  jmethodID show =
      JNI (GetStaticMethodID, self, "show", "(ZBCSIJFDLjava/lang/Object;)Ljava/lang/String;");
  jvalue array[] = { { .z = z }, { .b = b }, { .c = c }, { .s = s }, { .i = i },
                     { .j = j }, { .f = f }, { .d = d }, { .l = l } };

  call_static (env, "collect");
  array[8].l = JNI (CallStaticObjectMethod, self, show, z, b, c, s, i, j, f, d, l);
  return JNI (CallStaticObjectMethodA, self, show, array);
}

NATIVE (jdouble, sumMany, jint a, jfloat b, jlong c, jdouble d, jint e, jfloat f, jlong g,
        jdouble h, jint i, jfloat j, jlong k, jdouble l, jint m, jfloat n, jlong o, jdouble p,
        jint q, jfloat r, jlong s, jdouble t, jint u, jarray v)
{
  double values[] = {
    a, b, (double) c, d,          e, f, (double) g, h,          i, j, (double) k,
    l, m, n,          (double) o, p, q, r,          (double) s, t, u, JNI (GetArrayLength, v)
  };
  double sum = 0;

  for (gsize index = 0; index < G_N_ELEMENTS (values); index++)
    sum = sum * 2 + values[index];
  return sum;
}

NATIVE (jbyte, narrow__I, jint value)
{
  return (jbyte) value;
}

NATIVE (jfloat, narrow__D, jdouble value)
{
  return (jfloat) value;
}

NATIVE (jint, _000fcber_1all)
{
  return 1;
}

#define DOUBLE_FIELD(Type, name, descriptor)         \
  field = JNI (GetFieldID, probe, name, descriptor); \
  JNI (Set##Type##Field, self, field, JNI (Get##Type##Field, self, field) * 2)

NATIVE (void, doubleFields)
{
  jclass probe = JNI (GetObjectClass, self);
  jfieldID field = JNI (GetStaticFieldID, probe, "total", "J");

  JNI (SetStaticLongField, probe, field, JNI (GetStaticLongField, probe, field) * 2);
  DOUBLE_FIELD (Boolean, "z", "Z");
  DOUBLE_FIELD (Byte, "b", "B");
  DOUBLE_FIELD (Char, "c", "C");
  DOUBLE_FIELD (Short, "s", "S");
  DOUBLE_FIELD (Int, "i", "I");
  DOUBLE_FIELD (Long, "j", "J");
  DOUBLE_FIELD (Float, "f", "F");
  DOUBLE_FIELD (Double, "d", "D");
  JNI (SetObjectField, self, JNI (GetFieldID, probe, "l", "Ljava/lang/Object;"), probe);
}

NATIVE (jobject, construct)
{
  return JNI (NewObject, self, JNI (GetMethodID, self, "<init>", "(ID)V"), 3, 4.5);
}

NATIVE (jobject, names, jobject object)
{
  jclass base = JNI (FindClass, "Probe$Base");
  jmethodID name = JNI (GetMethodID, base, "name", "()Ljava/lang/String;");
  jobject selected = JNI (CallObjectMethod, object, name);
  jobject exact = JNI (CallNonvirtualObjectMethod, object, base, name);
  jmethodID concat = JNI (GetMethodID, JNI (GetObjectClass, exact), "concat",
                          "(Ljava/lang/String;)Ljava/lang/String;");

  return JNI (CallObjectMethod, selected, concat, exact);
}

NATIVE (void, reverse, jlongArray array, jint mode)
{
  jlong *values = JNI (GetLongArrayElements, array, NULL);
  jlong first = values[0];

  call_static (env, "collect");
  values[0] = values[2];
  values[2] = first;
  JNI (ReleaseLongArrayElements, array, values, mode);
  if (mode == JNI_COMMIT)
    JNI (ReleaseLongArrayElements, array, values, JNI_ABORT);
}

NATIVE (void, addCritically, jintArray to, jintArray from)
{
  jsize length = JNI (GetArrayLength, to);
  jint *sums = JNI (GetPrimitiveArrayCritical, to, NULL);
  jint *terms = JNI (GetPrimitiveArrayCritical, from, NULL);

  for (jsize i = 0; i < length; i++)
    sums[i] += terms[i];
  JNI (ReleasePrimitiveArrayCritical, from, terms, JNI_ABORT);
  JNI (ReleasePrimitiveArrayCritical, to, sums, 0);
}

NATIVE (jobject, slice, jbyteArray array, jint start, jint count)
{
  jbyte bytes[8];

  JNI (GetByteArrayRegion, array, start, count, bytes);
  RETURN_IF_THROWN (NULL);
  jbyteArray slice = JNI (NewByteArray, count);
  JNI (SetByteArrayRegion, slice, 0, count, bytes);
  return slice;
}

NATIVE (jobject, fill, jclass type, jobject first, jobject second)
{
  jobjectArray array = JNI (NewObjectArray, 3, type, first);

  JNI (SetObjectArrayElement, array, 2, JNI (GetObjectArrayElement, array, 0));
  JNI (SetObjectArrayElement, array, 1, second);
  return array;
}

NATIVE (jstring, describe, jstring string)
{
  const char *text = JNI (GetStringUTFChars, string, NULL);
  g_autofree char *escaped = g_strescape (text, NULL);
  jsize decoded_length = JNI (GetStringLength, JNI (NewStringUTF, text));

  JNI (ReleaseStringUTFChars, string, text);
  return take_text (env, g_strdup_printf ("%s, %d bytes, %d chars", escaped,
                                          JNI (GetStringUTFLength, string), decoded_length));
}

NATIVE (jstring, substring, jstring string, jint start, jint count)
{
  jchar chars[8];

  JNI (GetStringRegion, string, start, count, chars);
  RETURN_IF_THROWN (NULL);
  return JNI (NewString, chars, count);
}

/* Far more references than there are handles, unless deleted ones are used again. */
static jobject
pass_along (JNIEnv *env, jobject object)
{
  for (int i = 0; i < 3000000; i++)
    {
      jobject next = JNI (NewLocalRef, object);

      JNI (DeleteLocalRef, object);
      object = next;
    }
  return object;
}

NATIVE (jstring, references)
{
  JNI (PushLocalFrame, 4);
  jobject global = JNI (NewGlobalRef, JNI (AllocObject, self));
  jweak held = JNI (NewWeakGlobalRef, global);
  jweak dropped = JNI (NewWeakGlobalRef, JNI (AllocObject, self));
  jobject local = JNI (PopLocalFrame, pass_along (env, JNI (NewLocalRef, held)));

  call_static (env, "collect");
  char *text =
      g_strdup_printf ("types %d %d %d, held %d, dropped %d", JNI (GetObjectRefType, local),
                       JNI (GetObjectRefType, global), JNI (GetObjectRefType, held),
                       JNI (IsSameObject, held, local), JNI (IsSameObject, dropped, NULL));
  JNI (DeleteGlobalRef, global);
  JNI (DeleteWeakGlobalRef, held);
  JNI (DeleteWeakGlobalRef, dropped);
  return take_text (env, text);
}

NATIVE (jobject, rethrow, jobject action)
{
  jclass callable = JNI (FindClass, "java/util/concurrent/Callable");
  jobject result =
      JNI (CallObjectMethod, action, JNI (GetMethodID, callable, "call", "()Ljava/lang/Object;"));
  jthrowable thrown = JNI (ExceptionOccurred);

  JNI (ExceptionClear);
  if (thrown != NULL)
    JNI (ThrowNew, JNI (GetObjectClass, thrown), "again");
  return result;
}

NATIVE (void, lookUp, jstring type, jstring method, jstring field)
{
  char name[32];

  JNI (GetStringUTFRegion, type, 0, JNI (GetStringLength, type), name);
  jclass found = JNI (FindClass, name);
  RETURN_IF_THROWN ();
  JNI (GetStringUTFRegion, method, 0, JNI (GetStringLength, method), name);
  JNI (GetStaticMethodID, found, name, "()V");
  RETURN_IF_THROWN ();
  JNI (GetStringUTFRegion, field, 0, JNI (GetStringLength, field), name);
  JNI (GetFieldID, found, name, "I");
}

NATIVE (jboolean, holdsWhileEntered, jobject lock)
{
  jclass thread = JNI (FindClass, "java/lang/Thread");
  jmethodID holds_lock = JNI (GetStaticMethodID, thread, "holdsLock", "(Ljava/lang/Object;)Z");

  JNI (MonitorEnter, lock);
  jboolean is_held = JNI (CallStaticBooleanMethod, thread, holds_lock, lock);
  JNI (MonitorExit, lock);
  return is_held;
}

NATIVE (void, leave, jobject lock)
{
  JNI (MonitorExit, lock);
}

NATIVE (jobject, wrapTail, jobject buffer)
{
  char *address = JNI (GetDirectBufferAddress, buffer);

  if (address == NULL)
    return NULL;
  return JNI (NewDirectByteBuffer, address + 1, JNI (GetDirectBufferCapacity, buffer) - 1);
}

NATIVE (jobject, roundTrip, jobject member)
{
  if (JNI (IsInstanceOf, member, JNI (FindClass, "java/lang/reflect/Field")))
    return JNI (ToReflectedField, self, JNI (FromReflectedField, member), JNI_FALSE);
  return JNI (ToReflectedMethod, self, JNI (FromReflectedMethod, member), JNI_FALSE);
}

NATIVE (jclass, define, jobject loader, jbyteArray array)
{
  jbyte *bytes = JNI (GetByteArrayElements, array, NULL);
  jclass defined = JNI (DefineClass, NULL, loader, bytes, JNI (GetArrayLength, array));

  JNI (ReleaseByteArrayElements, array, bytes, JNI_ABORT);
  return defined;
}

NATIVE (jobject, relatives, jclass type)
{
  jclass object = JNI (FindClass, "java/lang/Object");
  jobjectArray relatives = JNI (NewObjectArray, 3, object, JNI (GetSuperclass, type));

  JNI (SetObjectArrayElement, relatives, 1, JNI (GetModule, type));
  JNI (SetObjectArrayElement, relatives, 2, JNI (IsAssignableFrom, type, object) ? object : NULL);
  return relatives;
}

static gpointer
greet (gpointer is_daemon)
{
  JavaVMAttachArgs arguments = { JNI_VERSION_1_8, "visitor" };
  JNIEnv *env = NULL;

  g_assert_cmpint ((*java_vm)->GetEnv (java_vm, (void **) &env, JNI_VERSION_1_8), ==,
                   JNI_EDETACHED);
  if (is_daemon != NULL)
    (*java_vm)->AttachCurrentThreadAsDaemon (java_vm, (void **) &env, &arguments);
  else
    (*java_vm)->AttachCurrentThread (java_vm, (void **) &env, &arguments);
  call_static (env, "greet");
  (*java_vm)->DetachCurrentThread (java_vm);
  return NULL;
}

NATIVE (void, greetFromNativeThread, jboolean is_daemon)
{
  g_thread_join (g_thread_new ("visitor", greet, GINT_TO_POINTER (is_daemon)));
}
