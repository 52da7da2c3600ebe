/* Calls that wait: for several descriptors, a child process, a file lock or another thread. Each is
 * tried without waiting, and the other threads run between tries. */
#include "deterministic/replacements.h"
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <semaphore.h>
#include <sys/epoll.h>
#include <sys/file.h>
#include <sys/select.h>
#include <sys/wait.h>

static const struct timespec no_time;

static gint64
get_deadline (const struct timespec *timeout)
{
  return timeout == NULL ? PETRI_FOREVER
                         : petri_clock_get_deadline (petri_time_from_spec (timeout));
}

/* Gives the others a turn, unless @deadline has come. */
static gboolean
should_retry (gint64 deadline)
{
  if (petri_clock_now () >= deadline)
    return FALSE;
  petri_scheduler_await_outside ();
  return TRUE;
}

static int
replace_ppoll (struct pollfd *descriptors, nfds_t count, const struct timespec *timeout,
               const sigset_t *mask)
{
  if (!petri_time_is_virtual ())
    return ppoll (descriptors, count, timeout, mask);

  gint64 deadline = get_deadline (timeout);
  int ready;

  while ((ready = ppoll (descriptors, count, &no_time, mask)) == 0 && should_retry (deadline))
    ;
  return ready;
}

static int
replace_poll (struct pollfd *descriptors, nfds_t count, int milliseconds)
{
  struct timespec timeout = petri_time_to_spec (milliseconds * 1000000L);

  return replace_ppoll (descriptors, count, milliseconds < 0 ? NULL : &timeout, NULL);
}

/* An epoll descriptor is readable while it has events. */
static int
replace_epoll_pwait2 (int descriptor, struct epoll_event *events, int count,
                      const struct timespec *timeout, const sigset_t *mask)
{
  return replace_ppoll (&(struct pollfd){ descriptor, POLLIN }, 1, timeout, mask) < 0
             ? -1
             : epoll_wait (descriptor, events, count, 0);
}

static int
replace_epoll_pwait (int descriptor, struct epoll_event *events, int count, int milliseconds,
                     const sigset_t *mask)
{
  struct timespec timeout = petri_time_to_spec (milliseconds * 1000000L);

  return replace_epoll_pwait2 (descriptor, events, count, milliseconds < 0 ? NULL : &timeout, mask);
}

static int
replace_epoll_wait (int descriptor, struct epoll_event *events, int count, int milliseconds)
{
  return replace_epoll_pwait (descriptor, events, count, milliseconds, NULL);
}

static int
replace_pselect (int count, fd_set *reading, fd_set *writing, fd_set *failing,
                 const struct timespec *timeout, const sigset_t *mask)
{
  if (!petri_time_is_virtual () || count < 0)
    return pselect (count, reading, writing, failing, timeout, mask);

  /* A try overwrites the sets, which may be smaller or larger than an fd_set. */
  fd_set *sets[] = { reading, writing, failing };
  gsize size = ((gsize) count + NFDBITS - 1) / NFDBITS * sizeof (fd_mask);
  g_autofree char *asked = g_malloc (G_N_ELEMENTS (sets) * size + 1);
  gint64 deadline = get_deadline (timeout);
  int ready;

  for (gsize i = 0; i < G_N_ELEMENTS (sets); i++)
    if (sets[i] != NULL)
      memcpy (asked + i * size, sets[i], size);
  while ((ready = pselect (count, reading, writing, failing, &no_time, mask)) == 0
         && should_retry (deadline))
    for (gsize i = 0; i < G_N_ELEMENTS (sets); i++)
      if (sets[i] != NULL)
        memcpy (sets[i], asked + i * size, size);
  return ready;
}

static int
replace_select (int count, fd_set *reading, fd_set *writing, fd_set *failing,
                struct timeval *timeout)
{
  return replace_pselect (
      count, reading, writing, failing,
      timeout != NULL ? &(struct timespec){ timeout->tv_sec, timeout->tv_usec * 1000 } : NULL,
      NULL);
}

static pid_t
replace_wait4 (pid_t process, int *status, int options, struct rusage *usage)
{
  pid_t ended;

  while ((ended = wait4 (process, status, options | WNOHANG, usage)) == 0 && !(options & WNOHANG))
    petri_scheduler_await_outside ();
  return ended;
}

static pid_t
replace_waitpid (pid_t process, int *status, int options)
{
  return replace_wait4 (process, status, options, NULL);
}

