/* The state of a format check. The first fault is kept; checks after it are harmless. */
#pragma once

#include "../versions.h"

#include <petri/constant-pool.h>
#include <petri/reader.h>

typedef struct
{
  PetriBytes file;
  const char *name;
  guint version;
  guint16 access;
  char *fault;
  gboolean is_module;

  guint pool_count;
  guint32 *offsets;
  guint8 *proven_forms;    /* by Utf8 entry, a bit for each PetriTextForm that it has */
  guint8 *argument_slots;  /* by Utf8 entry, once proven a method descriptor */
  guint bootstraps_needed; /* one more than the highest number that the pool uses */
  guint bootstrap_count;

  /* Of the member whose attributes are being checked. */
  guint16 member_access;
  guint descriptor_index;
  guint code_length;
  guint max_locals;
} PetriFormat;

/* Returns FALSE. */
gboolean petri_format_fail (PetriFormat *self, const char *format, ...) G_GNUC_PRINTF (2, 3);

/* Fails if @reader ran out. */
gboolean petri_format_is_sound (PetriFormat *self, const PetriReader *reader);

gboolean petri_format_check_class_flags (PetriFormat *self, guint access);

/* texts.c */

typedef enum
{
  PETRI_FORM_CLASS_NAME, /* or an array's descriptor */
  PETRI_FORM_FIELD_NAME,
  PETRI_FORM_METHOD_NAME,
  PETRI_FORM_FIELD_DESCRIPTOR,
  PETRI_FORM_METHOD_DESCRIPTOR,
} PetriTextForm;

gboolean petri_format_is_utf8 (const PetriFormat *self, PetriBytes text);

/* That the entry at @index is a Utf8 of this form. */
gboolean petri_format_check_text (PetriFormat *self, guint index, PetriTextForm form);

/* That the two entries could name a method. */
gboolean petri_format_check_method_texts (PetriFormat *self, guint name, guint descriptor);

/* pool.c */

gboolean petri_format_check_pool (PetriFormat *self, PetriReader *reader);
PetriConstantTag petri_format_get_tag (const PetriFormat *self, guint index);
gboolean petri_format_expect_tag (PetriFormat *self, guint index, PetriConstantTag tag);

/* Of a Utf8 or Class entry. */
PetriBytes petri_format_get_text (const PetriFormat *self, guint index);

/* attributes.c */

typedef enum
{
  PETRI_IN_CLASS = 1 << 0,
  PETRI_IN_FIELD = 1 << 1,
  PETRI_IN_METHOD = 1 << 2,
  PETRI_IN_CODE = 1 << 3,
  PETRI_IN_COMPONENT = 1 << 4,
} PetriPlace;

gboolean petri_format_check_attributes (PetriFormat *self, PetriReader *reader, PetriPlace place);
