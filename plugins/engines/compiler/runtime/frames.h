/* Compiled frames: entering them, finding them, and reading their values. */
#pragma once

#include "runtime/code.h"
#include "runtime/stubs.h"

typedef struct
{
  PetriReturnSlot slot; /* holds the address at which it goes on */
  PetriCompiledCode *code;
  const PetriSite *site;
} PetriCompiledFrame;

/* As it was before any patch. */
static inline const guint8 *
petri_return_slot_get_address (PetriReturnSlot slot)
{
  return *slot == petri_stubs.invalid_return ? slot[1 + PETRI_SAVED_ADDRESS_SLOT] : *slot;
}

/* Finds the frame that @slot returns into. Returns FALSE if it leaves the activation. */
static inline gboolean
petri_compiled_frame_find (PetriCompiledFrame *self, PetriReturnSlot slot)
{
  const guint8 *address = petri_return_slot_get_address (slot);

  PetriCompiledCode *code = petri_code_cache_find (address - 1);

  *self = (PetriCompiledFrame){ slot, code,
                                code != NULL ? petri_code_find_site (code, address) : NULL };
  g_assert (code == NULL || self->site != NULL);
  return code != NULL;
}

static inline PetriValue *
petri_compiled_frame_get_slots (const PetriCompiledFrame *self)
{
  return (PetriValue *) (self->slot + 1);
}

/* Only a frame whose site says so has any. */
static inline PetriValue *
petri_compiled_frame_get_registers (const PetriCompiledFrame *self)
{
  return ((PetriCallout *) ((char *) self->slot - offsetof (PetriCallout, return_address)))
      ->registers;
}

/* The slots and registers of its stack map. */
static inline __attribute__ ((always_inline)) void
petri_compiled_frame_foreach_reference (const PetriCompiledFrame *self,
                                        void (*func) (PetriValue *value, gpointer data),
                                        gpointer data)
{
  const guint16 *slots = &self->code->words[self->site->words];

  for (guint i = 1; i <= slots[0]; i++)
    func (&petri_compiled_frame_get_slots (self)[slots[i]], data);
  for (PetriRegisterSet rest = self->site->reference_registers; rest != 0;)
    func (&petri_compiled_frame_get_registers (self)[petri_registers_take (&rest)], data);
}

/* The slot that the frame itself returns through. */
static inline PetriReturnSlot
petri_compiled_frame_get_exit (const PetriCompiledFrame *self)
{
  return self->slot + 1 + self->code->frame_size / PETRI_SLOT_SIZE;
}

/* Under compiler.frame-pointers: the frame pointer of what @slot, in @activation, returns into. */
gconstpointer petri_compiled_find_frame_pointer (const PetriCompiledActivation *activation,
                                                 PetriReturnSlot slot);

static inline gboolean
petri_compiled_frame_is_patched (const PetriCompiledFrame *self)
{
  return *self->slot == petri_stubs.invalid_return;
}

/* Makes the frame deoptimise when it is returned to. */
void petri_compiled_frame_patch (const PetriCompiledFrame *self);

/* Value @number of its code, which is not virtual. */
PetriValue petri_compiled_frame_read (const PetriCompiledFrame *self, guint number);

const PetriVirtualRecord *petri_compiled_frame_get_objects (const PetriCompiledFrame *self,
                                                            guint *count);

static inline const PetriVirtualRecord *
petri_virtual_record_get_next (const PetriVirtualRecord *self)
{
  return (const PetriVirtualRecord *) &self->fields[self->field_count];
}

/* As PetriActivationKind.walk (). */
gboolean petri_compiled_walk (PetriActivation *activation, PetriFrameFunc func,
                              PetriFrameRefFunc ref_func, gpointer data);

/* With the world stopped. */
void petri_compiled_frames_foreach (void (*func) (const PetriCompiledFrame *frame));

/* As in PetriEngine. */
void petri_compiled_frames_forget_loads (PetriThread *thread);

/* As PetriTier.deoptimise_thread (). */
void petri_compiled_frames_deoptimise (PetriThread *thread);

/* Frees what visiting the roots needed until the end of the pause. */
void petri_compiled_frames_end_pause (void);

/* Runs @code, which takes no arguments on the stack, in an activation of its own. */
PetriValue petri_compiled_enter (PetriThread *thread, PetriType return_type, gconstpointer code,
                                 const PetriValue *registers);

/* As in PetriTier. */
PetriValue petri_compiled_call (PetriThread *thread, PetriMethod *method,
                                const PetriValue *arguments);
PetriValue petri_compiled_enter_loop (PetriThread *thread, gconstpointer code,
                                      const PetriValue *locals);

/* Leaves @value where compiled code expects a result of @type. */
static inline void
petri_callout_set_result (PetriCallout *self, PetriType type, PetriValue value)
{
  self->registers[PETRI_VECTOR_RESULT] = value;
  self->registers[PETRI_GENERAL_RESULT].j =
      petri_type_get_width (type) == 8 ? value.j : (guint32) value.i;
}
