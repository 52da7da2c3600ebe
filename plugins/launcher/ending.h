/* The ways in which the process ends, and what its operator or its host wants done first. */
#pragma once

/* Gives petri_launcher those ways. The hooks are JNI's, and each may be NULL. */
void petri_ending_start (void (*exit_hook) (int status), void (*abort_hook) (void));

/* In the signal handler of a crash, which @report describes to a file descriptor. */
void petri_ending_report_crash (void (*report) (int descriptor));
