/* The time line of a service's requests. */
#include "requests.h"

#include "files.h"

#include <math.h>

GArray *
petri_requests_read (const char *folder)
{
  GArray *requests = g_array_new (FALSE, FALSE, sizeof (PetriRequest));
  g_autoptr (GBytes) file = petri_file_map (folder, PETRI_REQUESTS_FILE);
  gsize length = 0;
  const char *rest = file != NULL ? g_bytes_get_data (file, &length) : "";
  const char *end = rest + length;

  for (char *line; (line = petri_text_next_line (&rest, end)) != NULL; g_free (line))
    {
      char *comma;
      PetriRequest request = { g_ascii_strtod (line, &comma), NAN };
      if (*comma == ',')
        request.latency_ms = g_ascii_strtod (comma + 1, NULL);
      if (isfinite (request.due_ms) && isfinite (request.latency_ms))
        g_array_append_val (requests, request);
    }
  return requests;
}
