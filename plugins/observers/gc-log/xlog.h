/* The frame of the unified log: -Xlog options, which choose lines by their tags and level, and
 * the decorations in front of each line. */
#pragma once

#include <petri/settings.h>

typedef enum
{
  PETRI_LEVEL_OFF,
  PETRI_LEVEL_ERROR,
  PETRI_LEVEL_WARNING,
  PETRI_LEVEL_INFO,
  PETRI_LEVEL_DEBUG,
  PETRI_LEVEL_TRACE,
} PetriLevel;

/* The sets of tags that lines have. */
typedef enum
{
  PETRI_TAGS_GC,
  PETRI_TAGS_INIT,
  PETRI_TAGS_START,
  PETRI_TAGS_PHASES,
  PETRI_TAGS_MARKING,
  PETRI_TAGS_AGE,
  PETRI_TAGS_ERGO,
  PETRI_TAGS_PROMOTION,
  PETRI_TAGS_HEAP,
  PETRI_TAGS_METASPACE,
  PETRI_TAGS_CPU,
  PETRI_TAGS_EXIT,
  PETRI_TAGS_SAFEPOINT,
  PETRI_TAGS_CLASS_LOAD,
  PETRI_TAGS_CLASS_UNLOAD,
  PETRI_TAGS_COUNT
} PetriTags;

/* Reads gc-log.xlog and a gc-log.file that is text, and opens their outputs. */
gboolean petri_xlog_start (const PetriSettingsReader *settings, GError **error);

/* Later on: applies one more @option. */
gboolean petri_xlog_change (const char *option, GError **error);

/* See PetriGcLogInterface. */
gboolean petri_xlog_is_printed (const char *tags);

gboolean petri_xlog_is_wanted (PetriTags tags, PetriLevel level);

/* Lines gather until they are flushed. @time is the VM clock's. */
void petri_xlog_print (PetriTags tags, PetriLevel level, gint64 time, const char *format, ...)
    G_GNUC_PRINTF (4, 5);
void petri_xlog_flush (void);
