/* Chooses a loader's name from what its fields say. */
#include <petri/loader-names.h>

#define MAX_NAME_LENGTH 100

/* Where loaders keep their names. */
static const char *const name_trails[] = {
  "name",                               /* ClassLoader */
  "m_wiring.m_revision.m_symbolicName", /* Felix */
  NULL,
};

/* Where they keep the URL of the first place that they search. */
static const char *const place_trails[] = {
  "localRepositories.elementData.[0].path",                    /* Tomcat */
  "ucp.path.elementData.[0].path",                             /* the JDK's */
  "m_wiring.m_revision.m_bundle.m_archive.m_originalLocation", /* Felix */
  NULL,
};

guint32
petri_object_reader_follow (const PetriObjectReader *self, guint32 object, const char *trail)
{
  g_auto (GStrv) names = g_strsplit (trail, ".", -1);

  for (char **name = names; *name != NULL && object != 0; name++)
    object = self->follow (self->heap, object, *name);
  return object;
}

static char *
dup_first_text (const PetriObjectReader *reader, guint32 loader, const char *const *trails)
{
  for (; *trails != NULL; trails++)
    {
      guint32 string = petri_object_reader_follow (reader, loader, *trails);
      char *text = string != 0 ? reader->dup_text (reader->heap, string) : NULL;

      if (text != NULL)
        return text;
    }
  return NULL;
}

/* A name may hold any character, and must stay on one short line. */
static char *
dup_printable (const char *text, glong max_length)
{
  char *valid = g_utf8_make_valid (text, -1);

  if (g_utf8_strlen (valid, -1) > max_length)
    *g_utf8_offset_to_pointer (valid, max_length) = '\0';
  for (char *next = valid; *next != '\0'; next++)
    if (g_ascii_iscntrl (*next))
      *next = '?';
  return valid;
}

char *
petri_loader_dup_place (const PetriObjectReader *reader, guint32 loader)
{
  g_autofree char *url = dup_first_text (reader, loader, place_trails);

  if (url == NULL)
    return NULL;
  if (g_str_has_suffix (url, "!/"))
    url[strlen (url) - 2] = '\0';

  const char *path = url + (g_str_has_prefix (url, "file:") ? strlen ("file:") : 0);
  g_autofree char *plain = g_uri_unescape_string (path, NULL);
  return dup_printable (plain != NULL ? plain : path, G_MAXLONG);
}

static char *
dup_plain_name (const PetriObjectReader *reader, guint32 loader, const char *class_name)
{
  char *own = dup_first_text (reader, loader, name_trails);

  if (own != NULL)
    return own;

  g_autofree char *place = petri_loader_dup_place (reader, loader);
  if (place == NULL || *place == '\0')
    {
      const char *dot = strrchr (class_name, '.');

      return g_strdup (dot != NULL ? dot + 1 : class_name);
    }

  /* Every web application's folder has the same name; the one above it is the application's. */
  char *inside = strstr (place, "/WEB-INF/");
  if (inside != NULL)
    *inside = '\0';
  return g_path_get_basename (place);
}

/* Each name's value is the last number that was tried after it. */
GHashTable *
petri_loader_names_new (void)
{
  GHashTable *names = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free);

  petri_loader_names_take (names, PETRI_BOOT_LOADER_NAME);
  return names;
}

void
petri_loader_names_take (GHashTable *names, const char *name)
{
  if (!g_hash_table_contains (names, name))
    g_hash_table_insert (names, g_strdup (name), g_memdup2 (&(guint){ 1 }, sizeof (guint)));
}

const char *
petri_loader_names_choose (GHashTable *names, const PetriObjectReader *reader, guint32 loader,
                           const char *class_name)
{
  g_autofree char *text = dup_plain_name (reader, loader, class_name);
  g_autofree char *plain = dup_printable (text, MAX_NAME_LENGTH);
  g_autoptr (GString) name = g_string_new (plain);
  guint *last_number = g_hash_table_lookup (names, plain);
  gpointer kept;

  while (last_number != NULL && g_hash_table_contains (names, name->str))
    g_string_printf (name, "%s#%u", plain, ++*last_number);
  petri_loader_names_take (names, name->str);
  g_hash_table_lookup_extended (names, name->str, &kept, NULL);
  return kept;
}
