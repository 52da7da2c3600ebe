/* The machine's limits, on made-up control groups, and the sizes that follow from them. */
#include "cgroups.h"
#include "sizes.h"
#include "suite.h"

#include <glib/gstdio.h>

#define MB ((guint64) 1 << 20)
#define NONE G_MAXUINT64
#define V2_MOUNT "30 20 0:26 / /sys/fs/cgroup rw shared:4 - cgroup2 cgroup2 rw\n"
#define V1_MOUNTS(top)                                                        \
  "31 20 0:27 " top " /sys/fs/cgroup/cpuset rw - cgroup cgroup rw,cpuset\n"   \
  "32 20 0:28 " top " /sys/fs/cgroup/cpu rw - cgroup cgroup rw,cpu,cpuacct\n" \
  "33 20 0:29 " top " /sys/fs/cgroup/the\\040memory rw - cgroup cgroup rw,memory\n"

typedef struct
{
  const char *groups;
  const char *mounts;
  const char *files; /* lines of PATH=TEXT, below /sys/fs/cgroup */
  guint64 memory;
  guint64 processors;
} Machine;

static const Machine machines[] = {
  /* Docker, with and without limits. */
  { "0::/\n", V2_MOUNT, "memory.max=536870912\ncpu.max=150000 100000", 512 * MB, 2 },
  { "0::/\n", V2_MOUNT, "memory.max=max\ncpu.max=max 100000", NONE, NONE },
  /* Slurm limits the job, and runs the program two groups below it. */
  { "0::/job/step/task\n", V2_MOUNT,
    "job/memory.max=1048576\njob/step/memory.max=max\njob/step/task/memory.max=2097152\n"
    "job/cpu.max=800000 100000\njob/step/cpu.max=1000 100000\nother/memory.max=1",
    MB, 1 },
  /* Version 1, beside a unified hierarchy that has neither controller. */
  { "4:memory:/a:b/c\n3:cpuset:/\n2:cpu,cpuacct:/d\n0::/\n", V2_MOUNT V1_MOUNTS ("/"),
    "the memory/a:b/memory.limit_in_bytes=3145728\nmemory.max=1\n"
    "the memory/a:b/c/memory.limit_in_bytes=9223372036854771712\n"
    "cpu/cpu.cfs_quota_us=-1\ncpu/cpu.cfs_period_us=100000\n"
    "cpu/d/cpu.cfs_quota_us=300000\ncpu/d/cpu.cfs_period_us=100000\n"
    "cpuset/cpu.cfs_quota_us=1\ncpuset/cpu.cfs_period_us=1",
    3 * MB, 3 },
  /* A container that has only its own group mounted, and a group within that. */
  { "4:memory:/docker/1/in\n2:cpu,cpuacct:/docker/1\n", V1_MOUNTS ("/docker/1"),
    "the memory/memory.limit_in_bytes=4194304\nthe memory/in/memory.limit_in_bytes=2097152\n"
    "cpu/cpu.cfs_quota_us=50000\ncpu/cpu.cfs_period_us=10000",
    2 * MB, 5 },
  /* Nothing to read, or nothing that makes sense. */
  { "", "", "", NONE, NONE },
  { "0::/\n::\nx", " - cgroup2 \n" V2_MOUNT, "memory.max=\ncpu.max=5 0", NONE, NONE },
};

static void
write_file (const char *root, const char *folder, const char *name, const char *text)
{
  g_autofree char *path = g_build_filename (root, folder, name, NULL);
  g_autofree char *parent = g_path_get_dirname (path);

  CU_ASSERT (g_mkdir_with_parents (parent, 0700) == 0
             && g_file_set_contents_full (path, text, -1, 0, 0600, NULL));
}

static void
remove_tree (const char *path)
{
  g_autoptr (GDir) folder = g_dir_open (path, 0, NULL);

  for (const char *name; folder != NULL && (name = g_dir_read_name (folder)) != NULL;)
    {
      g_autofree char *child = g_build_filename (path, name, NULL);
      remove_tree (child);
    }
  CU_ASSERT (g_remove (path) == 0);
}

