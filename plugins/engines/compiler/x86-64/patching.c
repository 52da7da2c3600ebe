/* Changing a direct call, whose last four bytes are its displacement. */
#include "target/target.h"

typedef gint32 __attribute__ ((aligned (1))) Displacement;

static volatile Displacement *
get_displacement (const guint8 *return_address)
{
  return (volatile Displacement *) (return_address - sizeof (Displacement));
}

const guint8 *
petri_target_get_callee (const guint8 *return_address)
{
  return return_address + *get_displacement (return_address);
}

void
petri_target_set_callee (guint8 *return_address, const guint8 *callee)
{
  *get_displacement (return_address) = (gint32) (callee - return_address);
}
