/* DaCapo Chopin's command line, and the lines that it prints. */
#include "dacapo.h"

#include "config-file.h"
#include "metrics.h"

#define PREFIX "dacapo-"

/* Progress text and carriage returns may come first, so no pattern is anchored. */
#define BANNER "===== DaCapo "

const char *const petri_dacapo_workloads[] = { "dacapo-avrora",
                                               "dacapo-batik",
                                               "dacapo-biojava",
                                               "dacapo-cassandra",
                                               "dacapo-eclipse",
                                               "dacapo-fop",
                                               "dacapo-graphchi",
                                               "dacapo-h2",
                                               "dacapo-h2o",
                                               "dacapo-jme",
                                               "dacapo-jython",
                                               "dacapo-kafka",
                                               "dacapo-luindex",
                                               "dacapo-lusearch",
                                               "dacapo-pmd",
                                               "dacapo-spring",
                                               "dacapo-sunflow",
                                               "dacapo-tomcat",
                                               "dacapo-tradebeans",
                                               "dacapo-tradesoap",
                                               "dacapo-xalan",
                                               "dacapo-zxing",
                                               NULL };

static void
put_key (PetriConfig *config, const char *workload, const char *key, const char *value)
{
  g_autofree char *name = g_strconcat ("workload.", workload, ".", key, NULL);
  petri_config_put (config, name, value);
}

static void
put_latencies (PetriConfig *config, const char *workload, PetriFigure first, const char *kind)
{
  static const char *const levels[PETRI_LATENCY_LEVELS] = { "50%",     "90%",      "99%",
                                                            "99\\.9%", "99\\.99%", "max" };

  for (guint i = 0; i < PETRI_LATENCY_LEVELS; i++)
    {
      g_autofree char *key = g_strconcat ("metric.", petri_figure_names[first + i], NULL);
      g_autofree char *pattern =
          g_strdup_printf (BANNER "tail latency, %s:.* %s (\\d+) (?<unit>usec)", kind, levels[i]);
      put_key (config, workload, key, pattern);
    }
}

PetriConfig *
petri_dacapo_describe (const char *workload)
{
  PetriConfig *config = petri_config_new ();
  g_autofree char *lower = g_ascii_strdown (workload, -1);

  if (!g_strv_contains (petri_dacapo_workloads, lower))
    return config;
  put_key (config, workload, "iteration",
           BANNER ".* (?:completed warmup \\d+|PASSED) in \\d+ msec");
  put_key (config, workload, "begin", BANNER ".* starting =====");
  put_key (config, workload, "window", "iteration");
  put_key (config, workload, "expect", "PASSED in");
  put_key (config, workload, "reject", "FAILED =====");
  put_key (config, workload, "metric.iteration_ms", BANNER ".* PASSED in (\\d+) msec");
  put_latencies (config, workload, PETRI_FIGURE_LATENCY, "simple");
  put_latencies (config, workload, PETRI_FIGURE_METERED, "metered full smoothing");
  petri_metrics_declare (config);
  return config;
}

/* The workload's own arguments come last, and displace an option that they repeat. */
static void
add_option (GString *arguments, char **own, const char *option, const char *long_option,
            const char *value)
{
  if (value != NULL && !g_strv_contains ((const char *const *) own, option)
      && !g_strv_contains ((const char *const *) own, long_option))
    g_string_append_printf (arguments, " %s %s", option, value);
}

gboolean
petri_dacapo_complete (PetriCell *cell, const char *file, GError **error)
{
  PetriConfig *config = cell->config;
  const PetriConfigEntry *jar = petri_config_find (config, "dacapo.jar");
  if (jar == NULL)
    return petri_config_fail (error, file,
                              "%s needs your copy of DaCapo Chopin: give its jar in [dacapo]",
                              cell->workload);

  const PetriSettingValue *own = petri_config_get (config, "program.arguments");
  g_autofree char *name = g_ascii_strdown (cell->workload + strlen (PREFIX), -1);
  g_autofree char *iterations = g_strdup_printf (
      "%" G_GINT64_FORMAT, petri_config_get (config, "experiment.warm-up")->number + 1);
  g_autoptr (GString) arguments = g_string_new (name);

  add_option (arguments, own->list, "-n", "--iterations", iterations);
  add_option (arguments, own->list, "-s", "--size", petri_config_get (config, "dacapo.size")->text);
  add_option (arguments, own->list, "-t", "--thread-count",
              petri_config_get (config, "dacapo.threads")->text);
  if (own->text != NULL)
    g_string_append_printf (arguments, " %s", own->text);
  petri_config_set (config, "program.arguments", arguments->str, jar->origin, NULL);
  petri_config_set (config, "program.jar", jar->text, jar->origin, jar->folder);

  /* These would be of the experiment's other workloads. */
  petri_config_remove (config, "program.main");
  petri_config_remove (config, "program.class-path");
  return TRUE;
}

gboolean
petri_dacapo_has_data (const char *jar)
{
  g_autofree char *folder =
      g_strndup (jar, strlen (jar) - (g_str_has_suffix (jar, ".jar") ? strlen (".jar") : 0));
  return g_file_test (folder, G_FILE_TEST_IS_DIR);
}
