/* The door by which every plugin, bundled or not, enters the VM. */
#pragma once

#include <petri/settings.h>

/* Rises when a table promised to outside plugins changes in a way that breaks them. */
#define PETRI_INTERFACE_VERSION 1

typedef enum
{
  PETRI_PLUGIN_COLLECTOR, /* PetriCollectorInterface */
  PETRI_PLUGIN_ALLOCATOR, /* PetriAllocatorInterface */
  PETRI_PLUGIN_LOADER,    /* PetriLoaderPolicy */
  PETRI_PLUGIN_OBSERVER,  /* PetriObserverInterface */
  PETRI_PLUGIN_ENGINE,    /* PetriEngine */
  PETRI_PLUGIN_LIBRARY,   /* PetriLibrary */
  PETRI_PLUGIN_VERIFIER,  /* PetriVerifier */
  PETRI_PLUGIN_SERVICE,   /* a table for other plugins, declared in plugins/include/ */
  PETRI_PLUGIN_SCHEDULER, /* PetriScheduler */
} PetriPluginKind;

typedef struct
{
  guint32 interface_version; /* PETRI_INTERFACE_VERSION */
  PetriPluginKind kind;
  const char *name;             /* as in NAME.so, and the section of its settings */
  const char *summary;          /* one line, for `petri plugins` */
  const PetriSetting *settings; /* NULL when it has none */
  gconstpointer interface;      /* the table that its kind calls for */
} PetriPlugin;

#define PETRI_EXPORT __attribute__ ((visibility ("default")))

/* The one function that a plugin exports. It only describes the plugin: it is also called to list
 * plugins and to check configs, when no VM runs. */
PETRI_EXPORT const PetriPlugin *petri_plugin_describe (void);
