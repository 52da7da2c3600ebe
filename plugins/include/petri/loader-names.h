/* The one name that a class loader has in every trace, picture and dump of a run. Link with the
 * helper "loader-names".
 *
 * It is the loader's own name; failing that its bundle's, or that of its first jar or folder;
 * failing that its class's. The second loader to be called "web" is "web#2". */
#pragma once

#include <petri/loader.h>

#define PETRI_BOOT_LOADER_NAME "boot"

/* For the running VM. The name lasts as long as the process. No safepoint. */
const char *petri_loader_get_short_name (const PetriLoader *loader);

/* The rest serves any heap, a dump's too. Objects are numbers, and 0 is null. */
typedef struct
{
  /* What the field @name refers to, or for "[0]" the first element; 0 if there is no such slot. */
  guint32 (*follow) (gconstpointer heap, guint32 object, const char *name);
  char *(*dup_text) (gconstpointer heap, guint32 object); /* NULL unless it is a String */
  gconstpointer heap;
} PetriObjectReader;

/* Follows a @trail of fields, such as "ucp.path". */
guint32 petri_object_reader_follow (const PetriObjectReader *self, guint32 object,
                                    const char *trail);

/* The first jar or folder that @loader searches; NULL if that is not known. */
char *petri_loader_dup_place (const PetriObjectReader *reader, guint32 loader);

/* The names that have been given out. Free it with g_hash_table_unref (). */
GHashTable *petri_loader_names_new (void);

/* Adds a name that was chosen elsewhere. */
void petri_loader_names_take (GHashTable *names, const char *name);

/* Chooses a name that @names lacks, and adds it. @names owns the result. */
const char *petri_loader_names_choose (GHashTable *names, const PetriObjectReader *reader,
                                       guint32 loader, const char *class_name);
