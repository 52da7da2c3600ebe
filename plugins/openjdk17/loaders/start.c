/* Starts the parts of this folder. */
#include "loaders.h"

gboolean
petri_loader_support_start (GError **error)
{
  return TRUE;
}
