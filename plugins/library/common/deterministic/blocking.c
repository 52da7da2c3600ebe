/* Transfers and connections that may block. Native code keeps the turn, so each of these first
 * makes sure that the call will return at once, and until then lets the other threads run. */
#include "deterministic/replacements.h"
#include <errno.h>
#include <fcntl.h>
#include <petri/settings.h>
#include <poll.h>
#include <sys/eventfd.h>
#include <sys/sendfile.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <sys/uio.h>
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

static int
replace_getentropy (guint8 *buffer, size_t size)
{
  read_seeded_bytes (buffer, size);
  return 0;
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

static int
replace_eventfd_read (int descriptor, eventfd_t *value)
{
  await_input (descriptor, 0);
  return eventfd_read (descriptor, value);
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

/* The fortified forms take the buffer's size as well. */
static ssize_t
replace_checked_recvfrom (int descriptor, void *buffer, size_t size, size_t room, int flags,
                          struct sockaddr *address, socklen_t *length)
{
  return replace_recvfrom (descriptor, buffer, MIN (size, room), flags, address, length);
}

static ssize_t
replace_checked_recv (int descriptor, void *buffer, size_t size, size_t room, int flags)
{
  return replace_recv (descriptor, buffer, MIN (size, room), flags);
}

static int
replace_recvmmsg (int descriptor, struct mmsghdr *messages, unsigned count, int flags,
                  struct timespec *timeout)
{
  await_input (descriptor, flags);
  return recvmmsg (descriptor, messages, count, flags | MSG_WAITFORONE, timeout);
}

static int
replace_accept4 (int descriptor, struct sockaddr *address, socklen_t *length, int flags)
{
  await_input (descriptor, 0);
  return accept4 (descriptor, address, length, flags);
}

static int
replace_accept (int descriptor, struct sockaddr *address, socklen_t *length)
{
  return replace_accept4 (descriptor, address, length, 0);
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
  return !(flags & MSG_DONTWAIT) && get_filling_type (descriptor) == S_IFSOCK
             ? write_in_parts (descriptor, S_IFSOCK, bytes, size, flags)
             : send (descriptor, bytes, size, flags);
}

/* A stream may take only a part of the message. */
static ssize_t
replace_sendmsg (int descriptor, const struct msghdr *message, int flags)
{
  ssize_t count;

  while ((count = sendmsg (descriptor, message, flags | MSG_DONTWAIT)) < 0 && errno == EAGAIN
         && !(flags & MSG_DONTWAIT) && is_blocking (descriptor))
    petri_scheduler_await_outside ();
  return count;
}

static ssize_t
replace_sendto (int descriptor, void *bytes, size_t size, int flags, struct sockaddr *address,
                socklen_t length)
{
  struct msghdr message = { address, length, &(struct iovec){ bytes, size }, 1 };

  return address == NULL ? replace_send (descriptor, bytes, size, flags)
                         : replace_sendmsg (descriptor, &message, flags);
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
start_connecting (int descriptor, const struct sockaddr *address, socklen_t length)
{
  int flags = fcntl (descriptor, F_GETFL);

  if (flags < 0 || fcntl (descriptor, F_SETFL, flags | O_NONBLOCK) != 0)
    return errno;

  int error = connect (descriptor, address, length) == 0 ? 0 : errno;
  return fcntl (descriptor, F_SETFL, flags) == 0 ? error : errno;
}

static int
replace_connect (int descriptor, const struct sockaddr *address, socklen_t length)
{
  int error;

  /* A Unix socket answers so while its listener's queue is full. */
  while ((error = start_connecting (descriptor, address, length)) == EAGAIN
         && address->sa_family == AF_UNIX && is_blocking (descriptor))
    petri_scheduler_await_outside ();
  if (error == EINPROGRESS && is_blocking (descriptor))
    {
      await_ready (descriptor, POLLOUT);
      if (getsockopt (descriptor, SOL_SOCKET, SO_ERROR, &error, &(socklen_t){ sizeof error }) != 0)
        return -1;
    }
  errno = error;
  return error == 0 ? 0 : -1;
}

/* Whether a writer has opened the pipe. Of one that is silent only tee () can tell, without the
 * risk of taking a byte: it finds the end of the file as long as there is no writer. */
static gboolean
has_met_writer (int descriptor, int spare_pipe)
{
  return poll (&(struct pollfd){ descriptor, POLLIN }, 1, 0) != 0
         || tee (descriptor, spare_pipe, 1, SPLICE_F_NONBLOCK) != 0;
}

static gboolean
await_writer (int descriptor)
{
  int spare[2];

  if (pipe2 (spare, O_CLOEXEC) != 0)
    return FALSE;
  while (!has_met_writer (descriptor, spare[1]))
    petri_scheduler_await_outside ();
  close (spare[0]);
  close (spare[1]);
  return TRUE;
}

int
petri_blocking_open_pipe (int folder, const char *path, int flags, mode_t mode)
{
  int descriptor;

  while ((descriptor = openat (folder, path, flags | O_NONBLOCK, mode)) < 0 && errno == ENXIO)
    petri_scheduler_await_outside ();
  if (descriptor < 0
      || (((flags & O_ACCMODE) != O_RDONLY || await_writer (descriptor))
          && fcntl (descriptor, F_SETFL, flags) == 0))
    return descriptor;
  close (descriptor);
  return -1;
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
  { "__read_chk", replace_read },
  { "__recv_chk", replace_checked_recv },
  { "__recvfrom_chk", replace_checked_recvfrom },
  { "recvmmsg", replace_recvmmsg },
  { "accept4", replace_accept4 },
  { "eventfd_read", replace_eventfd_read },
  { "sendto", replace_sendto },
  { "sendmsg", replace_sendmsg },
  { "sendfile", replace_sendfile },
  { "getrandom", read_seeded_bytes },
  { "getentropy", replace_getentropy },
  {},
};
