/* The faults that compiled code is allowed to cause. */
#pragma once

void petri_faults_start (void);
