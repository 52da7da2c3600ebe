/* The loop for collectors with a handle table or a load barrier. */
#define LOOP_NAME petri_loop_general
#define IS_DIRECT FALSE
#include "loop.inc"
