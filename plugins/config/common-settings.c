/* The settings that belong to no one plugin: the launcher's, those that several collectors share,
 * and those that say what to run. */
#include "private.h"

#include <petri/object.h>

#define KB G_GINT64_CONSTANT (1024)
#define MB (1024 * KB)
#define GB (1024 * MB)

/* References reach 32 GB, of which the lowest holds the VM's own tables. */
#define MAX_HEAP_SIZE (30 * GB)

/* clang-format off */
const PetriSetting petri_common_settings[] = {
  { .name = "vm.plugin-path", .type = PETRI_SETTING_PATH_LIST,
    .help = "Folders searched for plugins before the bundled ones" },
  { .name = "vm.jdk", .type = PETRI_SETTING_CHOICE, .choices = "17 21 25",
    .help = "The version of OpenJDK whose class library runs; default: the installation's jdk/" },
  { .name = "vm.processors", .type = PETRI_SETTING_INTEGER, .minimum = 1, .maximum = 4096,
    .help = "Processors that the program sees; default: the machine's, or 2 if deterministic" },
  { .name = "vm.container-limits", .type = PETRI_SETTING_BOOLEAN, .default_value = "true",
    .help = "Count only the memory and processors that the process's control groups allow" },
  { .name = "vm.exit-on-out-of-memory", .type = PETRI_SETTING_BOOLEAN, .default_value = "false",
    .help = "Exit with status 3 instead of throwing OutOfMemoryError" },
  { .name = "heap.size", .type = PETRI_SETTING_SIZE, .minimum = MB, .maximum = MAX_HEAP_SIZE,
    .stands_for = "heap.initial-size heap.max-size",
    .help = "The initial and the maximum size at once" },
  { .name = "heap.initial-size", .type = PETRI_SETTING_SIZE, .maximum = MAX_HEAP_SIZE,
    .help = "The size to start with; default: a 64th of the machine's memory" },
  { .name = "heap.max-size", .type = PETRI_SETTING_SIZE, .minimum = MB, .maximum = MAX_HEAP_SIZE,
    .help = "The size to grow to at most; default: a quarter of the machine's memory" },
  { .name = "heap.pre-touch", .type = PETRI_SETTING_BOOLEAN, .default_value = "false",
    .help = "Back each page as the heap grows, not at its first use, and give none back" },
  { .name = "heap.workers", .type = PETRI_SETTING_INTEGER, .minimum = 1, .maximum = 256,
    .help = "Threads for parallel collection; default: one a processor, and fewer past eight" },
  { .name = "heap.dynamic-workers", .type = PETRI_SETTING_BOOLEAN, .default_value = "true",
    .help = "Leave the other threads out of a trace while one alone is measured to be faster" },
  { .name = "heap.verify", .type = PETRI_SETTING_BOOLEAN, .default_value = "false",
    .help = "Check the whole heap around each collection" },
  { .name = "heap.concurrent-system-gc", .type = PETRI_SETTING_BOOLEAN, .default_value = "false",
    .help = "Make System.gc() run a concurrent cycle, under a collector that has them" },
  { .name = "heap.young", .type = PETRI_SETTING_SIZE, .minimum = 64 * KB, .maximum = MAX_HEAP_SIZE,
    .help = "The size of the young generation; default: by heap.new-ratio" },
  { .name = "heap.new-ratio", .type = PETRI_SETTING_INTEGER, .default_value = "2",
    .minimum = 1, .maximum = 1000,
    .help = "The old generation's size over the young one's" },
  { .name = "heap.survivor-ratio", .type = PETRI_SETTING_INTEGER, .default_value = "8",
    .minimum = 1, .maximum = 65536,
    .help = "Eden's size over one survivor space's" },
  { .name = "heap.max-tenuring-threshold", .type = PETRI_SETTING_INTEGER, .default_value = "15",
    .maximum = PETRI_MAX_AGE,
    .help = "The age at which an object is promoted at the latest" },
  { .name = "heap.adaptive-tenuring", .type = PETRI_SETTING_BOOLEAN,
    .help = "Promote early when survivors seldom die; default: unless the threshold above is set" },
  { .name = "heap.target-survivor-ratio", .type = PETRI_SETTING_INTEGER, .default_value = "50",
    .maximum = 100,
    .help = "The percentage of a survivor space past which older objects are promoted early" },
  { .name = "heap.pretenure-size", .type = PETRI_SETTING_SIZE, .default_value = "0",
    .help = "Objects this large are allocated in the old generation; 0 is off" },
  { .name = "heap.handle-promotion-failure", .type = PETRI_SETTING_BOOLEAN, .default_value = "true",
    .help = "Risk a young collection when the old generation has room for the usual promotion" },
  { .name = "heap.pause-goal", .type = PETRI_SETTING_DURATION, .minimum = 1, .maximum = G_MAXINT64,
    .help = "The pause time that adaptive collectors aim to stay under" },
  { .name = "heap.time-ratio", .type = PETRI_SETTING_INTEGER, .default_value = "99",
    .maximum = G_MAXINT32,
    .help = "The program's time over the collector's, which adaptive collectors aim for" },

  { "tools.counters", PETRI_SETTING_BOOLEAN, "true",
    "Keep the file in /tmp/hsperfdata_USER/ that jps and jstat read" },
  { "tools.attach", PETRI_SETTING_BOOLEAN, "true",
    "Let jcmd, jstack, jmap and jinfo attach, for the same user and for root" },
  { "tools.listen", PETRI_SETTING_BOOLEAN, "false",
    "Open their socket at start-up, without waiting for a tool's signal" },
  { "tools.may-disturb", PETRI_SETTING_BOOLEAN, "false",
    "In a deterministic run, also answer the commands that change its schedule" },

  { "program.class-path", PETRI_SETTING_PATH_LIST, NULL, "The program's jars and folders" },
  { "program.main", PETRI_SETTING_TEXT, NULL, "The main class" },
  { "program.jar", PETRI_SETTING_PATH, NULL, "A jar that names its main class" },
  { "program.arguments", PETRI_SETTING_WORDS, NULL, "The program's arguments" },
  { "program.options", PETRI_SETTING_WORDS, NULL, "Anything else that java takes" },
  { "program.loader", PETRI_SETTING_TEXT, "app", "The loader of the main class" },
  { "program.context-loader", PETRI_SETTING_TEXT, NULL,
    "The main thread's context loader; by default, program.loader" },
  { "program.max-direct-memory", PETRI_SETTING_SIZE, NULL,
    "The most that direct buffers may hold; by default, the heap's maximum" },
  { "loader.*.policy", PETRI_SETTING_PLUGIN, NULL, "Whom the loader asks, and in what order",
    .choices = "loader" },
  { "loader.*.parent", PETRI_SETTING_TEXT, "app", "app, platform, boot or another loader's name" },
  { "loader.*.path", PETRI_SETTING_PATH_LIST, NULL, "The loader's own jars and folders" },
  { NULL },
};
/* clang-format on */
