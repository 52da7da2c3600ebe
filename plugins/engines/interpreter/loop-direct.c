/* The loop for most collectors: a reference is a scaled address, and loads need no barrier. */
#define LOOP_NAME petri_loop_direct
#define IS_DIRECT TRUE
#include "loop.inc"
