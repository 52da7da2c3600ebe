/* -ea and its kin. */
#pragma once

#include <glib.h>

/* Returns FALSE if @option is none of them. */
gboolean petri_assertions_parse_option (const char *option);
