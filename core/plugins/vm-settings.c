/* The settings that core reads. */
#include "private.h"

/* clang-format off */
const PetriSetting petri_vm_settings[] = {
  { .name = "vm.engine", .type = PETRI_SETTING_PLUGIN, .choices = "engine",
    .help = "What runs the bytecode" },
  { .name = "vm.library", .type = PETRI_SETTING_PLUGIN, .choices = "library",
    .help = "The binding to a class library" },
  { .name = "vm.deterministic", .type = PETRI_SETTING_BOOLEAN, .default_value = "false",
    .help = "Run threads one at a time, by a seeded schedule, on a virtual clock" },
  { .name = "vm.seed", .type = PETRI_SETTING_INTEGER, .default_value = "1",
    .help = "Chooses the deterministic schedule and the identity hashes" },
  { .name = "vm.scheduler", .type = PETRI_SETTING_PLUGIN, .choices = "scheduler",
    .help = "What hands out the turns in a deterministic run" },
  { .name = "vm.stack-size", .type = PETRI_SETTING_SIZE, .default_value = "1m",
    .minimum = PETRI_SMALLEST_STACK, .maximum = 1 << 30,
    .help = "The stack of each Java thread" },
  { .name = "vm.max-threads", .type = PETRI_SETTING_INTEGER, .minimum = 1, .maximum = G_MAXINT32,
    .help = "Starting more threads than this, the VM's own included, throws OutOfMemoryError" },
  { .name = "heap.collector", .type = PETRI_SETTING_PLUGIN, .choices = "collector",
    .help = "The garbage collector" },
  { .name = "heap.allocator", .type = PETRI_SETTING_PLUGIN, .choices = "allocator",
    .help = "How new objects are carved out of free memory" },
  { .name = "heap.stress", .type = PETRI_SETTING_SIZE, .default_value = "0",
    .help = "Collect after every so many bytes allocated; 0 is off" },
  { .name = "heap.ignore-system-gc", .type = PETRI_SETTING_BOOLEAN, .default_value = "false",
    .help = "Make System.gc() do nothing" },
  { .name = "heap.soft-reference-life", .type = PETRI_SETTING_INTEGER, .default_value = "1000",
    .maximum = G_MAXINT32,
    .help = "Milliseconds that an unused soft reference lasts for each free megabyte" },
  { 0 },
};
/* clang-format on */
