/* The placeholders in the names of the files that observers write. */
#pragma once

#include <petri/scheduler.h>
#include <string.h>
#include <unistd.h>

/* Replaces %p with the process's id, %t with the time at which the VM started, %% with %, and
 * %n with @number unless that is 0. The folders keep their names, whatever is in them. */
static inline char *
petri_file_name_expand (const char *pattern, guint number)
{
  const char *file = strrchr (pattern, '/') ?: pattern;
  GString *name = g_string_new_len (pattern, file - pattern);

  for (const char *at = file; *at != '\0'; at++)
    {
      int placeholder = at[0] == '%' ? at[1] : 0;

      if (placeholder == 'p' || (placeholder == 'n' && number != 0))
        g_string_append_printf (name, "%u", placeholder == 'p' ? (guint) getpid () : number);
      else if (placeholder == 't')
        {
          g_autoptr (GDateTime) start =
              g_date_time_new_from_unix_local (petri_clock_get_epoch () / 1000000000);
          g_autofree char *text = g_date_time_format (start, "%F_%H-%M-%S");

          g_string_append (name, text);
        }
      else
        {
          g_string_append_c (name, *at);
          if (placeholder != '%')
            continue;
        }
      at++;
    }
  return g_string_free (name, FALSE);
}
