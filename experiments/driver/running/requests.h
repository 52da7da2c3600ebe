/* The time line of a service's requests, in runs/ID/requests.csv. */
#pragma once

#include <glib.h>

#define PETRI_REQUESTS_FILE "requests.csv"

/* The slowest of the requests that were due in one short slice of the last iteration. */
typedef struct
{
  double due_ms; /* on the clock of the run's GC log */
  double latency_ms;
} PetriRequest;

/* The PetriRequests in a run's folder, in order of time; none if its workload is no service. */
GArray *petri_requests_read (const char *folder);
