/* The natives of NativeWaits.java: the ways in which a JNI library waits for another thread. */
#include <dlfcn.h>
#include <fcntl.h>
#include <ffi.h>
#include <glib.h>
#include <jni.h>
#include <poll.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdio.h>
#include <sys/epoll.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

/* What stat () was before glibc 2.33. */
int old_stat (int version, const char *path, struct stat *status);
__asm__(".symver old_stat, __xstat64@GLIBC_2.2.5");

static int sockets[2];
static int events;
static int locked_file;
static sem_t semaphore;
static pthread_mutex_t held = PTHREAD_MUTEX_INITIALIZER;
static pthread_mutex_t guard = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t condition = PTHREAD_COND_INITIALIZER;
static volatile gboolean is_released;

JNIEXPORT void
Java_NativeWaits_prepare (JNIEnv *env, jclass klass)
{
  g_assert_true (socketpair (AF_UNIX, SOCK_DGRAM, 0, sockets) == 0);
  events = epoll_create1 (0);
  epoll_ctl (events, EPOLL_CTL_ADD, sockets[0], &(struct epoll_event){ EPOLLIN });
  locked_file = open ("lock", O_CREAT | O_RDWR, 0600);
  flock (locked_file, LOCK_EX);
  (void) sem_init (&semaphore, FALSE, 0);
  pthread_mutex_lock (&held);
  is_released = FALSE;
}

JNIEXPORT void
Java_NativeWaits_release (JNIEnv *env, jclass klass)
{
  pthread_mutex_lock (&guard);
  is_released = TRUE;
  pthread_cond_signal (&condition);
  pthread_mutex_unlock (&guard);
  send (sockets[1], "x", 1, 0);
  close (locked_file);
  sem_post (&semaphore);
  pthread_mutex_unlock (&held);
}

static gboolean
await_descriptor (const char *way)
{
  struct epoll_event event;
  char byte;
  struct mmsghdr message = { { .msg_iov = &(struct iovec){ &byte, 1 }, .msg_iovlen = 1 } };
  typeof (read) *found_read = dlsym (dlopen ("libc.so.6", RTLD_LAZY), "read");
  fd_set set = {};

  FD_SET (sockets[0], &set);
  return 1
         == (g_str_equal (way, "epoll_pwait")    ? epoll_pwait (events, &event, 1, -1, NULL)
             : g_str_equal (way, "epoll_pwait2") ? epoll_pwait2 (events, &event, 1, NULL, NULL)
             : g_str_equal (way, "syscall")
                 ? syscall (SYS_epoll_pwait2, events, &event, 1, 0L, 0L, 0L)
             : g_str_equal (way, "ppoll")
                 ? ppoll (&(struct pollfd){ sockets[0], POLLIN }, 1, NULL, NULL)
             : g_str_equal (way, "select")   ? select (sockets[0] + 1, &set, NULL, NULL, NULL)
             : g_str_equal (way, "recvmmsg") ? recvmmsg (sockets[0], &message, 1, 0, NULL)
                                             : found_read (sockets[0], &byte, 1));
}

static gboolean
await_condition (gboolean is_timed)
{
  struct timespec end = { time (NULL) + 1000 };
  int error = 0;

  pthread_mutex_lock (&guard);
  while (!is_released && error == 0)
    error = is_timed ? pthread_cond_timedwait (&condition, &guard, &end)
                     : pthread_cond_wait (&condition, &guard);
  pthread_mutex_unlock (&guard);
  return error == 0;
}

static gboolean
await (const char *way)
{
  if (g_str_equal (way, "flock"))
    {
      int file = open ("lock", O_RDWR);
      return flock (file, LOCK_EX) == 0 && close (file) == 0;
    }
  if (g_str_equal (way, "mutex"))
    return pthread_mutex_lock (&held) == 0 && pthread_mutex_unlock (&held) == 0;
  if (g_str_has_suffix (way, "condition"))
    return await_condition (g_str_has_prefix (way, "timed"));
  if (g_str_equal (way, "semaphore"))
    return sem_wait (&semaphore) == 0;
  if (g_str_equal (way, "sleep"))
    return sleep (1000) == 0;
  if (g_str_equal (way, "stdio"))
    return fgetc (fdopen (sockets[0], "r")) != EOF;
  return await_descriptor (way);
}

/* Whether the wait worked, and lasted until the release. */
JNIEXPORT jboolean
Java_NativeWaits_await (JNIEnv *env, jclass klass, jstring name)
{
  const char *way = (*env)->GetStringUTFChars (env, name, NULL);

  printf ("%s\n", way);
  (void) fflush (stdout);
  gboolean has_worked = await (way);
  (*env)->ReleaseStringUTFChars (env, name, way);
  return has_worked && is_released;
}

/* The addresses of two functions, a variable of this library, a mapping and a type of libffi. */
JNIEXPORT jlong
Java_NativeWaits_lookUp (JNIEnv *env, jclass klass)
{
  typeof (strlen) *measure = dlsym (RTLD_DEFAULT, "strlen");
  typeof (abs) *strip_sign = dlsym (RTLD_DEFAULT, "abs");

  g_assert_true (measure ("agar") == 4 && strip_sign (-1) == 1);
  g_assert_true (ffi_type_sint32.size == 4);
  g_assert_true (dlsym (RTLD_DEFAULT, "environ") == &environ);
  g_assert_true (dlsym (RTLD_DEFAULT, "absent") == NULL && dlerror () != NULL);
  return (jlong) measure + (jlong) strip_sign + (jlong) &events
         + (jlong) mmap (NULL, 1, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0)
         + (jlong) &ffi_type_sint32;
}

JNIEXPORT jlong
Java_NativeWaits_getAge (JNIEnv *env, jclass klass)
{
  struct stat status;

  return old_stat (1, "/petri/vm/jdk/release", &status) == 0 ? time (NULL) - status.st_mtime : -1;
}
