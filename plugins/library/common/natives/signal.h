/* Signals that reach Java handlers. */
#pragma once

/* Sets up the signals that the VM deals with itself. */
void petri_signal_prepare (void);

/* Once threads can attach: starts delivering signals, with any that have come meanwhile. */
void petri_signal_start (void);
