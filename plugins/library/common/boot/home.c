/* Where the JDK's files are. */
#include "boot/home.h"
#include "common.h"
#include "deterministic/deterministic.h"
#include "jni/binding.h"
#include "options/options.h"
#include <dlfcn.h>
#include <processor.h>

/* Where Debian's own VM looks for native libraries, after LD_LIBRARY_PATH. */
#define SYSTEM_LIBRARY_PATH                                                       \
  "/usr/java/packages/lib:/usr/lib/" PETRI_MULTIARCH "/jni:/lib/" PETRI_MULTIARCH \
  ":/usr/lib/" PETRI_MULTIARCH ":/usr/lib/jni:/lib:/usr/lib"

/* Whatever -Djava.home may say. */
static char *
dup_java_home (void)
{
  return g_build_filename (petri_names_get_installation (), "jdk", NULL);
}

char *
petri_home_dup_library_path (const char *file)
{
  g_autofree char *home = dup_java_home ();

  return g_build_filename (home, "lib", file, NULL);
}

void
petri_home_set_properties (void)
{
  g_autofree char *home = dup_java_home ();
  g_autofree char *libraries = petri_home_dup_library_path (NULL);
  g_autofree char *boot_path =
      petri_options_join_paths (libraries, petri_options_get_property ("sun.boot.library.path"));
  g_autofree char *library_path =
      petri_options_join_paths (g_getenv ("LD_LIBRARY_PATH"), SYSTEM_LIBRARY_PATH);

  petri_options_set_default ("java.home", home);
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
