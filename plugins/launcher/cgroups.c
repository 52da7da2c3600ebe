/* Control groups. /proc/self/cgroup names the process's group in each hierarchy, and mountinfo says
 * where the hierarchies are mounted. Version 1 has a hierarchy for each controller, and version 2
 * one for all that are left. A group is bound by its ancestors' limits as well as its own. */
#include "cgroups.h"

#define UNLIMITED G_MAXUINT64

typedef guint64 (*LimitReader) (const char *folder);

/* No parts if there is no such file. */
static char **
read_parts (const char *folder, const char *name, const char *separators)
{
  g_autofree char *path = g_build_filename (folder, name, NULL);
  g_autofree char *text = NULL;

  return g_strsplit_set (g_file_get_contents (path, &text, NULL, NULL) ? text : "", separators, -1);
}

/* "max" and "-1" are the two versions' words for no limit. */
static guint64
read_number (const char *folder, const char *name, guint index)
{
  g_auto (GStrv) words = read_parts (folder, name, " \n");
  guint64 number;

  if (index < g_strv_length (words)
      && g_ascii_string_to_unsigned (words[index], 10, 1, UNLIMITED, &number, NULL))
    return number;
  return UNLIMITED;
}

static gboolean
has_item (const char *list, const char *item)
{
  g_auto (GStrv) items = g_strsplit (list, ",", -1);

  return g_strv_contains ((const char *const *) items, item);
}

/* Each line is NUMBER:CONTROLLERS:GROUP, and version 2's has no controllers. */
static char *
find_group (const char *root, const char *controller, gboolean *is_unified)
{
  g_auto (GStrv) lines = read_parts (root, "proc/self/cgroup", "\n");
  g_autofree char *unified = NULL;

  *is_unified = FALSE;
  for (char **line = lines; *line != NULL; line++)
    {
      g_auto (GStrv) fields = g_strsplit (*line, ":", 3);

      if (g_strv_length (fields) == 3 && has_item (fields[1], controller))
        return g_strdup (fields[2]);
      if (g_strv_length (fields) == 3 && *fields[1] == '\0' && unified == NULL)
        unified = g_strdup (fields[2]);
    }
  *is_unified = TRUE;
  return g_steal_pointer (&unified);
}

/* A container may have only its own group mounted, which is then @top. */
static const char *
get_path_below (const char *group, const char *top)
{
  gsize length = g_str_equal (top, "/") ? 0 : strlen (top);
  gboolean is_below = strncmp (group, top, length) == 0 && strchr ("/", group[length]) != NULL;

  return is_below && !g_str_has_prefix (group + length, "/..") ? group + length : "";
}

static guint64
find_least_on_path (const char *mount_point, const char *path, LimitReader read_limit)
{
  g_auto (GStrv) names = g_strsplit (path, "/", -1);
  g_autoptr (GString) folder = g_string_new (mount_point);
  guint64 least = read_limit (mount_point);

  for (char **name = names; *name != NULL; name++)
    if (**name != '\0')
      {
        g_string_append_printf (folder, "/%s", *name);
        guint64 limit = read_limit (folder->str);
        least = MIN (least, limit);
      }
  return least;
}

/* A mount is "ID PARENT DEVICE TOP POINT ... - TYPE SOURCE OPTIONS", with octal escapes. */
static guint64
find_least (const char *root, const char *controller, LimitReader read_v1, LimitReader read_v2)
{
  gboolean is_unified;
  g_autofree char *group = find_group (root, controller, &is_unified);
  g_auto (GStrv) mounts = read_parts (root, "proc/self/mountinfo", "\n");
  guint64 least = UNLIMITED;

  for (char **mount = mounts; group != NULL && *mount != NULL; mount++)
    {
      const char *type = strstr (*mount, is_unified ? " - cgroup2 " : " - cgroup ");
      if (type == NULL || (!is_unified && !has_item (strrchr (type, ' ') + 1, controller)))
        continue;

      g_auto (GStrv) fields = g_strsplit (*mount, " ", 6);
      if (g_strv_length (fields) < 6)
        continue;
      g_autofree char *top = g_strcompress (fields[3]);
      g_autofree char *point = g_strcompress (fields[4]);
      g_autofree char *folder = g_build_filename (root, point, NULL);
      guint64 limit =
          find_least_on_path (folder, get_path_below (group, top), is_unified ? read_v2 : read_v1);
      least = MIN (least, limit);
    }
  return least;
}

static guint64
read_memory_v1 (const char *folder)
{
  return read_number (folder, "memory.limit_in_bytes", 0);
}

static guint64
read_memory_v2 (const char *folder)
{
  return read_number (folder, "memory.max", 0);
}

guint64
petri_cgroups_get_memory (const char *root)
{
  return find_least (root, "memory", read_memory_v1, read_memory_v2);
}

static guint64
count_processors (guint64 quota, guint64 period)
{
  return quota == UNLIMITED || period == UNLIMITED ? UNLIMITED : (quota - 1) / period + 1;
}

static guint64
read_processors_v1 (const char *folder)
{
  return count_processors (read_number (folder, "cpu.cfs_quota_us", 0),
                           read_number (folder, "cpu.cfs_period_us", 0));
}

static guint64
read_processors_v2 (const char *folder)
{
  return count_processors (read_number (folder, "cpu.max", 0), read_number (folder, "cpu.max", 1));
}

guint64
petri_cgroups_get_processors (const char *root)
{
  return find_least (root, "cpu", read_processors_v1, read_processors_v2);
}
