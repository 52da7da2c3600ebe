/* System calls that may block. Native code keeps the turn, so each of these first makes sure that
 * the call will return at once, and until then lets the other threads run. */
#include "deterministic/replacements.h"
#include <errno.h>
#include <fcntl.h>
#include <petri/scheduler.h>
#include <petri/settings.h>
#include <poll.h>
#include <sys/epoll.h>
#include <sys/sendfile.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <unistd.h>

#define RANDOM_DEVICE makedev (1, 8)
#define URANDOM_DEVICE makedev (1, 9)

static gboolean
is_blocking (int descriptor)
{
  return (fcntl (descriptor, F_GETFL) & O_NONBLOCK) == 0;
}

static void
await_ready (int descriptor, short events)
{
  while (poll (&(struct pollfd){ descriptor, events }, 1, 0) == 0)
    petri_scheduler_await_outside ();
}

static void
await_input (int descriptor, int flags)
{
  if (!(flags & MSG_DONTWAIT) && is_blocking (descriptor))
    await_ready (descriptor, POLLIN);
}

static ssize_t
read_seeded_bytes (guint8 *buffer, size_t size)
{
  static GRand *generator;

  if (generator == NULL)
    generator = g_rand_new_with_seed ((guint32) petri_settings.get_number ("vm.seed"));
  for (size_t i = 0; i < size; i++)
    buffer[i] = (guint8) g_rand_int (generator);
  return (ssize_t) size;
}

static ssize_t
replace_read (int descriptor, void *buffer, size_t size)
{
  struct stat status = {};

  fstat (descriptor, &status);
  if (S_ISCHR (status.st_mode)
      && (status.st_rdev == RANDOM_DEVICE || status.st_rdev == URANDOM_DEVICE))
    return read_seeded_bytes (buffer, size);
  if (!S_ISREG (status.st_mode) && size > 0)
    await_input (descriptor, 0);
  return read (descriptor, buffer, size);
}

static ssize_t
replace_readv (int descriptor, const struct iovec *parts, int count)
{
  await_input (descriptor, 0);
  return readv (descriptor, parts, count);
}

static ssize_t
replace_recvfrom (int descriptor, void *buffer, size_t size, int flags, struct sockaddr *address,
                  socklen_t *length)
{
  await_input (descriptor, flags);
  return recvfrom (descriptor, buffer, size, flags, address, length);
}

static ssize_t
replace_recv (int descriptor, void *buffer, size_t size, int flags)
{
  return replace_recvfrom (descriptor, buffer, size, flags, NULL, NULL);
}

static ssize_t
replace_recvmsg (int descriptor, struct msghdr *message, int flags)
{
  await_input (descriptor, flags);
  return recvmsg (descriptor, message, flags);
}

static int
replace_accept (int descriptor, struct sockaddr *address, socklen_t *length)
{
  await_input (descriptor, 0);
  return accept (descriptor, address, length);
}

/* The type of file, if writing to it must give up the turn when it is full; otherwise 0. Standard
 * output and error keep it, or the speed of their reader would decide the schedule. */
static mode_t
get_filling_type (int descriptor)
{
  struct stat status = {};

  if (descriptor <= STDERR_FILENO || fstat (descriptor, &status) != 0)
    return 0;
  return (S_ISSOCK (status.st_mode) || S_ISFIFO (status.st_mode)) && is_blocking (descriptor)
             ? status.st_mode & S_IFMT
             : 0;
}

static ssize_t
write_in_parts (int descriptor, mode_t type, const char *bytes, size_t size, int flags)
{
  size_t done = 0;

  do
    {
      await_ready (descriptor, POLLOUT);
      ssize_t count = type == S_IFSOCK
                          ? send (descriptor, bytes + done, size - done, flags | MSG_DONTWAIT)
                          : write (descriptor, bytes + done, MIN (size - done, PIPE_BUF));
      if (count < 0 && errno != EAGAIN)
        return done > 0 ? (ssize_t) done : -1;
      done += MAX (count, 0);
    }
  while (done < size);
  return (ssize_t) done;
}

static ssize_t
replace_write (int descriptor, const void *bytes, size_t size)
{
  mode_t type = get_filling_type (descriptor);

  return type != 0 ? write_in_parts (descriptor, type, bytes, size, 0)
                   : write (descriptor, bytes, size);
}

