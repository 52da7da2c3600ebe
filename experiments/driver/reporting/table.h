/* A table of text, for a terminal, a script, a web page, a paper or the manual. */
#pragma once

#include <json-glib/json-glib.h>

typedef struct PetriTable PetriTable;

PetriTable *petri_table_new (void);
void petri_table_free (PetriTable *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (PetriTable, petri_table_free)

/* All columns come first; then the cells, row by row. */
void petri_table_add_column (PetriTable *self, const char *title, gboolean is_numeric);
void petri_table_add (PetriTable *self, const char *format, ...) G_GNUC_PRINTF (2, 3);

/* To standard output. JSON is an array with an object for each row. */
void petri_table_print (const PetriTable *self, gboolean as_json);
void petri_table_print_markdown (const PetriTable *self);
void petri_table_append_html (const PetriTable *self, GString *html);

/* A tabular environment, for a document that uses the booktabs package. */
char *petri_table_format_latex (const PetriTable *self);

gboolean petri_table_is_empty (const PetriTable *self);

void petri_json_print (JsonBuilder *builder);

/* @text with its control characters, which a terminal or gnuplot would obey, made spaces. */
char *petri_text_make_printable (const char *text);

/* Appends @format with each %s escaped for HTML. */
void petri_html_append (GString *html, const char *format, ...) G_GNUC_PRINTF (2, 3);
