/* Native code by function, file and line. Link with the helper "native-stack", and with GCC's
 * library "backtrace". The first call reads the debugging information of all that is loaded. */
#pragma once

#include <glib.h>

/* For the handler of @signal: prints a line for each frame that it interrupted, inlined ones too.
 */
void petri_native_stack_print (int descriptor, int signal);

/* Prints the lines for one instruction: its function, and those that it was inlined into. */
void petri_native_code_print (int descriptor, gconstpointer instruction);
