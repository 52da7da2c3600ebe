/* JNI's access to strings. Characters are always copied. */
#include "jni/functions.h"

static jstring
new_string (JNIEnv *env, const jchar *chars, jsize length)
{
  PETRI_ENTER (thread);
  return petri_jni_new_local (thread, petri_string_new_utf16 (thread, chars, MAX (length, 0)));
}

static jstring
new_string_utf (JNIEnv *env, const char *text)
{
  PETRI_ENTER (thread);
  return petri_jni_new_local (thread, petri_string_new (thread, text));
}

static jsize
get_length (JNIEnv *env, jstring string)
{
  PETRI_ENTER (thread);
  return petri_string_get_length (thread, petri_jni_get_ref (thread, string));
}

static gsize
get_encoded_size (jstring object)
{
  PETRI_ENTER (thread);
  PetriRef string = petri_jni_get_ref (thread, object);

  return petri_string_encode (thread, string, 0, petri_string_get_length (thread, string), NULL);
}

static jsize
get_utf_length (JNIEnv *env, jstring string)
{
  gsize size = get_encoded_size (string);

  return (jsize) MIN (size, G_MAXINT32);
}

static jlong
get_utf_length_as_long (JNIEnv *env, jstring string)
{
  return (jlong) get_encoded_size (string);
}

static gboolean
check_region (PetriThread *thread, PetriRef string, jsize start, jsize count)
{
  return petri_jni_is_in_range (start, count, petri_string_get_length (thread, string))
         || petri_throw (thread, "java/lang/StringIndexOutOfBoundsException", NULL);
}

static void
get_region (JNIEnv *env, jstring object, jsize start, jsize count, jchar *chars)
{
  PETRI_ENTER (thread);
  PetriRef string = petri_jni_get_ref (thread, object);

  if (check_region (thread, string, start, count))
    petri_string_get_chars (thread, string, start, count, chars);
}

static void
get_utf_region (JNIEnv *env, jstring object, jsize start, jsize count, char *text)
{
  PETRI_ENTER (thread);
  PetriRef string = petri_jni_get_ref (thread, object);

  if (check_region (thread, string, start, count) && text != NULL)
    text[petri_string_encode (thread, string, start, count, text)] = '\0';
}

static const jchar *
get_chars (JNIEnv *env, jstring string, jboolean *is_copy)
{
  jsize length = get_length (env, string);
  jchar *chars = petri_jni_allocate_copy ((length + 1UL) * sizeof (jchar), is_copy);

  if (chars == NULL)
    return NULL;
  get_region (env, string, 0, length, chars);
  chars[length] = 0;
  return chars;
}

static const char *
get_utf_chars (JNIEnv *env, jstring string, jboolean *is_copy)
{
  char *text = petri_jni_allocate_copy (get_encoded_size (string) + 1, is_copy);

  if (text != NULL)
    get_utf_region (env, string, 0, get_length (env, string), text);
  return text;
}

static void
release_chars (JNIEnv *env, jstring string, const jchar *chars)
{
  g_free ((gpointer) chars);
}

static void
release_utf_chars (JNIEnv *env, jstring string, const char *text)
{
  g_free ((gpointer) text);
}

void
petri_jni_add_strings (PetriJniTable *table)
{
  table->NewString = new_string;
  table->NewStringUTF = new_string_utf;
  table->GetStringLength = get_length;
  table->GetStringUTFLength = get_utf_length;
  ((PetriJniFunctions *) table)->numbered[PETRI_JNI_GET_UTF_LENGTH_AS_LONG] =
      get_utf_length_as_long;
  table->GetStringRegion = get_region;
  table->GetStringUTFRegion = get_utf_region;
  table->GetStringChars = table->GetStringCritical = get_chars;
  table->ReleaseStringChars = table->ReleaseStringCritical = release_chars;
  table->GetStringUTFChars = get_utf_chars;
  table->ReleaseStringUTFChars = release_utf_chars;
}
