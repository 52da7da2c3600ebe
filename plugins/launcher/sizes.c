/* The defaults are HotSpot's, which calls them ergonomics. */
#include "sizes.h"
#include "cgroups.h"

#include <sched.h>
#include <sys/resource.h>
#include <unistd.h>

#define MB ((guint64) 1 << 20)
#define SMALLEST_HEAP (2 * MB)
#define SMALLEST_DEFAULT_HEAP (8 * MB)
#define SMALL_HEAP (96 * MB * 13 / 10)
#define LARGEST_DEFAULT_HEAP (30720 * MB)
#define SMALLEST_OLD (MB / 4)

#define DETERMINISTIC_MEMORY (8192 * MB)
#define DETERMINISTIC_PROCESSORS 2

/* A quota can change while the program runs, but reading it takes a dozen files. */
#define QUOTA_LIFE (20 * G_TIME_SPAN_MILLISECOND)

guint64
petri_machine_get_memory (void)
{
  guint64 memory = (guint64) sysconf (_SC_PHYS_PAGES) * (guint64) sysconf (_SC_PAGESIZE);

  if (petri_settings.get_boolean ("vm.deterministic"))
    return DETERMINISTIC_MEMORY;
  if (!petri_settings.get_boolean ("vm.container-limits"))
    return memory;

  guint64 limit = petri_cgroups_get_memory ("/");
  return MIN (memory, limit);
}

static guint64
get_quota (void)
{
  static GMutex mutex;
  static guint64 quota;
  static gint64 expiry;
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&mutex);

  if (g_get_monotonic_time () >= expiry)
    {
      quota = petri_cgroups_get_processors ("/");
      expiry = g_get_monotonic_time () + QUOTA_LIFE;
    }
  return quota;
}

guint
petri_machine_count_processors (void)
{
  cpu_set_t allowed;

  if (petri_settings.is_set ("vm.processors"))
    return (guint) petri_settings.get_number ("vm.processors");
  if (petri_settings.get_boolean ("vm.deterministic"))
    return DETERMINISTIC_PROCESSORS;

  /* GLib counts the machine's processors, and not those that taskset or a cpuset allow. */
  guint count = sched_getaffinity (0, sizeof allowed, &allowed) == 0 ? (guint) CPU_COUNT (&allowed)
                                                                     : g_get_num_processors ();
  guint64 quota = petri_settings.get_boolean ("vm.container-limits") ? get_quota () : count;
  return (guint) MIN (count, quota);
}

typedef struct
{
  PetriConfig *config;
  PetriOptions *options;
  guint64 memory;
} Sizing;

static guint64
get_setting (const Sizing *self, const char *name)
{
  return (guint64) petri_config_get (self->config, name)->number;
}

static void
set_setting (const Sizing *self, const char *name, guint64 size, const char *origin)
{
  g_autofree char *text = g_strdup_printf ("%" G_GUINT64_FORMAT, size);

  petri_config_set (self->config, name, text, origin, NULL);
}

static gboolean
is_from_option (const Sizing *self, const char *name)
{
  const PetriConfigEntry *entry = petri_config_find (self->config, name);

  return entry != NULL && g_str_has_prefix (entry->origin, "-X");
}

static double
get_flag (const Sizing *self, const char *name, double usual)
{
  const char *text = g_hash_table_lookup (self->options->flags, name);

  return text != NULL ? g_ascii_strtod (text, NULL) : usual;
}

/* @kind is Max, Min or Initial. Negative unless an option gives it. */
static double
get_percentage (const Sizing *self, const char *kind)
{
  g_autofree char *percentage = g_strconcat (kind, "RAMPercentage", NULL);
  g_autofree char *fraction = g_strconcat (kind, "RAMFraction", NULL);

  return get_flag (self, percentage, 100 / get_flag (self, fraction, -1));
}

static guint64
get_share (const Sizing *self, const char *kind, double usual)
{
  double percentage = get_percentage (self, kind);

  return (guint64) ((double) self->memory * (percentage >= 0 ? percentage : usual) / 100);
}

/* A share gives way to a size on the command line, but outranks one in a config file. */
static guint64
get_given_size (const Sizing *self, const char *name, const char *kind)
{
  const PetriConfigEntry *entry = petri_config_find (self->config, name);

  return entry != NULL && entry->folder != NULL && get_percentage (self, kind) >= 0
             ? 0
             : get_setting (self, name);
}

static guint64
choose_maximum (const Sizing *self)
{
  guint64 share = get_share (self, "Min", 50);
  guint64 limit = (guint64) get_flag (self, "ErgoHeapSizeLimit", 0);
  struct rlimit address_space;

  if (share >= SMALL_HEAP)
    share = MAX (get_share (self, "Max", 25), SMALL_HEAP);
  if (limit != 0)
    share = MIN (share, limit);
  if (!get_setting (self, "vm.deterministic") && getrlimit (RLIMIT_AS, &address_space) == 0)
    share = MIN (share, address_space.rlim_cur / 2);
  return share;
}

