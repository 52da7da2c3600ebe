/* Values, config files and their precedence. */
#include "suite.h"

#include <glib/gstdio.h>
#include <petri/config.h>
#include <unistd.h>

static const PetriSetting declarations[] = {
  { "test.flag", PETRI_SETTING_BOOLEAN, "false", "" },
  { "test.count", PETRI_SETTING_INTEGER, "7", "", 1, 100 },
  { "test.size", PETRI_SETTING_SIZE, NULL, "" },
  { "test.time", PETRI_SETTING_DURATION, NULL, "" },
  { "test.text", PETRI_SETTING_TEXT, NULL, "" },
  { "test.colour", PETRI_SETTING_CHOICE, "red", "", .choices = "red green" },
  { "test.colours", PETRI_SETTING_CHOICE_LIST, NULL, "", .choices = "red green" },
  { "test.paths", PETRI_SETTING_PATH_LIST, NULL, "" },
  { "test.words", PETRI_SETTING_WORDS, NULL, "" },
  { NULL },
};

/* Reads @file_text as /tmp/NAME.ini, and returns the value of @name, or else the message without
 * the file's name. */
static char *
read_setting (const char *file_text, const char *name)
{
  g_autoptr (PetriConfig) config = petri_config_new ();
  g_autoptr (GError) error = NULL;
  char path[] = "/tmp/petri-XXXXXX.ini";

  close (g_mkstemp (path));
  g_file_set_contents_full (path, file_text, -1, G_FILE_SET_CONTENTS_NONE, 0600, NULL);
  petri_settings_declare (declarations, NULL);
  gboolean is_valid =
      petri_config_read_file (config, path, &error) && petri_config_check (config, &error);
  g_unlink (path);
  if (is_valid)
    return g_strdup (petri_config_get (config, name)->text);
  return g_strdup (error->message + (g_str_has_prefix (error->message, path) ? strlen (path) : 0));
}

static void
expect (const char *file_text, const char *name, const char *pattern)
{
  g_autofree char *found = read_setting (file_text, name);
  if (found == NULL || !g_pattern_match_simple (pattern, found))
    g_printerr ("%.200s\n  gives %.200s, not %s\n", file_text, found, pattern);
  CU_ASSERT (found != NULL && g_pattern_match_simple (pattern, found));
}

static void
expect_value (const char *key, const char *text, const char *pattern)
{
  g_autofree char *file_text = g_strdup_printf ("[test]\n%s = %s\n", key, text);
  g_autofree char *name = g_strconcat ("test.", key, NULL);
  expect (file_text, name, pattern);
}

static void
test_spellings_of_values (void)
{
  static const char *const cases[][3] = {
    { "size", "64m", "64m" },
    { "size", "64 MB", "64m" },
    { "size", "64MiB", "64m" },
    { "size", "67108864", "64m" },
    { "size", "1.5G", "1536m" },
    { "size", "\"64m\" ; quoted", "64m" },
    { "size", "0", "0" },
    { "time", "300s", "5min" },
    { "time", "0.5 ms", "500us" },
    { "count", "70%", "70" },
    { "count", "", "7" },
    { "flag", "Yes", "true" },
    { "flag", "OFF # why", "false" },
    { "colour", "GREEN", "green" },
    { "colours", "Green , red", "green,red" },
    { "text", "it's fine ; don't worry", "it's fine" },
    { "text", "José's ; don't worry", "José's" },
    { "text", "fine\xC2\xA0; don't worry", "fine" },
    { "text", "\xC2\xA0'a\xC2\xA0z'", "a\xC2\xA0z" },
    { "paths", "José's/a:José's/b", "/tmp/José's/a:/tmp/José's/b" },
    { "text", "'a ; b'", "a ; b" },
    { "text", "a;b#c", "a;b#c" },
    { "text", "^\\d+", "^\\d+" },
    { "paths", "a.jar : \"b c/é.jar\"::/d", "/tmp/a.jar:/tmp/b c/é.jar:/d" },
    { "words", "one  \"two ; three\"", "one 'two ; three'" },
  };
  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    expect_value (cases[i][0], cases[i][1], cases[i][2]);
}

