/* Symbols: names in modified UTF-8, stored once, so that equal ones have equal addresses. */
#pragma once

#include <glib.h>

/* Returns the symbol for @text, which from now on is never freed. */
const char *petri_symbol_intern (const char *text);
