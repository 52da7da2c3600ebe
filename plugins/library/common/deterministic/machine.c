/* The same user, host, terminal and ports on every machine. */
#include "deterministic/replacements.h"
#include <netinet/in.h>
#include <processor.h>
#include <pwd.h>
#include <sys/un.h>
#include <sys/utsname.h>
#include <unistd.h>

/* Above those that Linux hands out. */
#define FIRST_PORT 61000
#define PORT_COUNT 64

static struct passwd *
replace_getpwuid (uid_t user)
{
  static struct passwd entry = { .pw_name = PETRI_FIXED_USER, .pw_dir = PETRI_FIXED_HOME };

  return &entry;
}

static int
replace_uname (struct utsname *system)
{
  *system = (struct utsname){ "Linux", "localhost", "6.0", "", PETRI_MACHINE_NAME };
  return 0;
}

static int
replace_gethostname (char *name, size_t size)
{
  g_strlcpy (name, "localhost", size);
  return 0;
}

static int
replace_isatty (int descriptor)
{
  return FALSE;
}

/* Binding alone would not do: two runs could both bind a port before either listens. So a run also
 * holds a socket named after the port, until it exits. */
static gboolean
reserve_port (guint port)
{
  struct sockaddr_un name = { AF_UNIX };
  int holder = socket (AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0);

  g_snprintf (name.sun_path + 1, sizeof name.sun_path - 1, "petri-port-%u", port);
  if (bind (holder, (struct sockaddr *) &name, sizeof name) == 0)
    return TRUE;
  close (holder);
  return FALSE;
}

/* A program that asks for any port gets the next free one of a fixed series. */
static int
replace_bind (int descriptor, const struct sockaddr *address, socklen_t length)
{
  static guint next_port = FIRST_PORT;
  struct sockaddr_in6 chosen = {}; /* an IPv4 address has its port in the same place */

  memcpy (&chosen, address, MIN (length, sizeof chosen));
  if ((address->sa_family == AF_INET || address->sa_family == AF_INET6) && chosen.sin6_port == 0)
    while (next_port < FIRST_PORT + PORT_COUNT)
      {
        chosen.sin6_port = htons (next_port);
        if (reserve_port (next_port++)
            && bind (descriptor, (struct sockaddr *) &chosen, length) == 0)
          return 0;
      }
  return bind (descriptor, address, length);
}

const PetriReplacement petri_machine_replacements[] = {
  { "getpwuid", replace_getpwuid },       { "bind", replace_bind },     { "uname", replace_uname },
  { "gethostname", replace_gethostname }, { "isatty", replace_isatty }, {},
};
