/* Which JDK has loaded the VM. Its launcher works only with its own class library. */
#pragma once

#include <petri/config.h>

/* 17, 21 or any other; 0 if that cannot be told. */
guint petri_host_jdk_get_version (void);

/* Gives vm.library that JDK's plugin, unless it has a value. */
void petri_host_jdk_choose_library (PetriConfig *config);

/* Checks that Petri runs on that JDK; and that a checked config asks for no other. */
gboolean petri_host_jdk_check_version (GError **error);
gboolean petri_host_jdk_check_config (PetriConfig *config, GError **error);
