/* What Linux says about the machine. */
#include "machine.h"

#include "config-file.h"
#include "files.h"

#include <math.h>
#include <sched.h>
#include <sys/utsname.h>
#include <unistd.h>

char *
petri_machine_get_processor (void)
{
  return g_strstrip (petri_file_find ("/proc/cpuinfo", "^model name\\s*: (.*)"));
}

guint
petri_machine_count_processors (void)
{
  cpu_set_t ours;
  return sched_getaffinity (0, sizeof ours, &ours) == 0 ? (guint) CPU_COUNT (&ours)
                                                        : g_get_num_processors ();
}

void
petri_machine_describe (PetriConfig *config)
{
  struct utsname system;
  uname (&system);

  g_autofree char *processor = petri_machine_get_processor ();
  g_autofree char *cores = g_strdup_printf ("%u", petri_machine_count_processors ());
  g_autofree char *memory =
      g_strdup_printf ("%ldm", sysconf (_SC_PHYS_PAGES) * sysconf (_SC_PAGESIZE) >> 20);
  g_autofree char *kernel = g_strjoin (" ", system.sysname, system.release, system.machine, NULL);
  petri_config_put (config, "hardware.processor", processor);
  petri_config_put (config, "hardware.cores", cores);
  petri_config_put (config, "hardware.memory", memory);
  petri_config_put (config, "hardware.kernel", kernel);
}

double
petri_machine_get_busy_ms (void)
{
  /* After the processor's name: user, nice, system, idle, iowait, irq, softirq, steal. */
  static const guint busy_fields[] = { 1, 2, 3, 8 };
  g_autofree char *text = NULL;
  cpu_set_t ours;
  double ticks = 0;

  if (sched_getaffinity (0, sizeof ours, &ours) != 0
      || !g_file_get_contents ("/proc/stat", &text, NULL, NULL))
    return NAN;

  g_auto (GStrv) lines = g_strsplit (text, "\n", -1);
  for (char **line = lines; *line != NULL && g_str_has_prefix (*line, "cpu"); line++)
    {
      g_auto (GStrv) fields = g_strsplit (*line + strlen ("cpu"), " ", -1);
      guint64 number;

      if (g_strv_length (fields) > 8
          && g_ascii_string_to_unsigned (fields[0], 10, 0, CPU_SETSIZE - 1, &number, NULL)
          && CPU_ISSET (number, &ours))
        for (gsize i = 0; i < G_N_ELEMENTS (busy_fields); i++)
          ticks += g_ascii_strtod (fields[busy_fields[i]], NULL);
    }
  return ticks * 1000 / (double) sysconf (_SC_CLK_TCK);
}
