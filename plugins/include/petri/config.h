/* Gathers settings from files and command lines, and checks them. The launcher makes one config
 * the VM's; the petri command works with many. Plugins only read, through settings.h. */
#pragma once

#include <petri/registry.h>

#define PETRI_CONFIG_ERROR (g_quark_from_static_string ("petri-config-error"))
#define PETRI_CONFIG_MAX_BYTES (4 << 20) /* a file together with those that it includes */
#define PETRI_CONFIG_MAX_INCLUDES 256
#define PETRI_CONFIG_MAX_DEPTH 16
#define PETRI_COMMAND_LINE "command line"

typedef struct PetriConfig PetriConfig;

/* A setting as the user gave it. */
typedef struct
{
  char *name;     /* letter case does not matter; a section's heading is "kind.NAME." */
  char *text;     /* with its quotes; empty asks for the default */
  char *origin;   /* "FILE:LINE" or PETRI_COMMAND_LINE */
  char *folder;   /* what paths are relative to; NULL for the working folder */
  guint sequence; /* higher for what was given later */
} PetriConfigEntry;

/* A setting as its type reads it. Every type has a text, in one spelling for each value. */
typedef struct
{
  char *text;
  gint64 number;
  char **list;
} PetriSettingValue;

PetriConfig *petri_config_new (void);
PetriConfig *petri_config_copy (const PetriConfig *self);
void petri_config_free (PetriConfig *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (PetriConfig, petri_config_free)

/* Each of these overrides what was given before. None judges names or values. */
void petri_config_set (PetriConfig *self, const char *name, const char *text, const char *origin,
                       const char *folder);
gboolean petri_config_assign (PetriConfig *self, const char *name_equals_text, GError **error);
gboolean petri_config_read_file (PetriConfig *self, const char *path, GError **error);

void petri_config_remove (PetriConfig *self, const char *name);

/* The PetriConfigEntries, in the order of their first mention. */
const GPtrArray *petri_config_get_entries (const PetriConfig *self);

/* The entry that gives @name a value, or NULL. */
const PetriConfigEntry *petri_config_find (const PetriConfig *self, const char *name);

/* The NAMEs of the [KIND NAME] sections. */
char **petri_config_list_sections (const PetriConfig *self, const char *kind);

/* Checks every name and value, opening the plugins that they mention. */
gboolean petri_config_check (PetriConfig *self, GError **error);

/* The declaration of @name, from whichever plugin has it. */
const PetriSetting *petri_config_find_setting (PetriConfig *self, const char *name,
                                               const char *origin, GError **error);

/* Opens every plugin on the search path that can be opened, which declares its settings. */
void petri_config_open_all_plugins (PetriConfig *self);

/* The value of @name in a checked config, or its default. */
const PetriSettingValue *petri_config_get (PetriConfig *self, const char *name);

/* Makes a checked config the one that petri_settings reads, and takes it over. */
void petri_config_activate (PetriConfig *self);

/* The file NAME.so in the folders of @search_path or else the installation, or NULL. */
char *petri_registry_find_file (const char *const *search_path, const char *name);

/* The names of the plugins in those folders, sorted. */
char **petri_registry_list (const char *const *search_path);

/* Opens a plugin of any kind by its file, once, checks its version and declares its settings. */
const PetriPlugin *petri_registry_open_file (const char *path, GError **error);

/* The same by name, for a plugin whose kind is named @kind; NULL allows any. */
const PetriPlugin *petri_registry_open (const char *const *search_path, const char *kind,
                                        const char *name, GError **error);

/* "collector", "allocator" and so on; NULL past the last kind. */
const char *petri_plugin_kind_get_name (PetriPluginKind kind);

/* Adds declarations. @owner is NULL for those that belong to no plugin. */
void petri_settings_declare (const PetriSetting *settings, const PetriPlugin *owner);

/* Every PetriSetting declared so far, and the plugin that first declared one. */
const GPtrArray *petri_settings_get_declared (void);
const PetriPlugin *petri_setting_get_owner (const PetriSetting *setting);

/* The default as a user would type it, or NULL. */
const char *petri_setting_get_default (const PetriSetting *setting);

/* A number of @setting's type, in its largest whole unit. */
char *petri_setting_format_number (const PetriSetting *setting, gint64 number);

/* Reads @entry as a value of @setting. The error starts with the entry's origin. */
PetriSettingValue *petri_setting_value_parse (const PetriSetting *setting,
                                              const PetriConfigEntry *entry, GError **error);
void petri_setting_value_free (PetriSettingValue *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (PetriSettingValue, petri_setting_value_free)

/* @text without the quotes around it, and @text with those that a file needs to keep it whole. */
char *petri_text_unquote (const char *text);
char *petri_text_quote (const char *text);

/* The first of @characters in @text that is outside quotes, or the end of @text. */
const char *petri_text_find_unquoted (const char *text, const char *characters);

/* The one of @candidates, which end with NULL, that is spelt nearly like @word; NULL if none. */
const char *petri_text_find_nearest (const char *word, const char *const *candidates);

/* "; did you mean NEAREST?", or nothing if no candidate is near. */
char *petri_text_suggest (const char *word, const char *const *candidates);

/* Sets @error to "ORIGIN: message", and returns FALSE. */
gboolean petri_config_fail (GError **error, const char *origin, const char *format, ...)
    G_GNUC_PRINTF (3, 4);
