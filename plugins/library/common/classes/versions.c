/* Which versions of the class-file format the library goes with. */
#include "classes/classes.h"
#include "common.h"

#define OLDEST_VERSION 45
#define FIRST_VERSION_WITH_PREVIEWS 56
#define PREVIEW_MINOR_VERSION 65535

#define VERSION_ERROR "java/lang/UnsupportedClassVersionError"

gboolean
petri_class_check_version (PetriThread *thread, const char *name, guint major, guint minor)
{
  if (major < OLDEST_VERSION)
    return petri_throw (thread, VERSION_ERROR,
                        "%s (class file version %u.%u) was compiled with an invalid major version",
                        name, major, minor);
  if (major > petri_jdk.class_file_version)
    return petri_throw (thread, VERSION_ERROR,
                        "%s has been compiled by a more recent version of the Java Runtime (class "
                        "file version %u.%u), this version of the Java Runtime only recognizes "
                        "class file versions up to %u.0",
                        name, major, minor, petri_jdk.class_file_version);
  if (major < FIRST_VERSION_WITH_PREVIEWS || minor == 0)
    return TRUE;
  if (minor != PREVIEW_MINOR_VERSION)
    return petri_throw (
        thread, VERSION_ERROR,
        "%s (class file version %u.%u) was compiled with an invalid non-zero minor version", name,
        major, minor);
  if (major != petri_jdk.class_file_version)
    return petri_throw (thread, VERSION_ERROR,
                        "%s (class file version %u.%u) was compiled with preview features that are "
                        "unsupported. This version of the Java Runtime only recognizes preview "
                        "features for class file version %u.%u",
                        name, major, minor, petri_jdk.class_file_version, minor);
  return petri_settings.get_boolean ("vm.enable-preview")
         || petri_throw (thread, VERSION_ERROR,
                         "Preview features are not enabled for %s (class file version %u.%u). Try "
                         "running with '--enable-preview'",
                         name, major, minor);
}
