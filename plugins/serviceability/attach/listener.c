/* A tool makes the file .attach_pidPID, sends SIGQUIT, and waits for the socket to appear. Each
 * connection then carries one request: five strings, each ended by a zero byte, which are the
 * protocol's version, an operation and its three values. The reply is a status and the output. */
#include "listener.h"
#include "commands.h"

#include <errno.h>
#include <petri/events.h>
#include <petri/file-descriptor.h>
#include <poll.h>
#include <stdio.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#define REQUEST_STRINGS 5
#define MAX_REQUEST_SIZE (16 << 10)
#define FAILED (-1)
#define BAD_VERSION 101

/* How long a client may take to speak. */
#define PATIENCE_SECONDS 5

static GMutex lock;
static char *socket_path;
static ino_t socket_inode; /* 0 while there is none */
static gint64 opening_time;
static gboolean has_ended;

static gboolean
is_trusted (uid_t user)
{
  return user == 0 || user == geteuid ();
}

static gboolean
may_attach (int client)
{
  struct ucred peer;

  return getsockopt (client, SOL_SOCKET, SO_PEERCRED, &peer, &(socklen_t){ sizeof peer }) == 0
         && is_trusted (peer.uid) && (peer.uid == 0 || peer.gid == getegid ());
}

/* Returns 0 or the status of the failure. A later version may have other strings after its first.
 */
static int
read_request (int client, char *buffer, const char **strings, GError **error)
{
  const char *start = buffer;
  guint count = 0;

  for (gssize size = 0, more; count < REQUEST_STRINGS; size += more)
    {
      more = TEMP_FAILURE_RETRY (recv (client, buffer + size, MAX_REQUEST_SIZE - size, 0));
      if (more <= 0)
        {
          (void) PETRI_COMMAND_FAIL (error, "The request is incomplete, or longer than %d bytes",
                                     MAX_REQUEST_SIZE);
          return FAILED;
        }
      for (gssize i = size; i < size + more && count < REQUEST_STRINGS; i++)
        if (buffer[i] == '\0')
          {
            strings[count++] = start;
            start = &buffer[i + 1];
          }
      if (count > 0 && !g_str_equal (strings[0], "1"))
        return BAD_VERSION;
    }
  return 0;
}

static void
send_all (int client, const GString *text)
{
  for (gssize sent = 0, more = 0; more >= 0 && (gsize) sent < text->len; sent += more)
    more = TEMP_FAILURE_RETRY (send (client, text->str + sent, text->len - sent, MSG_NOSIGNAL));
}

static void
serve_client (int client)
{
  g_autofree char *buffer = g_malloc (MAX_REQUEST_SIZE);
  g_autoptr (GString) reply = g_string_new (NULL);
  g_autoptr (GError) error = NULL;
  const char *request[REQUEST_STRINGS];

  (void) setsockopt (client, SOL_SOCKET, SO_RCVTIMEO, &(struct timeval){ PATIENCE_SECONDS },
                     sizeof (struct timeval));
  int status = read_request (client, buffer, request, &error);
  if (status == 0 && !petri_operations_perform (request + 1, reply, &error))
    status = FAILED;
  petri_attach_host->answered ();

  g_autofree char *first_line = g_strdup_printf ("%d\n", status);
  g_string_prepend (reply, first_line);
  if (error != NULL)
    g_string_append_printf (reply, "%s\n", error->message);
  send_all (client, reply);
}

/* A tool's output may be waiting for a pager, so each client has a thread for as long as it takes.
 */
static gpointer
serve_and_close (gpointer data)
{
  g_auto (PetriFd) client = GPOINTER_TO_INT (data);

  serve_client (client);
  return NULL;
}

/* The socket gets its name last, so no tool finds it before it is private and listening. Neither
 * bind () nor rename () follows a link. */