static ssize_t
replace_send (int descriptor, const void *bytes, size_t size, int flags)
{
  return get_filling_type (descriptor) == S_IFSOCK
             ? write_in_parts (descriptor, S_IFSOCK, bytes, size, flags)
             : send (descriptor, bytes, size, flags);
}

static ssize_t
replace_writev (int descriptor, const struct iovec *parts, int count)
{
  if (get_filling_type (descriptor) == 0)
    return writev (descriptor, parts, count);

  g_autoptr (GByteArray) joined = g_byte_array_new ();
  for (int i = 0; i < count; i++)
    g_byte_array_append (joined, parts[i].iov_base, parts[i].iov_len);
  return replace_write (descriptor, joined->data, joined->len);
}

/* When it is refused, the library reads and writes instead. */
static ssize_t
replace_sendfile (int to, int from, off_t *offset, size_t size)
{
  if (get_filling_type (to) == 0)
    return sendfile (to, from, offset, size);
  errno = EINVAL;
  return -1;
}

static int
replace_connect (int descriptor, const struct sockaddr *address, socklen_t length)
{
  int flags = fcntl (descriptor, F_GETFL);

  fcntl (descriptor, F_SETFL, flags | O_NONBLOCK);
  int error = connect (descriptor, address, length) == 0 ? 0 : errno;
  fcntl (descriptor, F_SETFL, flags);
  if (error == EINPROGRESS && !(flags & O_NONBLOCK))
    {
      await_ready (descriptor, POLLOUT);
      getsockopt (descriptor, SOL_SOCKET, SO_ERROR, &error, &(socklen_t){ sizeof error });
    }
  errno = error;
  return error == 0 ? 0 : -1;
}

static gint64
get_deadline (int milliseconds)
{
  return milliseconds < 0 ? PETRI_FOREVER : petri_clock_get_deadline (milliseconds * 1000000L);
}

static int
replace_poll (struct pollfd *descriptors, nfds_t count, int timeout)
{
  gint64 deadline = get_deadline (timeout);
  int ready;

  while ((ready = poll (descriptors, count, 0)) == 0 && petri_clock_now () < deadline)
    petri_scheduler_await_outside ();
  return ready;
}

/* An epoll descriptor is readable while it has events. */
static int
replace_epoll_wait (int descriptor, struct epoll_event *events, int count, int timeout)
{
  replace_poll (&(struct pollfd){ descriptor, POLLIN }, 1, timeout);
  return epoll_wait (descriptor, events, count, 0);
}

static pid_t
replace_waitpid (pid_t process, int *status, int options)
{
  pid_t ended;

  while ((ended = waitpid (process, status, options | WNOHANG)) == 0 && !(options & WNOHANG))
    petri_scheduler_await_outside ();
  return ended;
}

static int
replace_waitid (idtype_t type, id_t id, siginfo_t *info, int options)
{
  int result;

  while ((result = waitid (type, id, info, options | WNOHANG)) == 0 && info->si_pid == 0
         && !(options & WNOHANG))
    petri_scheduler_await_outside ();
  return result;
}

static int
replace_fcntl (int descriptor, int command, gpointer argument)
{
  int result;

  while ((result = fcntl (descriptor, command == F_SETLKW ? F_SETLK : command, argument)) != 0
         && command == F_SETLKW && (errno == EAGAIN || errno == EACCES))
    petri_scheduler_await_outside ();
  return result;
}

const PetriReplacement petri_blocking_replacements[] = {
  { "read", replace_read },
  { "readv", replace_readv },
  { "recv", replace_recv },
  { "recvfrom", replace_recvfrom },
  { "recvmsg", replace_recvmsg },
  { "accept", replace_accept },
  { "write", replace_write },
  { "writev", replace_writev },
  { "send", replace_send },
  { "sendfile64", replace_sendfile },
  { "connect", replace_connect },
  { "poll", replace_poll },
  { "epoll_wait", replace_epoll_wait },
  { "waitpid", replace_waitpid },
  { "waitid", replace_waitid },
  { "fcntl", replace_fcntl },
  {},
};
