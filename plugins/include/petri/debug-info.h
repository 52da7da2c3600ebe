/* What a class file tells debuggers, for the plugins that describe frames to people. */
#pragma once

#include <petri/bytecode.h>
#include <petri/constant-pool.h>

/* NULL when the class file does not say. */
static inline const char *
petri_class_get_source_file (PetriClass *klass)
{
  PetriBytes attribute = petri_class_get_attribute (klass, "SourceFile");

  return attribute.length == 2 ? petri_pool_get_text (klass, petri_read_u16 (attribute.data))
                               : NULL;
}

static inline const char *
petri_method_get_source_file (const PetriMethod *self)
{
  return petri_class_get_source_file (petri_method_get_version (self));
}

/* -1 when unknown. A method may have several tables of lines, each in any order. */
static inline gint
petri_method_get_line (PetriMethod *self, guint bci)
{
  PetriReader reader = petri_method_open_code_attributes (self);
  gint best_line = -1;
  guint best_start = 0;

  for (guint count = petri_reader_u16 (&reader); count > 0 && !reader.failed; count--)
    {
      PetriBytes name =
          petri_pool_get_utf8 (petri_method_get_version (self), petri_reader_u16 (&reader));
      PetriBytes table = petri_reader_take (&reader, petri_reader_u32 (&reader));
      if (!petri_bytes_equal_text (name, "LineNumberTable"))
        continue;
      for (guint32 at = 2; at + 4 <= table.length; at += 4)
        {
          guint start = petri_read_u16 (table.data + at);
          if (start > bci || start < best_start)
            continue;
          best_start = start;
          best_line = petri_read_u16 (table.data + at + 2);
          if (start == bci)
            return best_line;
        }
    }
  return best_line;
}

typedef struct
{
  const char *name;
  PetriType type;
  const char *descriptor;
} PetriLocal;

/* All zero unless the class was compiled with -g, and the variable is in scope at @bci. */
static inline PetriLocal
petri_method_find_local (PetriMethod *method, guint bci, guint local)
{
  PetriBytes table = petri_method_get_code_attribute (method, "LocalVariableTable");
  PetriClass *version = petri_method_get_version (method);
  const guint entry_size = 10;

  for (guint at = 2; at + entry_size <= table.length; at += entry_size)
    {
      const guint8 *entry = table.data + at;
      guint start = petri_read_u16 (entry), name = petri_read_u16 (entry + 4);
      guint type = petri_read_u16 (entry + 6);

      if (petri_read_u16 (entry + 8) == local && bci >= start
          && bci < start + petri_read_u16 (entry + 2)
          && petri_pool_get_tag (version, name) == PETRI_CONSTANT_UTF8
          && petri_pool_get_tag (version, type) == PETRI_CONSTANT_UTF8)
        {
          const char *descriptor = petri_pool_get_text (version, type);

          return (PetriLocal){ petri_pool_get_text (version, name),
                               petri_descriptor_get_type (descriptor), descriptor };
        }
    }
  return (PetriLocal){ 0 };
}
