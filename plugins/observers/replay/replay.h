/* A recording of a run, and its parts. It reaches the page as JSON, in which texts are numbers in
 * one list, and sizes are KB unless they say otherwise. page/recording.js reads it. */
#pragma once

#include <petri/events.h>
#include <petri/heap-map.h>

/* texts.c. Any thread may call these. */

/* -1 for NULL. */
gint petri_texts_add (const char *text);

/* Appends ",TEXT,[NUMBER,...]", so that sentences that differ only in figures share their text. */
void petri_texts_append_sentence (GString *json, const char *sentence);

void petri_texts_append_all (GString *json);

/* frames.c: a map, kept small. It has a panel for each space, and one for all regions. */

typedef struct PetriFrameOfHeap PetriFrameOfHeap;

PetriHeapMap *petri_frame_map_heap (void);
PetriFrameOfHeap *petri_frame_new (const PetriHeapMap *map);

/* Appends "PANEL,OFFSET,NAME" for the place of @address. */
void petri_frame_append_place (GString *json, const PetriHeapMap *map, gconstpointer address);

/* Joins @coarseness cells into one. Cells are given as changes since @previous, which may be NULL.
 */
void petri_frame_append (GString *json, const PetriFrameOfHeap *self,
                         const PetriFrameOfHeap *previous, guint coarseness);

/* followed.c: the few objects that are followed. With the world stopped; each appends to a list. */

void petri_followed_choose (GString *arrivals, const PetriHeapMap *map);
void petri_followed_review (GString *changes, const PetriHeapMap *map);

/* page.c */

typedef struct
{
  char *facts; /* the members of its array but for the maps */
  PetriFrameOfHeap *before;
  PetriFrameOfHeap *after; /* NULL at the exit */
} PetriStep;

typedef struct
{
  GArray *steps; /* of PetriStep */
  guint omitted_pauses;
  const char *loader_trace; /* JSON Lines */
  gboolean is_trace_cut;
  const char *other_run; /* the JSON of another page; may be NULL */
} PetriRecording;

gboolean petri_page_write (const PetriRecording *recording, const char *path, GError **error);

/* The JSON of a page's own run. */
char *petri_page_read_run (const char *path, GError **error);

/* Starts an element of the array that @json ends within. */
static inline GString *
petri_next_element (GString *json)
{
  return json->len > 0 && json->str[json->len - 1] != '[' ? g_string_append_c (json, ',') : json;
}

static inline guint64
petri_round_to_kilobytes (guint64 bytes)
{
  return (bytes + 1023) / 1024;
}
