/* Parses -Xlog[:[SELECTIONS][:[OUTPUT][:[DECORATORS][:OPTIONS]]]], and writes decorated lines. */
#include "xlog.h"
#include "output.h"

#include <petri/config.h>
#include <petri/scheduler.h>
#include <unistd.h>

#define MAX_FILE_COUNT 1000

static const char *const level_names[] = {
  "off", "error", "warning", "info", "debug", "trace", NULL
};

static const char *const tag_names[PETRI_TAGS_COUNT] = {
  [PETRI_TAGS_GC] = "gc",
  [PETRI_TAGS_INIT] = "gc,init",
  [PETRI_TAGS_START] = "gc,start",
  [PETRI_TAGS_PHASES] = "gc,phases",
  [PETRI_TAGS_MARKING] = "gc,marking",
  [PETRI_TAGS_AGE] = "gc,age",
  [PETRI_TAGS_ERGO] = "gc,ergo",
  [PETRI_TAGS_PROMOTION] = "gc,promotion",
  [PETRI_TAGS_HEAP] = "gc,heap",
  [PETRI_TAGS_METASPACE] = "gc,metaspace",
  [PETRI_TAGS_CPU] = "gc,cpu",
  [PETRI_TAGS_EXIT] = "gc,heap,exit",
  [PETRI_TAGS_SAFEPOINT] = "safepoint",
  [PETRI_TAGS_CLASS_LOAD] = "class,load",
  [PETRI_TAGS_CLASS_UNLOAD] = "class,unload",
};

/* In the order in which they are printed. */
typedef enum
{
  TIME,
  UTC_TIME,
  UPTIME,
  TIME_MILLIS,
  UPTIME_MILLIS,
  TIME_NANOS,
  UPTIME_NANOS,
  HOST_NAME,
  PID,
  TID,
  LEVEL,
  TAGS,
  DECORATOR_COUNT
} Decorator;

static const char *const decorator_names[] = {
  "time",     "utctime", "uptime", "timemillis", "uptimemillis", "timenanos", "uptimenanos",
  "hostname", "pid",     "tid",    "level",      "tags",         NULL
};
static const char *const short_decorator_names[] = { "t",  "utc", "u",  "tm", "um", "tn", "un",
                                                     "hn", "p",   "ti", "l",  "tg", NULL };

typedef struct
{
  char *name; /* "stdout", "stderr" or "file=PATH" */
  PetriLevel levels[PETRI_TAGS_COUNT];
  guint decorators;
  PetriRotation rotation;
  PetriOutput *output;
  GString *pending;
  gsize widths[DECORATOR_COUNT]; /* each is padded to its widest so far */
} Log;

static GPtrArray *logs;
static gboolean are_open;
static const char *origin;

static gint
find_name (const char *const *names, const char *name)
{
  for (gint i = 0; names[i] != NULL; i++)
    if (g_ascii_strcasecmp (names[i], name) == 0)
      return i;
  return -1;
}

static gboolean
refuse_name (GError **error, const char *kind, const char *name, const char *const *names)
{
  g_autofree char *choices = g_strjoinv (", ", (char **) names);

  return petri_config_fail (error, origin, "-Xlog has no %s \"%s\": choose from %s", kind, name,
                            choices);
}

static gboolean
matches (char **wanted, gboolean allows_more, PetriTags tags)
{
  g_auto (GStrv) present = g_strsplit (tag_names[tags], ",", -1);

  for (char **tag = wanted; *tag != NULL; tag++)
    if (find_name ((const char *const *) present, *tag) < 0)
      return g_ascii_strcasecmp (*tag, "all") == 0;
  return allows_more || g_strv_length (wanted) == g_strv_length (present);
}

/* TAG[+TAG...][*][=LEVEL] */
static gboolean
parse_selection (Log *self, const char *selection, GError **error)
{
  const char *equals = strchr (selection, '=');
  gint level = equals != NULL ? find_name (level_names, equals + 1) : PETRI_LEVEL_INFO;
  g_autofree char *names = g_strndup (selection, strcspn (selection, "*="));
  g_auto (GStrv) wanted = g_strsplit (names, "+", -1);
  gboolean has_matched = FALSE;

  if (level < 0)
    return refuse_name (error, "level", equals + 1, level_names);
  for (PetriTags tags = 0; tags < PETRI_TAGS_COUNT; tags++)
    if (matches (wanted, selection[strlen (names)] == '*', tags))
      {
        self->levels[tags] = level;
        has_matched = TRUE;
      }
  if (!has_matched && level > PETRI_LEVEL_WARNING)
    g_printerr ("%s: -Xlog:%s selects nothing: Petri logs gc*, safepoint, class+load and "
                "class+unload\n",
                origin, selection);
  return TRUE;
}

