/* Where the JDK's files are. */
#include "boot/home.h"
#include "common.h"
#include "deterministic/deterministic.h"
#include "jdk-folder.h"
#include "jni/binding.h"
#include "options/options.h"
#include <dlfcn.h>
#include <processor.h>

/* Where Debian's own VM looks for native libraries, after LD_LIBRARY_PATH. */
#define SYSTEM_LIBRARY_PATH                                                       \
  "/usr/java/packages/lib:/usr/lib/" PETRI_MULTIARCH "/jni:/lib/" PETRI_MULTIARCH \
  ":/usr/lib/" PETRI_MULTIARCH ":/usr/lib/jni:/lib:/usr/lib"

/* Whatever -Djava.home may say. */
static const char *
get_java_home (void)
{
  static const char *home;

  if (home == NULL)
    home = petri_scheduler_is_deterministic () ? PETRI_FIXED_JDK : petri_jdk_folder_dup ();
  return home;
}

char *
petri_home_dup_library_path (const char *file)
{
  return g_build_filename (get_java_home (), "lib", file, NULL);
}

void
petri_home_set_properties (void)
{
  g_autofree char *libraries = petri_home_dup_library_path (NULL);
  g_autofree char *boot_path =
      petri_options_join_paths (libraries, petri_options_get_property ("sun.boot.library.path"));
  g_autofree char *library_path =
      petri_options_join_paths (g_getenv ("LD_LIBRARY_PATH"), SYSTEM_LIBRARY_PATH);

  petri_options_set_default ("java.home", get_java_home ());
  petri_options_set_property ("sun.boot.library.path", boot_path);
  petri_options_set_default ("java.library.path", library_path);
  petri_options_set_default ("java.class.path", "");
}

gpointer
petri_home_open_library (const char *name)
{
  g_autofree char *file = g_strconcat ("lib", name, ".so", NULL);
  g_autofree char *path = petri_home_dup_library_path (file);
  gpointer library = petri_binding_open_library (path);

  if (library == NULL)
    petri_vm_fail ("%s: install openjdk-%s-jdk-headless, and build again", dlerror (),
                   petri_jdk.name);
  return library;
}
