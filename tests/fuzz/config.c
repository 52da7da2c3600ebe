/* A libFuzzer target: the input as a config file, and its lines as the VM's options. */
#include <petri/hotspot-options.h>
#include <sys/mman.h>
#include <unistd.h>

int LLVMFuzzerTestOneInput (const guint8 *data, gsize size);

/* A config may name any file, and a folder of plugins; the fuzzer must keep to its own input. */
static gboolean
names_other_files (const char *text)
{
  return g_regex_match_simple ("include|plugin-path|XX:Config|OptionsFile", text,
                               G_REGEX_CASELESS | G_REGEX_RAW, 0);
}

int
LLVMFuzzerTestOneInput (const guint8 *data, gsize size)
{
  g_autofree char *text = g_strndup ((const char *) data, size);
  if (names_other_files (text))
    return 0;

  int file = memfd_create ("config", 0);
  g_autofree char *path = g_strdup_printf ("/proc/self/fd/%d", file);
  g_autoptr (PetriConfig) from_file = petri_config_new ();
  g_autoptr (GError) error = NULL;
  if (write (file, data, size) == (gssize) size && petri_config_read_file (from_file, path, &error))
    petri_config_check (from_file, &error);
  close (file);

  g_auto (GStrv) options = g_strsplit (text, "\n", -1);
  g_autoptr (PetriConfig) from_options = petri_config_new ();
  g_auto (GStrv) rest =
      petri_hotspot_options_apply ((const char *const *) options, from_options, NULL);
  if (rest != NULL)
    petri_config_check (from_options, NULL);
  return 0;
}
