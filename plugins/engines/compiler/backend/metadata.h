/* What the runtime will need to know about a method's frames, gathered while its code is written.
 */
#pragma once

#include "backend/lir.h"
#include "runtime/code.h"

PetriMetadata *petri_metadata_new (PetriLir *lir);

/* Describes the frame of @instruction at @label. Until the next call, the caller may fill in more
 * of the site; .handler takes a label. */
PetriSite *petri_metadata_add_site (PetriMetadata *self, const PetriLirInstruction *instruction,
                                    PetriSiteKind kind, PetriLabel label);

/* Once the assembler has finished. */
void petri_metadata_finish (PetriMetadata *self, const PetriAssembler *assembler,
                            PetriCompiledCode *code);
