/* What demographics gathers. Time is counted in bytes allocated, and so is an object's age. */
#pragma once

#include <petri/events.h>
#include <petri/object-events.h>

/* Ages are rounded to the nearest of 1 KB, 2 KB, 4 KB and so on. A lifetime lies in step N if it
 * ends between ages N - 1 and N; the last step is for those that outlast them all. */
#define PETRI_AGE_STEPS 33
#define PETRI_AGE_UNIT 1024

/* Size N is above 2^(N - 1) bytes, and at most 2^N. */
#define PETRI_SIZE_STEPS 36

/* A death is known only to lie between two looks at the object. These are the bytes whose lifetimes
 * lie in [first][last], both steps included. */
typedef struct
{
  const char *name;
  guint64 total_bytes;
  guint64 bytes[PETRI_AGE_STEPS][PETRI_AGE_STEPS];
} PetriLifetimes;

typedef struct
{
  guint64 objects;
  guint64 bytes;
} PetriVolume;

typedef struct
{
  const PetriSite *site;
  PetriVolume allocated;
  PetriVolume survived;
  PetriLifetimes *lifetimes; /* of its class */
} PetriSiteTotals;

typedef struct
{
  guint64 allocated_bytes;
  guint64 stores;
  guint64 null_stores;
  guint64 old_to_young_stores;
} PetriActivityTotals;

typedef struct
{
  GArray *sites;       /* of PetriSiteTotals, by the site's index */
  GHashTable *classes; /* PetriLifetimes, by name */
  PetriVolume sizes[PETRI_SIZE_STEPS];
  GArray *activity; /* of PetriActivityTotals: so far, at each pause and at the end */
} PetriCensus;

/* census.c */

void petri_census_start (const PetriObserverHost *host);

/* With the world stopped: settles the objects that are left, and counts no more. */
PetriCensus *petri_census_finish (void);

/* survival.c */

typedef struct
{
  const char *name;
  guint first, last;              /* the ages that were observed */
  double shares[PETRI_AGE_STEPS]; /* of the bytes, that outlive each age */
} PetriSurvivalCurve;

/* For all objects, and then for the classes with most bytes. */
GArray *petri_estimate_survival (const PetriCensus *census);

/* tables.c and figures.c: each writes files whose names start with @stem. */

typedef struct
{
  PetriCensus *census; /* with its sites sorted, most bytes first */
  GArray *curves;
  const char *file;
  const char *stem;
} PetriDemographics;

gboolean petri_write_tables (const PetriDemographics *self, GError **error);
gboolean petri_write_figures (const PetriDemographics *self, GError **error);
