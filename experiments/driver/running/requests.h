/* The time line of a service's requests, in runs/ID/requests.csv. */
#pragma once

#include <glib.h>

#define PETRI_REQUESTS_FILE "requests.csv"

/* The slowest of the requests that were due in one short slice of time. A bundled service takes
 * them in a pass of its own after the measured window, so set them against all the log's pauses. */
typedef struct
{
  double due_ms; /* on the clock of the run's GC log */
  double latency_ms;
} PetriRequest;

/* The PetriRequests in a run's folder, in order of time; none if its workload is no service. */
GArray *petri_requests_read (const char *folder);

/* Writes the file, if the run's standard error has lines about requests. @origin_ms is what
 * System.nanoTime () read when the log's clock read 0. */
gboolean petri_requests_write (const char *folder, GBytes *printed, double origin_ms,
                               GError **error);
