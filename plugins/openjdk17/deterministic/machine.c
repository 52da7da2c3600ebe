/* The same user, host and terminal on every machine. */
#include "deterministic/replacements.h"
#include <pwd.h>
#include <sys/utsname.h>

static struct passwd *
replace_getpwuid (uid_t user)
{
  static struct passwd entry = { .pw_name = PETRI_FIXED_USER, .pw_dir = PETRI_FIXED_HOME };

  return &entry;
}

static int
replace_uname (struct utsname *system)
{
  *system = (struct utsname){ "Linux", "localhost", "6.0", "", "x86_64" };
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

const PetriReplacement petri_machine_replacements[] = {
  { "getpwuid", replace_getpwuid },
  { "uname", replace_uname },
  { "gethostname", replace_gethostname },
  { "isatty", replace_isatty },
  {},
};
