/* Small services that the JDK's native libraries take from the VM: locks and formatting. */
#include <jni.h>
#include <petri/plugin.h>

PETRI_EXPORT void *
JVM_RawMonitorCreate (void)
{
  GRecMutex *mutex = g_new (GRecMutex, 1);

  g_rec_mutex_init (mutex);
  return mutex;
}

PETRI_EXPORT void
JVM_RawMonitorDestroy (void *mutex)
{
  g_rec_mutex_clear (mutex);
  g_free (mutex);
}

PETRI_EXPORT jint
JVM_RawMonitorEnter (void *mutex)
{
  g_rec_mutex_lock (mutex);
  return 0;
}

PETRI_EXPORT void
JVM_RawMonitorExit (void *mutex)
{
  g_rec_mutex_unlock (mutex);
}

PETRI_EXPORT char *
JVM_NativePath (char *path)
{
  return path;
}

/* Unlike vsnprintf (), it gives -1 when the text does not fit. */
PETRI_EXPORT int
jio_vsnprintf (char *buffer, size_t size, const char *format, va_list arguments)
{
  int length = (gssize) size > 0 ? vsnprintf (buffer, size, format, arguments) : -1;

  return (size_t) length < size ? length : -1;
}

PETRI_EXPORT int
jio_snprintf (char *buffer, size_t size, const char *format, ...)
{
  va_list arguments;

  va_start (arguments, format);
  int length = jio_vsnprintf (buffer, size, format, arguments);
  va_end (arguments);
  return length;
}

PETRI_EXPORT int
jio_vfprintf (FILE *file, const char *format, va_list arguments)
{
  return vfprintf (file, format, arguments);
}

PETRI_EXPORT int
jio_fprintf (FILE *file, const char *format, ...)
{
  va_list arguments;

  va_start (arguments, format);
  int length = jio_vfprintf (file, format, arguments);
  va_end (arguments);
  return length;
}
