/* Delegation happens in Java, out of core's sight. This watches the methods that carry it out, in
 * the JDK's loaders and the program's, and publishes their calls as delegation events. */
#pragma once

/* Does nothing unless an observer wants those events. */
void petri_watching_start (void);