static void
test_bad_values_name_their_line (void)
{
  static const char *const cases[][3] = {
    { "size", "1,024m", ":2: *write a size*" },
    { "size", "1.024", ":2: *write a size*" },
    { "size", "9999999999t", ":2: *write a size*" },
    { "size", "-1m", ":2: *least allowed is 0" },
    { "time", "300", ":2: *write a time*" },
    { "count", "101", ":2: *most allowed is 100" },
    { "size.", "1k", ":2: *cannot end with a dot" },
    { "flag", "maybe", ":2: *true or false" },
    { "colour", "gren", ":2: *did you mean green?*" },
    { "words", "it's", ":2: *quote is not closed*" },
  };
  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    expect_value (cases[i][0], cases[i][1], cases[i][2]);
}

static void
test_files_as_people_save_them (void)
{
  static const char *const files[] = {
    "\xEF\xBB\xBF[test]\r\nsize = 1k\r\n",
    "[test]\rsize = 1k\r",
    "  [ TEST ]  ; note\n\n\tSize:1K",
    "test.size=1k\n",
    "[test]\nsize =\u00A01k",
    "; caf\xE9\n[test]\nsize=2k\nsize=1k\n",
  };
  for (gsize i = 0; i < G_N_ELEMENTS (files); i++)
    expect (files[i], "test.size", "1k");
}

static void
test_bad_files_name_their_line (void)
{
  expect ("[heap]\n\ncolector = serial\n", "",
          ":3: unknown setting heap.colector; did you mean heap.collector?");
  expect ("[vm]\ncollector = serial\n", "", ":2: *did you mean heap.collector?");
  expect ("[heap]\ncollector = cereal\n", "",
          ":2: there is no collector named cereal; did you mean serial?*");
  expect ("[heap]\ncollector = tlab\n", "", ":2: there is no collector named tlab*");
  expect ("[heap]\ncollector = ../plugins/serial\n", "", ":2: there is no collector*");
  expect ("[loader web]\nparrent = app\n", "", ":2: *did you mean loader.web.parent?");
  expect ("[test\n", "", ":1: *must end with ]");
  expect ("[test]\nsize\n", "", ":2: expected*");
  expect ("[test]\n= 1k\nsize = 1k\n", "", ":2: expected*");
  expect ("[test]\ntext = caf\xE9\n", "", ":2: *UTF-8*");
  expect ("[test]\ninclude = other.ini\n", "", ":2: include belongs at the top*");
  expect ("include = absent.ini\n", "", ":1: cannot read the config /tmp/absent.ini*");
  expect ("include = /dev/zero\n", "", "/dev/zero: *at most 4 MB");
}

static void
test_later_spelling_wins (void)
{
  expect ("[heap]\nsize = 64m\nmax-size = 1g\n", "heap.max-size", "1g");
  expect ("[heap]\nsize = 64m\nmax-size = 1g\n", "heap.initial-size", "64m");
  expect ("[heap]\nmax-size = 1g\nsize = 64m\n", "heap.max-size", "64m");
}

static void
test_long_lines_and_headings (void)
{
  g_autofree char *long_name = g_strnfill (200, 'n');
  g_autofree char *long_text = g_strnfill (1000000, 't');
  g_autofree char *file = g_strdup_printf ("[loader %s]\nparent = %s!\n", long_name, long_text);
  g_autofree char *name = g_strdup_printf ("loader.%s.parent", long_name);
  g_autofree char *found = read_setting (file, name);

  CU_ASSERT_EQUAL (strlen (found), 1000001);
}

static void
test_quoted_text_survives_a_file (void)
{
  g_autoptr (GRand) random = g_rand_new_with_seed (1);

  for (guint round = 0; round < petri_test_count_cases (500); round++)
    {
      static const char alphabet[] = "ab '\"\\;#,=$[]:\t";
      char text[12] = { 0 };
      for (int i = g_rand_int_range (random, 1, sizeof text); i-- > 0;)
        text[i] = alphabet[g_rand_int_range (random, 0, sizeof alphabet - 1)];
      g_autofree char *quoted = petri_text_quote (text);
      g_autofree char *commented = g_strconcat (quoted, " ; it's a comment", NULL);
      expect_value ("text", commented, text);
    }
}

const PetriTest petri_tests[] = {
  PETRI_TEST (test_spellings_of_values),         PETRI_TEST (test_bad_values_name_their_line),
  PETRI_TEST (test_files_as_people_save_them),   PETRI_TEST (test_bad_files_name_their_line),
  PETRI_TEST (test_later_spelling_wins),         PETRI_TEST (test_long_lines_and_headings),
  PETRI_TEST (test_quoted_text_survives_a_file), { NULL },
};