static int
open_socket (void)
{
  g_auto (PetriFd) server = socket (AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
  struct sockaddr_un address = { AF_UNIX };
  const char *draft = address.sun_path;
  struct stat status;

  (void) g_snprintf (address.sun_path, sizeof address.sun_path, "%s.%08x", socket_path,
                     g_random_int ());
  gboolean is_bound = server >= 0 && fchmod (server, 0600) == 0
                      && bind (server, (struct sockaddr *) &address, sizeof address) == 0;
  if (is_bound && listen (server, SOMAXCONN) == 0 && lchown (draft, geteuid (), getegid ()) == 0
      && lstat (draft, &status) == 0 && rename (draft, socket_path) == 0)
    {
      socket_inode = status.st_ino;
      opening_time = g_get_monotonic_time ();
      return g_steal_fd (&server);
    }
  g_printerr ("petri: no tool can attach: cannot make %s: %s\n", socket_path, g_strerror (errno));
  if (is_bound)
    (void) unlink (draft);
  return -1;
}

/* What cleans /tmp may have removed the socket of a program that has run for long. */
static gboolean
is_open (void)
{
  struct stat status;

  return socket_inode != 0 && lstat (socket_path, &status) == 0 && status.st_ino == socket_inode;
}

static int
open_unless_open (void)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);

  return has_ended || is_open () ? -1 : open_socket ();
}

static gpointer
serve (gpointer opened)
{
  /* With descriptors of its own, this thread takes no number that the program would have got. */
  if (petri_commands_are_restricted ())
    (void) close_range (STDERR_FILENO + 1, G_MAXUINT, CLOSE_RANGE_UNSHARE);

  int server = open_unless_open ();
  g_async_queue_push (opened, opened);
  g_async_queue_unref (opened);
  if (server < 0)
    return NULL;
  for (;;)
    {
      /* A thread that waits in accept () would hold the lowest free number meanwhile. */
      (void) poll (&(struct pollfd){ server, POLLIN }, 1, -1);

      g_auto (PetriFd) client = accept4 (server, NULL, NULL, SOCK_CLOEXEC);
      if (client < 0)
        g_usleep (100 * G_TIME_SPAN_MILLISECOND);
      else if (may_attach (client))
        {
          GThread *thread =
              g_thread_try_new ("attach client", serve_and_close, GINT_TO_POINTER (client), NULL);

          if (thread != NULL)
            {
              client = -1;
              g_thread_unref (thread);
            }
        }
    }
}

static void
remove_socket (const PetriEvent *event, gpointer unused)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);

  has_ended = TRUE;
  if (is_open ())
    (void) unlink (socket_path);
}

void
petri_listener_open (void)
{
  if (g_once_init_enter (&socket_path))
    {
      petri_events_subscribe (PETRI_EVENT_BIT (PETRI_EVENT_EXIT), remove_socket, NULL);
      g_once_init_leave (&socket_path, g_strdup_printf (PETRI_ATTACH_SOCKET, getpid ()));
    }

  g_autoptr (GAsyncQueue) opened = g_async_queue_new ();
  g_autoptr (GError) error = NULL;
  g_autoptr (GThread) thread =
      g_thread_try_new ("Attach Listener", serve, g_async_queue_ref (opened), &error);

  if (thread != NULL)
    g_async_queue_pop (opened);
  else
    g_printerr ("petri: no tool can attach: %s\n", error->message);
}

static gboolean
has_request_in (const char *folder)
{
  g_autofree char *path = g_strdup_printf ("%s/.attach_pid%d", folder, getpid ());
  struct stat status;

  return lstat (path, &status) == 0 && S_ISREG (status.st_mode) && is_trusted (status.st_uid);
}

/* A tool that finds the socket sends no signal, but two may have looked at once. */
static gboolean
has_long_been_open (void)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);

  return is_open ()
         && g_get_monotonic_time () - opening_time > PATIENCE_SECONDS * G_TIME_SPAN_SECOND;
}

gboolean
petri_listener_answer_signal (void)
{
  if ((!has_request_in (".") && !has_request_in ("/tmp")) || has_long_been_open ())
    return FALSE;
  petri_listener_open ();
  return TRUE;
}
