/* The settings that say what to run, and through which loaders. */
#include "private.h"

const PetriSetting petri_program_settings[] = {
  { "program.class-path", PETRI_SETTING_PATH_LIST, NULL, "The program's jars and folders" },
  { "program.main", PETRI_SETTING_TEXT, NULL, "The main class" },
  { "program.jar", PETRI_SETTING_PATH, NULL, "A jar that names its main class" },
  { "program.arguments", PETRI_SETTING_WORDS, NULL, "The program's arguments" },
  { "program.options", PETRI_SETTING_WORDS, NULL, "Anything else that java takes" },
  { "program.loader", PETRI_SETTING_TEXT, "app", "The loader of the main class" },
  { "program.context-loader", PETRI_SETTING_TEXT, NULL,
    "The main thread's context loader; by default, program.loader" },
  { "program.max-direct-memory", PETRI_SETTING_SIZE, NULL,
    "The most that direct buffers may hold; by default, the heap's maximum" },
  { "loader.*.policy", PETRI_SETTING_PLUGIN, NULL, "Whom the loader asks, and in what order",
    .choices = "loader" },
  { "loader.*.parent", PETRI_SETTING_TEXT, "app", "app, platform, boot or another loader's name" },
  { "loader.*.path", PETRI_SETTING_PATH_LIST, NULL, "The loader's own jars and folders" },
  { NULL },
};