/* Of the machine's memory, ulimit -d may allow only a little. */
static guint64
choose_initial (const Sizing *self)
{
  guint64 share = MAX (get_share (self, "Initial", 100.0 / 64), SMALLEST_DEFAULT_HEAP);
  struct rlimit data;

  if (get_percentage (self, "Initial") < 0 && getrlimit (RLIMIT_DATA, &data) == 0)
    share = MIN (share, data.rlim_cur / 8);
  return share;
}

/* Petri's young generation has one size, so of NewSize and MaxNewSize it takes the larger. */
static void
merge_young_sizes (const Sizing *self)
{
  static const PetriSetting size = { "", PETRI_SETTING_SIZE };
  static const char *const names[] = { "NewSize", "MaxNewSize" };
  const PetriConfigEntry *entry = petri_config_find (self->config, "heap.young");

  for (guint i = 0; i < G_N_ELEMENTS (names) && entry != NULL && strstr (entry->origin, "NewSize=");
       i++)
    {
      PetriConfigEntry given = { "", g_hash_table_lookup (self->options->flags, names[i]), "" };
      g_autoptr (PetriSettingValue) value =
          given.text != NULL ? petri_setting_value_parse (&size, &given, NULL) : NULL;

      if (value != NULL && (guint64) value->number > get_setting (self, "heap.young"))
        set_setting (self, "heap.young", MIN ((guint64) value->number, LARGEST_DEFAULT_HEAP),
                     entry->origin);
    }
}

static void
shrink_young (const Sizing *self, guint64 maximum)
{
  const char *origin = petri_config_find (self->config, "heap.young")->origin;

  g_ptr_array_add (
      self->options->notes,
      g_strdup_printf ("%s leaves no old generation, so the young one gets %" G_GUINT64_FORMAT "k",
                       origin, (maximum - SMALLEST_OLD) / 1024));
  set_setting (self, "heap.young", maximum - SMALLEST_OLD, origin);
}

static gboolean
refuse_sizes (const Sizing *self, const char *name, const char *relation, GError **error)
{
  return petri_config_fail (error, petri_config_find (self->config, name)->origin,
                            "%s = %s %s heap.max-size = %s (%s); change one", name,
                            petri_config_get (self->config, name)->text, relation,
                            petri_config_get (self->config, "heap.max-size")->text,
                            petri_config_find (self->config, "heap.max-size")->origin);
}

static guint64
round_heap_size (guint64 size)
{
  return (MAX (size, SMALLEST_HEAP) + MB - 1) / MB * MB;
}

gboolean
petri_sizes_choose (PetriLauncher *launcher, PetriConfig *config, PetriOptions *options,
                    guint64 memory, guint processors, GError **error)
{
  Sizing self = { config, options };

  self.memory = (guint64) get_flag (&self, "MaxRAM", (double) memory);
  merge_young_sizes (&self);

  guint64 initial = get_given_size (&self, "heap.initial-size", "Initial");
  guint64 maximum = get_given_size (&self, "heap.max-size", "Max");
  guint64 young = get_setting (&self, "heap.young");
  gboolean may_shrink_young = is_from_option (&self, "heap.young");

  if (maximum != 0 && initial > maximum)
    return refuse_sizes (&self, "heap.initial-size", "is larger than", error);
  if (maximum != 0 && young >= maximum && !may_shrink_young)
    return refuse_sizes (&self, "heap.young", "leaves no old generation within", error);

  if (maximum == 0)
    {
      /* A share that was asked for is kept to, as it may be all that a container has. */
      guint64 share = choose_maximum (&self);
      guint64 for_young = may_shrink_young && get_percentage (&self, "Max") >= 0 ? 0 : young * 2;

      maximum = MAX (initial, MIN (MAX (share, for_young), LARGEST_DEFAULT_HEAP));
    }
  maximum = round_heap_size (maximum);
  if (young + SMALLEST_OLD > maximum && may_shrink_young)
    shrink_young (&self, maximum);

  if (initial == 0)
    {
      initial = MIN (MAX (choose_initial (&self), young + young / 2), maximum);
      /* Collectors treat a size that was asked for as one that will be used. */
      if (get_percentage (&self, "Initial") >= 0)
        set_setting (&self, "heap.initial-size", initial, "-XX:InitialRAMPercentage");
    }

  launcher->maximum_heap_size = maximum;
  launcher->initial_heap_size = round_heap_size (initial);
  launcher->worker_count = (guint) get_setting (&self, "heap.workers");
  if (launcher->worker_count == 0)
    launcher->worker_count = processors <= 8 ? processors : 8 + (processors - 8) * 5 / 8;
  return TRUE;
}