static gboolean
parse_decorator (Log *self, const char *name, GError **error)
{
  gint decorator = MAX (find_name (decorator_names, name), find_name (short_decorator_names, name));

  if (decorator >= 0)
    self->decorators |= 1u << decorator;
  return decorator >= 0 || g_ascii_strcasecmp (name, "none") == 0
         || refuse_name (error, "decorator", name, decorator_names);
}

static gboolean
parse_output_option (Log *self, const char *option, GError **error)
{
  static const PetriSetting count = { "filecount", PETRI_SETTING_INTEGER,
                                      .maximum = MAX_FILE_COUNT };
  static const PetriSetting size = { "filesize", PETRI_SETTING_SIZE };
  const PetriSetting *setting = g_str_has_prefix (option, "filecount=") ? &count : &size;

  if (setting == &size && !g_str_has_prefix (option, "filesize="))
    return refuse_name (error, "output option", option,
                        (const char *const[]){ "filecount=N", "filesize=SIZE", NULL });

  PetriConfigEntry entry = { (char *) setting->name, strchr (option, '=') + 1, (char *) origin };
  g_autoptr (PetriSettingValue) value = petri_setting_value_parse (setting, &entry, error);
  if (value == NULL)
    return FALSE;
  if (setting == &count)
    self->rotation.file_count = (guint) value->number;
  else
    self->rotation.file_size = (guint64) value->number;
  return TRUE;
}

static gboolean
parse_list (Log *self, const char *list, gboolean (*parse) (Log *, const char *, GError **),
            GError **error)
{
  g_auto (GStrv) items = g_strsplit (list, ",", -1);

  for (char **item = items; *item != NULL; item++)
    if (!parse (self, *item, error))
      return FALSE;
  return TRUE;
}

static Log *
get_log (const char *name)
{
  for (guint i = 0; i < logs->len; i++)
    if (g_str_equal (((Log *) logs->pdata[i])->name, name))
      return logs->pdata[i];

  Log *self = g_new (Log, 1);
  *self = (Log){ .name = g_strdup (name),
                 .decorators = 1u << UPTIME | 1u << LEVEL | 1u << TAGS,
                 .rotation = { .file_count = 5, .file_size = 20 << 20 },
                 .pending = g_string_new (NULL) };
  g_ptr_array_add (logs, self);
  return self;
}

static Log *
get_log_for_output (const char *output)
{
  gboolean is_file = g_str_has_prefix (output, "file=");
  g_autofree char *path = petri_text_unquote (output + (is_file ? strlen ("file=") : 0));

  if (!is_file && (*path == '\0' || g_str_equal (path, "stdout") || g_str_equal (path, "stderr")))
    return get_log (*path != '\0' ? path : "stdout");

  g_autofree char *name = g_strconcat ("file=", path, NULL);
  return get_log (name);
}

/* Takes the text up to the next colon that is not in a quoted file name. */
static char *
take_part (const char **rest)
{
  const char *start = *rest, *end = start;

  for (gboolean is_quoted = FALSE; *end != '\0' && (is_quoted || *end != ':'); end++)
    is_quoted ^= *end == '"';
  *rest = end + (*end != '\0');
  return g_strndup (start, end - start);
}

static gboolean
open_log (Log *self, GError **error)
{
  if (g_str_has_prefix (self->name, "file="))
    self->output = petri_output_new_for_file (self->name + strlen ("file="), self->rotation, error);
  else
    self->output = petri_output_new_for_stream (g_str_equal (self->name, "stdout") ? STDOUT_FILENO
                                                                                   : STDERR_FILENO);
  return self->output != NULL;
}

static gboolean
parse_option (const char *option, GError **error)
{
  g_autofree char *selections = take_part (&option);
  g_autofree char *output = take_part (&option);
  g_autofree char *decorators = take_part (&option);

  if (g_str_equal (selections, "disable"))
    for (guint i = 0; i < logs->len; i++)
      memset (((Log *) logs->pdata[i])->levels, 0, sizeof (PetriLevel[PETRI_TAGS_COUNT]));
  /* Lines are written after the pause in any case, which is what "async" is for. */
  if (g_str_equal (selections, "disable") || g_str_equal (selections, "async"))
    return TRUE;

  Log *self = get_log_for_output (output);
  Log changed = *self;
  if (*decorators != '\0')
    changed.decorators = 0;
  if (!parse_list (&changed, *selections != '\0' ? selections : "all", parse_selection, error)
      || !parse_list (&changed, decorators, parse_decorator, error)
      || !parse_list (&changed, option, parse_output_option, error)
      || (are_open && changed.output == NULL && !open_log (&changed, error)))
    return FALSE;
  *self = changed;
  return TRUE;
}

