/* The figures, each the shape of a slide. gnuplot draws them. Names reach it only as data. */
#include "census.h"

#include <glib/gstdio.h>
#include <math.h>
#include <petri/output-files.h>

#define SITES_SHOWN 10
#define LONGEST_LABEL 52
#define MOST_INTERVALS 100

#define ADD(...) g_string_append_printf (script, __VA_ARGS__)

static const char preamble[] =
    "set terminal svg size 1120,630 dynamic noenhanced font 'sans-serif,18' background 'white'\n"
    "set encoding utf8; set datafile separator tab; set datafile commentschars ''\n"
    "set border 3; set tics nomirror out; set grid ytics linecolor rgb '#cccccc'\n"
    "set style fill solid 1 noborder; set key top right\n"
    "set for [i=1:6] linetype i linewidth 3 linecolor rgb "
    "word('#2f6db5 #e69f00 #009e73 #d55e00 #cc79a7 #56b4e9', i)\n"
    "bytes(x) = x >= 2**30 ? sprintf('%g GB', x / 2**30) : x >= 2**20 ? sprintf('%g MB', x / 2**20)"
    " : x >= 2**10 ? sprintf('%g KB', x / 2**10) : sprintf('%g B', x)\n";

/* A long name loses its middle. */
static void
add_label (GString *script, const char *name)
{
  glong length = g_utf8_strlen (name, -1);

  for (glong i = 0; i < length; i++, name = g_utf8_next_char (name))
    if (length <= LONGEST_LABEL || i < LONGEST_LABEL / 2 || length - i < LONGEST_LABEL / 2)
      g_string_append_unichar (
          script, g_ascii_iscntrl (*name) || strchr ("\"\\", *name) ? ' ' : g_utf8_get_char (name));
    else if (i == LONGEST_LABEL / 2)
      ADD ("…");
}

/* "java.util.HashMap.put(HashMap.java:7)" becomes "HashMap.put:7". */
static char *
shorten_frame (const char *frame)
{
  g_autoptr (GRegex) pattern =
      g_regex_new ("^(?:.*\\.)?([^.]+\\.[^.(]+)\\(.*?(:\\d+)?\\)$", 0, 0, NULL);

  return g_regex_replace (pattern, frame, -1, 0, "\\1\\2", 0, NULL);
}

static const char *
shorten_class (const char *name)
{
  return strrchr (name, '.') != NULL ? strrchr (name, '.') + 1 : name;
}

static void
plot_sites (const PetriDemographics *self, GString *script)
{
  const GArray *sites = self->census->sites;

  ADD ("$data << END\n");
  for (guint i = 0; i < MIN (sites->len, SITES_SHOWN); i++)
    {
      const PetriSiteTotals *totals = &g_array_index (sites, PetriSiteTotals, i);
      g_autofree char *frame = shorten_frame (totals->site->frame);
      g_autofree char *label =
          g_strdup_printf ("%s in %s", shorten_class (totals->site->class_name), frame);

      ADD ("%lu\t%lu\t", totals->allocated.bytes, totals->survived.bytes);
      add_label (script, label);
      ADD ("\n");
    }
  ADD ("END\nset title 'The sites that allocate most'; set xlabel 'MB'; set xrange [0:*]\n"
       "set yrange [%d.6:-0.6]; set grid noytics xtics; set ytics scale 0 font ',16'\n"
       "set lmargin at screen 0.48; set key bottom right\n"
       "plot $data using (0):0:(0):($1/2**20):($0-0.35):($0+0.35):ytic(3) with boxxyerror "
       "linecolor rgb '#b9d0ec' title 'allocated', "
       "'' using (0):0:(0):($2/2**20):($0-0.35):($0+0.35) with boxxyerror linetype 1 "
       "title 'survived a collection'\n",
       (int) MIN (sites->len, SITES_SHOWN) - 1);
}

static void
plot_sizes (const PetriDemographics *self, GString *script)
{
  const PetriVolume *sizes = self->census->sizes;
  PetriVolume total = { 0 };
  guint last = 0;

  for (guint step = 0; step < PETRI_SIZE_STEPS; step++)
    {
      total = (PetriVolume){ total.objects + sizes[step].objects, total.bytes + sizes[step].bytes };
      last = sizes[step].objects > 0 ? step : last;
    }
  ADD ("$data << END\n");
  for (guint step = 3; step <= last; step++)
    ADD ("%u\t%lu\t%lu\n", step, sizes[step].objects, sizes[step].bytes);
  ADD ("END\nset title 'The sizes of objects'; set xlabel 'size, up to'; set ylabel '%%'\n"
       "set boxwidth 0.4; set yrange [0:*]; set xrange [2.4:%u.6]; set xtics rotate by 45 right\n"
       "plot $data using ($1-0.2):(100*$2/%lu.0) with boxes title 'of objects', "
       "'' using ($1+0.2):(100*$3/%lu.0) with boxes title 'of bytes', "
       "'' using 1:(NaN):xtic(bytes(2.0**$1)) notitle\n",
       last, total.objects, total.bytes);
}

