/* What an engine that compiles publishes for the management beans, once it has started to. */
#pragma once

/* A guint64: the nanoseconds spent compiling so far. */
#define PETRI_COMPILE_TIME "compile-time"
#define PETRI_COMPILE_TIME_VERSION 1