gboolean
petri_xlog_start (const PetriSettingsReader *settings, GError **error)
{
  const char *file = settings->get_text ("gc-log.file");

  logs = g_ptr_array_new ();
  for (const char *const *option = settings->get_list ("gc-log.xlog"); *option != NULL; option++)
    {
      origin = settings->get_origin ("gc-log.xlog");
      if (!parse_option (*option, error))
        return FALSE;
    }
  if (file != NULL && !g_str_has_suffix (file, ".jsonl"))
    {
      g_autofree char *name = g_strconcat ("file=", file, NULL);
      Log *self = get_log (name);

      self->levels[PETRI_TAGS_GC] = PETRI_LEVEL_INFO;
      self->rotation.file_count = 0;
    }

  for (guint i = 0; i < logs->len; i++)
    if (!open_log (logs->pdata[i], error))
      return FALSE;
  are_open = TRUE;
  return TRUE;
}

gboolean
petri_xlog_change (const char *option, GError **error)
{
  origin = "VM.log";
  return parse_option (option, error);
}

gboolean
petri_xlog_is_printed (const char *tags)
{
  for (PetriTags each = 0; logs != NULL && each < PETRI_TAGS_COUNT; each++)
    if (g_str_equal (tag_names[each], tags))
      return get_log ("stdout")->levels[each] >= PETRI_LEVEL_INFO;
  return FALSE;
}

gboolean
petri_xlog_is_wanted (PetriTags tags, PetriLevel level)
{
  for (guint i = 0; i < logs->len; i++)
    if (((Log *) logs->pdata[i])->levels[tags] >= level)
      return TRUE;
  return FALSE;
}

static void
append_decoration (GString *text, Decorator decorator, PetriTags tags, PetriLevel level,
                   gint64 time)
{
  gint64 date = petri_clock_get_epoch () + time;

  if (decorator == TIME || decorator == UTC_TIME)
    petri_append_date (text, time, decorator == UTC_TIME);
  else if (decorator == UPTIME)
    g_string_append_printf (text, "%ld.%03lds", time / 1000000000, time / 1000000 % 1000);
  else if (decorator == TIME_MILLIS || decorator == UPTIME_MILLIS)
    g_string_append_printf (text, "%ldms", (decorator == TIME_MILLIS ? date : time) / 1000000);
  else if (decorator == TIME_NANOS || decorator == UPTIME_NANOS)
    g_string_append_printf (text, "%ldns", decorator == TIME_NANOS ? date : time);
  else if (decorator == PID || decorator == TID)
    g_string_append_printf (text, "%d", decorator == PID ? getpid () : gettid ());
  else if (decorator == HOST_NAME)
    g_string_append (text, g_get_host_name ());
  else
    g_string_append (text, decorator == LEVEL ? level_names[level] : tag_names[tags]);
}

static void
append_line (Log *self, PetriTags tags, PetriLevel level, gint64 time, const char *message)
{
  GString *text = self->pending;

  for (Decorator decorator = 0; decorator < DECORATOR_COUNT; decorator++)
    if (self->decorators >> decorator & 1)
      {
        gsize start = g_string_append_c (text, '[')->len;

        append_decoration (text, decorator, tags, level, time);
        self->widths[decorator] = MAX (self->widths[decorator], text->len - start);
        g_string_append_printf (text, "%*s]", (int) (start + self->widths[decorator] - text->len),
                                "");
      }
  g_string_append_printf (text, "%s%s\n", self->decorators != 0 ? " " : "", message);
}

void
petri_xlog_print (PetriTags tags, PetriLevel level, gint64 time, const char *format, ...)
{
  va_list arguments;

  if (!petri_xlog_is_wanted (tags, level))
    return;
  va_start (arguments, format);
  g_autofree char *message = g_strdup_vprintf (format, arguments);
  va_end (arguments);

  for (guint i = 0; i < logs->len; i++)
    if (((Log *) logs->pdata[i])->levels[tags] >= level)
      append_line (logs->pdata[i], tags, level, time, message);
}

void
petri_xlog_flush (void)
{
  for (guint i = 0; i < logs->len; i++)
    {
      Log *self = logs->pdata[i];

      if (self->pending->len > 0)
        petri_output_write (self->output, self->pending);
      g_string_truncate (self->pending, 0);
    }
}
