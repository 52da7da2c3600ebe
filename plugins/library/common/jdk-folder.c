/* Finds the JDK in the installation. */
#include "jdk-folder.h"
#include "jdk.h"
#include <petri/registry.h>

char *
petri_jdk_folder_dup (void)
{
  g_autofree char *home =
      g_strdup_printf ("%s/jdk-%s", petri_registry_get_installation (), petri_jdk.name);

  /* The default JDK's is a link to jdk/. */
  return realpath (home, NULL) ?: g_steal_pointer (&home);
}
