/* Which methods have leaf functions. */
#include <engine/leaves.h>

PetriLeaf
petri_leaf_find (const PetriMethod *method)
{
  return NULL;
}