static pid_t
replace_wait (int *status)
{
  return replace_waitpid (-1, status, 0);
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
  int attempt = command == F_SETLKW ? F_SETLK : command == F_OFD_SETLKW ? F_OFD_SETLK : command;
  int result;

  while ((result = fcntl (descriptor, attempt, argument)) != 0 && attempt != command
         && (errno == EAGAIN || errno == EACCES))
    petri_scheduler_await_outside ();
  return result;
}

static int
replace_flock (int descriptor, int operation)
{
  int result;

  while ((result = flock (descriptor, operation | LOCK_NB)) != 0 && errno == EWOULDBLOCK
         && !(operation & LOCK_NB))
    petri_scheduler_await_outside ();
  return result;
}

/* Its holder may have given up the turn in any of these replacements. */
static int
replace_mutex_lock (pthread_mutex_t *mutex)
{
  int error;

  if (!petri_time_is_virtual ())
    return pthread_mutex_lock (mutex);
  while ((error = pthread_mutex_timedlock (mutex, &no_time)) == ETIMEDOUT)
    petri_scheduler_await_outside ();
  return error;
}

/* POSIX lets a wait for a condition end without a signal, so its caller looks again. */
static int
replace_cond_wait (pthread_cond_t *condition, pthread_mutex_t *mutex)
{
  if (!petri_time_is_virtual ())
    return pthread_cond_wait (condition, mutex);

  int error = pthread_mutex_unlock (mutex);
  if (error != 0)
    return error;
  petri_scheduler_await_outside ();
  return replace_mutex_lock (mutex);
}

static int
replace_cond_timedwait (pthread_cond_t *condition, pthread_mutex_t *mutex,
                        const struct timespec *end)
{
  if (!petri_time_is_virtual ())
    return pthread_cond_timedwait (condition, mutex, end);
  return petri_time_get_remaining (end) > 0 ? replace_cond_wait (condition, mutex) : ETIMEDOUT;
}

static int
replace_cond_clockwait (pthread_cond_t *condition, pthread_mutex_t *mutex, clockid_t clock,
                        const struct timespec *end)
{
  return petri_time_is_virtual () ? replace_cond_timedwait (condition, mutex, end)
                                  : pthread_cond_clockwait (condition, mutex, clock, end);
}

static int
replace_sem_timedwait (sem_t *semaphore, const struct timespec *end)
{
  if (!petri_time_is_virtual ())
    return end != NULL ? sem_timedwait (semaphore, end) : sem_wait (semaphore);

  gint64 deadline =
      end != NULL ? petri_clock_get_deadline (petri_time_get_remaining (end)) : PETRI_FOREVER;
  int result;

  while ((result = sem_trywait (semaphore)) != 0 && errno == EAGAIN)
    if (!should_retry (deadline))
      {
        errno = ETIMEDOUT;
        break;
      }
  return result;
}

static int
replace_sem_wait (sem_t *semaphore)
{
  return replace_sem_timedwait (semaphore, NULL);
}

static int
replace_join (pthread_t thread, gpointer *result)
{
  int error;

  while ((error = pthread_tryjoin_np (thread, result)) == EBUSY)
    petri_scheduler_await_outside ();
  return error;
}

const PetriReplacement petri_waiting_replacements[] = {
  { "poll", replace_poll },
  { "__poll_chk", replace_poll },
  { "ppoll", replace_ppoll },
  { "__ppoll_chk", replace_ppoll },
  { "epoll_wait", replace_epoll_wait },
  { "epoll_pwait", replace_epoll_pwait },
  { "epoll_pwait2", replace_epoll_pwait2 },
  { "select", replace_select },
  { "pselect", replace_pselect },
  { "wait", replace_wait },
  { "wait4", replace_wait4 },
  { "waitpid", replace_waitpid },
  { "waitid", replace_waitid },
  { "fcntl", replace_fcntl },
  { "fcntl64", replace_fcntl },
  { "flock", replace_flock },
  { "pthread_mutex_lock", replace_mutex_lock },
  { "pthread_cond_wait", replace_cond_wait },
  { "pthread_cond_timedwait", replace_cond_timedwait },
  { "pthread_cond_clockwait", replace_cond_clockwait },
  { "pthread_join", replace_join },
  { "sem_wait", replace_sem_wait },
  { "sem_timedwait", replace_sem_timedwait },
  {},
};