static void
plot_survival (const PetriDemographics *self, GString *script)
{
  ADD ("$data << END\n");
  for (guint i = 0; i < self->curves->len; i++)
    {
      const PetriSurvivalCurve *curve = &g_array_index (self->curves, PetriSurvivalCurve, i);

      ADD ("age\t");
      add_label (script, i > 0 ? shorten_class (curve->name) : "all objects");
      ADD ("\n");
      for (guint step = curve->first; step <= curve->last; step++)
        ADD ("%u\t%ld\n", step, lround (10000 * curve->shares[step]));
      ADD ("\n\n");
    }
  ADD ("END\nset title 'How long objects live'; set xlabel 'age: bytes allocated since birth'\n"
       "set ylabel '%% of bytes still alive'; set yrange [0:*]; set autoscale xfix\n"
       "set xtics (); set for [i=0:%d:2] xtics add (bytes(%d * 2.0**i) i)\n"
       "set key outside right top reverse Left; set linetype 7 linecolor 'black' linewidth 6\n"
       "plot for [i=0:%u] $data index i using 1:($2/100) with lines linetype (i == 0 ? 7 : i) "
       "title columnheader(2)\n",
       PETRI_AGE_STEPS - 1, PETRI_AGE_UNIT, self->curves->len - 1);
}

static void
plot_stores (const PetriDemographics *self, GString *script)
{
  const GArray *activity = self->census->activity;
  guint64 total = g_array_index (activity, PetriActivityTotals, activity->len - 1).allocated_bytes;
  PetriActivityTotals from = { 0 };

  ADD ("$data << END\n");
  for (guint i = 0; i < activity->len; i++)
    {
      PetriActivityTotals to = g_array_index (activity, PetriActivityTotals, i);
      guint64 bytes = to.allocated_bytes - from.allocated_bytes;

      if (bytes <= total / MOST_INTERVALS)
        continue;
      for (guint end = 0; end < 2; end++)
        ADD ("%lu\t%lu\t%lu\t%lu\t%lu\n", from.allocated_bytes + end * bytes, bytes,
             to.stores - from.stores, to.null_stores - from.null_stores,
             to.old_to_young_stores - from.old_to_young_stores);
      from = to;
    }
  ADD (
      "END\nset title 'Stores of references'; set xlabel 'MB allocated'; set xrange [0:*]\n"
      "set ylabel 'stores for each KB allocated'; set yrange [0:*]; set autoscale xfixmax\n"
      "set key top left reverse Left; set offsets 0, 0, graph 0.25, 0\n"
      "array titles[3] = ['all', 'of null', 'of a young object into an old one']\n"
      "plot for [i=1:3] $data using ($1/2**20):(1024*column(i+2)/$2) with lines title titles[i]\n");
}

static gboolean
draw (const char *script, const char *path, GError **error)
{
  g_autofree char *script_path = NULL, *figure = NULL, *complaint = NULL;
  int descriptor = g_file_open_tmp ("petri-XXXXXX.gp", &script_path, error);
  int status = 0;

  if (descriptor < 0)
    return FALSE;
  g_close (descriptor, NULL);

  char *command[] = { "gnuplot", "--default-settings", script_path, NULL };
  gboolean has_run = petri_write_text (script_path, script, error)
                     && g_spawn_sync (NULL, command, NULL, G_SPAWN_SEARCH_PATH, NULL, NULL, &figure,
                                      &complaint, &status, error);
  g_unlink (script_path);
  if (has_run && status == 0)
    return petri_write_text (path, figure, error);
  if (has_run)
    g_set_error (error, G_SPAWN_ERROR, G_SPAWN_ERROR_FAILED, "gnuplot failed: %s",
                 g_strstrip (complaint));
  g_prefix_error (error, "cannot draw %s: ", path);
  return FALSE;
}

gboolean
petri_write_figures (const PetriDemographics *self, GError **error)
{
  static const struct
  {
    const char *ending;
    void (*plot) (const PetriDemographics *self, GString *script);
  } figures[] = { { "-sites.svg", plot_sites },
                  { "-sizes.svg", plot_sizes },
                  { "-survival.svg", plot_survival },
                  { "-stores.svg", plot_stores } };

  for (gsize i = 0; i < G_N_ELEMENTS (figures); i++)
    {
      g_autoptr (GString) script = g_string_new (preamble);
      g_autofree char *path = g_strconcat (self->stem, figures[i].ending, NULL);

      if (figures[i].plot == plot_survival && self->curves->len == 0)
        continue;
      figures[i].plot (self, script);
      if (!draw (script->str, path, error))
        return FALSE;
    }
  return TRUE;
}
