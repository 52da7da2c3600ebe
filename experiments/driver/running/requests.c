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

gboolean
petri_requests_write (const char *folder, GBytes *printed, double origin_ms, GError **error)
{
  g_autoptr (GRegex) regex = g_regex_new ("^request due at (-?[0-9]+) ns took ([0-9]+) ns$",
                                          G_REGEX_RAW | G_REGEX_MULTILINE, 0, NULL);
  g_autoptr (GString) text = g_string_new ("due_ms,latency_ms\n");
  g_autoptr (GMatchInfo) found = NULL;

  if (printed == NULL || !isfinite (origin_ms)
      || !g_regex_match_full (regex, g_bytes_get_data (printed, NULL),
                              (gssize) g_bytes_get_size (printed), 0, 0, &found, NULL))
    return TRUE;
  for (; g_match_info_matches (found); g_match_info_next (found, NULL))
    {
      g_autofree char *due = g_match_info_fetch (found, 1);
      g_autofree char *latency = g_match_info_fetch (found, 2);
      g_string_append_printf (text, "%.3f,%.4f\n", g_ascii_strtod (due, NULL) / 1e6 - origin_ms,
                              g_ascii_strtod (latency, NULL) / 1e6);
    }
  return petri_file_write (folder, PETRI_REQUESTS_FILE, text->str, error);
}
