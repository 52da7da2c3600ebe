/* Where the JDK really is, whatever a program is told. */
#pragma once

/* The installation's folder for this JDK, to be freed. */
char *petri_jdk_folder_dup (void);
