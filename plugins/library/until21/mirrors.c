/* A Class asks the VM what kind of class it is, so a mirror needs nothing more. */
#include "common.h"

void
petri_jdk_complete_mirror (PetriClass *klass)
{
}
