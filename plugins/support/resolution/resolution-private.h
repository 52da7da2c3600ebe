/* What the files of this folder share. */
#pragma once

#include <petri/exceptions.h>
#include <petri/linking.h>

gboolean petri_check_field_access (PetriThread *thread, PetriClass *user, PetriClass *named_class,
                                   PetriField *field);
gboolean petri_check_method_access (PetriThread *thread, PetriClass *user, PetriClass *named_class,
                                    PetriMethod *method);

/* Whether @opcode, in @user or in unknown code for NULL, may be applied to @field. It throws unless
 * @thread is NULL. */
gboolean petri_check_field_use (PetriThread *thread, PetriMethod *user, PetriField *field,
                                guint8 opcode);
