/* Files and paths. Nothing here writes through a symbolic link, so a results folder from someone
 * else cannot redirect a write. */
#pragma once

#include <glib.h>

/* For work that failed, as opposed to PETRI_CONFIG_ERROR. */
gboolean petri_fail (GError **error, const char *format, ...) G_GNUC_PRINTF (2, 3);

/* Fails with "cannot VERB PATH: " and errno's meaning. */
gboolean petri_fail_with_errno (GError **error, const char *verb, const char *path);

/* The absolute path of @path, with the links resolved in as much of it as exists. */
char *petri_path_resolve (const char *path);

/* These take absolute paths. */
gboolean petri_path_is_within (const char *path, const char *folder);
char *petri_path_make_relative (const char *path, const char *folder);

/* A file of Petri's installation. */
char *petri_path_in_installation (const char *name);

/* Maps a regular file; NULL, with no error, if @name is anything else or missing. */
GBytes *petri_file_map (const char *folder, const char *name);

/* Replaces the file at one stroke. */
gboolean petri_file_write (const char *folder, const char *name, const char *text, GError **error);

/* Creates or opens a file for writing, with further open () @flags; -1 on failure. */
int petri_file_open (const char *folder, const char *name, int flags, GError **error);

/* The SHA-256 of a file, or of the names and contents of petri_folder_list_program (). */
char *petri_file_hash (const char *path, gboolean with_private, GError **error);

/* The regular files under @folder, down to @depth levels: sorted, and relative to it. Results
 * folders within it are left out, so that a class path of "." does not change with every run. */
GPtrArray *petri_folder_list (const char *folder, guint depth, gboolean follows_links);

/* The name of the first .ini file in @folder itself, or NULL. */
char *petri_folder_find_config (const char *folder);

/* The files that count in a folder on a class path. One that holds a config is where somebody
 * works, so of its files only classes, properties and META-INF/ count. Private files count
 * only in results of format 1. */
GPtrArray *petri_folder_list_program (const char *folder, gboolean with_private);

/* Whether the file @name in @folder is hidden, or lies in a hidden folder, or is a dump of memory
 * or a crash log, which hold the environment. */
gboolean petri_file_is_private (const char *folder, const char *name);

/* These return the folder's path. The second empties it first. */
char *petri_folder_ensure (const char *parent, const char *name, GError **error);
char *petri_folder_renew (const char *parent, const char *name, GError **error);

void petri_folder_remove (const char *path);

/* The value of a main attribute in a jar's manifest, or NULL. */
char *petri_jar_get_attribute (const char *jar, const char *name);

/* The line at the start of @text, which moves past it; NULL at @end. Long lines are cut short. */
char *petri_text_next_line (const char **text, const char *end);

/* The first group that @pattern finds in a line of a file, or "unknown". */
char *petri_file_find (const char *path, const char *pattern);
