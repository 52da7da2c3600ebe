/* HotSpot's options as spellings of settings. */
#include "suite.h"

#include <petri/hotspot-options.h>

/* The value that @options, separated by spaces, give to @name; or else the message. */
static char *
translate (const char *options, const char *name)
{
  g_autoptr (PetriConfig) config = petri_config_new ();
  g_autoptr (GError) error = NULL;
  g_auto (GStrv) words = g_strsplit (options, " ", -1);
  g_auto (GStrv) rest = petri_hotspot_options_apply ((const char *const *) words, config, &error);

  if (rest == NULL || !petri_config_check (config, &error))
    return g_strdup (error->message);
  return name != NULL ? g_strdup (petri_config_get (config, name)->text) : g_strjoinv (" ", rest);
}

static void
test_translations (void)
{
  static const char *const cases[][3] = {
    { "-Xmx1g -XX:heap.size=64m", "heap.max-size", "64m" },
    { "-XX:heap.size=64m -Xmx1g", "heap.max-size", "1g" },
    { "-XX:+UseParNewGC -XX:+UseConcMarkSweepGC", "heap.collector", "cms" },
    { "-XX:+UseConcMarkSweepGC -XX:+UseParNewGC", "heap.collector", "cms" },
    { "-XX:+UseParallelGC -XX:+UseParallelOldGC", "heap.collector", "parallel" },
    { "-XX:+UseG1GC -XX:-UseG1GC -XX:+UseParNewGC", "heap.collector", "parnew" },
    { "-XX:+UseG1GC -XX:heap.collector=semispace", "heap.collector", "semispace" },
    { "-XX:+UseG1GC -XX:+UseSerialGC", NULL,
      "*UseG1GC and -XX:+UseSerialGC name different collectors*" },
    { "-XX:+VerifyBeforeGC -XX:-VerifyAfterGC", "heap.verify", "true" },
    { "-XX:+VerifyAfterGC -XX:-VerifyAfterGC", "heap.verify", "false" },
    { "-XX:-UseTLAB", "heap.allocator", "bump" },
    { "-XX:MaxGCPauseMillis=10", "heap.pause-goal", "10ms" },
    { "-XX:MaxPermSize=10m", "metadata.model", "jdk6" },
    { "-Xlog:gc -Xlog:gc+age:file=a;b", "gc-log.xlog", "gc 'gc+age:file=a;b'" },
    { "-Da=b -server -ea:x... --add-opens=a/b=c", NULL, "-Da=b -ea:x... --add-opens=a/b=c" },
    { "-XX:+UseG2GC", NULL, "-XX:+UseG2GC: unrecognized option; did you mean -XX:+UseG1GC?" },
    { "-XX:+UseWarpDrive", NULL, "-XX:+UseWarpDrive: unrecognized option" },
    { "-XX:?UseG1GC", NULL, "*unrecognized option*" },
    { "-XX:", NULL, "*unrecognized option" },
    { "-XX:HeapDumpPath= -Da", NULL, "-Da" },
    { "-XX:heap.flavour=1", NULL, "*unknown setting heap.flavour" },
    { "-XX:+MaxInlineLevel", NULL, "*did you mean -XX:MaxInlineLevel=?" },
    { "-XX:UseNUMA=true", NULL, "*did you mean -XX:+UseNUMA?" },
    { "-XX:NativeMemoryTracking=off -XX:-PrintAssembly -Da", NULL, "-Da" },
    { "-XX:NativeMemoryTracking=summary", NULL, "*no such report*" },
    { "-XX:-DoEscapeAnalysis -XX:-Inline", "compiler.disable", "escape-analysis,inlining" },
    { "-XX:-DoEscapeAnalysis -XX:-Inline -XX:+DoEscapeAnalysis", "compiler.disable", "inlining" },
    { "-XX:+TraceClassLoading", "gc-log.xlog", "class+load" },
    { "-XX:+UseParallelGC -XX:-UseParallelOldGC", "heap.collector", "parallel" },
    { "-XX:+UseParallelGC -XX:-UseParallelOldGC", "parallel.parallel-old", "false" },
    { "-XX:ReservedCodeCacheSize=1g", "compiler.code-cache-size", "512m" },
    { "-XX:MaxTenuringThreshold=16", "heap.max-tenuring-threshold", "15" },
    { "-Xss2m -Xss0", "vm.stack-size", "1m" },
    { "-XX:ThreadStackSize=2k", "vm.stack-size", "2m" },
    { "-Xmx0x4000000", "heap.max-size", "64m" },
    { "-XX:+Odd -XX:+IgnoreUnrecognizedVMOptions -Da", NULL, "-Da" },
    { "-javaagent:a.jar", NULL, "-javaagent:a.jar" },
    { "-XX:StartFlightRecording=a", NULL, "*no Flight Recorder*" },
    { "-Xmx", NULL, "-Xmx: this option needs a value" },
    { "-Xmx12q", NULL, "-Xmx12q: heap.max-size cannot be*" },
  };
  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autofree char *found = translate (cases[i][0], cases[i][1]);
      if (!g_pattern_match_simple (cases[i][2], found))
        g_printerr ("%s gives %s\n", cases[i][0], found);
      CU_ASSERT (g_pattern_match_simple (cases[i][2], found));
    }
}

static void
test_every_option_sets_a_declared_setting (void)
{
  g_autoptr (PetriConfig) config = petri_config_new ();

  for (const PetriOption *option = petri_hotspot_options; option->spelling != NULL; option++)
    {
      g_auto (GStrv) names = g_strsplit (option->settings != NULL ? option->settings : "", " ", -1);
      for (char **name = names; *name != NULL; name++)
        {
          g_autoptr (GError) error = NULL;
          (*name)[strcspn (*name, "=+")] = '\0';
          if (g_str_has_suffix (*name, "-"))
            (*name)[strlen (*name) - 1] = '\0';
          if (petri_config_find_setting (config, *name, option->spelling, &error) == NULL)
            g_printerr ("%s\n", error->message);
          CU_ASSERT_PTR_NULL (error);
        }
    }
}

static void
test_spelling_for_baselines (void)
{
  static const struct
  {
    const char *name;
    PetriSettingValue value;
    const char *option;
  } cases[] = {
    { "heap.max-size", { "64m", 64 << 20 }, "-Xmx64m" },
    { "heap.collector", { "cms" }, "-XX:+UseConcMarkSweepGC" },
    { "heap.collector", { "semispace" }, NULL },
    { "heap.allocator", { "free-list" }, NULL },
    { "heap.pause-goal", { "2s", 2000000000 }, "-XX:MaxGCPauseMillis=2000" },
    { "parallel.adaptive-sizing", { "false", 0 }, "-XX:-UseAdaptiveSizePolicy" },
    { "vm.deterministic", { "true", 1 }, NULL },
  };
  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autofree char *option = petri_hotspot_options_spell (cases[i].name, &cases[i].value);
      CU_ASSERT (g_strcmp0 (option, cases[i].option) == 0);
    }
}

const PetriTest petri_tests[] = { PETRI_TEST (test_translations),
                                  PETRI_TEST (test_every_option_sets_a_declared_setting),
                                  PETRI_TEST (test_spelling_for_baselines),
                                  { NULL } };