static void
test_control_groups (void)
{
  for (const Machine *machine = machines; machine < machines + G_N_ELEMENTS (machines); machine++)
    {
      g_autofree char *root = g_dir_make_tmp ("petri-cgroups-XXXXXX", NULL);
      g_auto (GStrv) files = g_strsplit (machine->files, "\n", -1);

      write_file (root, "proc/self", "cgroup", machine->groups);
      write_file (root, "proc/self", "mountinfo", machine->mounts);
      for (char **file = files; *file != NULL; file++)
        {
          g_auto (GStrv) parts = g_strsplit (*file, "=", 2);
          g_autofree char *line = g_strconcat (parts[1], "\n", NULL);
          write_file (root, "sys/fs/cgroup", parts[0], line);
        }
      CU_ASSERT_EQUAL (petri_cgroups_get_memory (root), machine->memory);
      CU_ASSERT_EQUAL (petri_cgroups_get_processors (root), machine->processors);
      remove_tree (root);
    }
}

/* "INITIAL MAXIMUM YOUNG WORKERS" on a machine with 16 processors; or else the message. */
static char *
choose_sizes (const char *line, guint64 memory)
{
  g_autoptr (PetriConfig) config = petri_config_new ();
  g_autoptr (GError) error = NULL;
  g_auto (GStrv) words = g_strsplit (line, " ", -1);
  g_autoptr (PetriOptions) options =
      petri_hotspot_options_read ((const char *const *) words, config, &error);
  PetriLauncher sizes;

  if (options == NULL || !petri_config_check (config, &error)
      || !petri_sizes_choose (&sizes, config, options, memory, 16, &error))
    return g_strdup (error->message);
  return g_strdup_printf ("%zum %zum %s %u", sizes.initial_heap_size >> 20,
                          sizes.maximum_heap_size >> 20,
                          petri_config_get (config, "heap.young")->text ?: "-", sizes.worker_count);
}

static void
test_sizes (void)
{
  static const struct
  {
    guint64 megabytes;
    const char *options;
    const char *sizes;
  } cases[] = {
    { 8192, "", "128m 2048m - 13" },
    { 1 << 20, "", "16384m 30720m - 13" },
    { 400, "", "8m 125m - 13" },
    { 100, "", "8m 50m - 13" },
    { 100, "-XX:MinRAMPercentage=80 -XX:MaxRAMPercentage=10", "8m 80m - 13" },
    { 512, "-XX:MaxRAMPercentage=75 -XX:InitialRAMPercentage=100", "384m 384m - 13" },
    { 512, "-XX:MaxRAMFraction=2 -XX:ParallelGCThreads=3", "8m 256m - 3" },
    { 512, "-Xmx64m -XX:MaxRAMPercentage=75 -XX:ParallelGCThreads=0", "8m 64m - 13" },
    { 8192, "-XX:MaxRAM=1g", "16m 256m - 13" },
    { 8192, "-XX:ErgoHeapSizeLimit=200m", "128m 200m - 13" },
    { 512, "-Xms300m", "300m 300m - 13" },
    { 512, "-Xmx64m -Xmn128m", "64m 64m 65280k 13" },
    { 512, "-Xmx64m -XX:MaxNewSize=32m -XX:NewSize=8m", "48m 64m 32m 13" },
    { 512, "-Xmx64m -XX:heap.young=64m", "*leaves no old generation*" },
    { 512, "-Xmx64m -Xms65m", "-Xms65m: *is larger than*" },
    { 512, "-XX:MaxRAMPercentage=101", "*from 0 to 100" },
    { 512, "-XX:MaxRAMPercentage=7,5", "*from 0 to 100" },
    { 512, "-XX:MaxRAMFraction=0", "*from 1" },
  };
  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autofree char *found = choose_sizes (cases[i].options, cases[i].megabytes * MB);
      if (!g_pattern_match_simple (cases[i].sizes, found))
        g_printerr ("%s gives %s\n", cases[i].options, found);
      CU_ASSERT (g_pattern_match_simple (cases[i].sizes, found));
    }
}

const PetriTest petri_tests[] = { PETRI_TEST (test_control_groups),
                                  PETRI_TEST (test_sizes),
                                  { NULL } };
