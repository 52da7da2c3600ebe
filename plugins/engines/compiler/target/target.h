/* The processor, as the rest of the compiler sees it. A folder named for the processor defines
 * these functions, and supplies <processor.h>: its registers, how calls use them, and
 * PetriSelection. The build picks the folder. */
#pragma once

#include "ir/node.h"

#include <processor.h>

typedef struct PetriCompiledCode PetriCompiledCode;
typedef struct PetriLir PetriLir;
typedef struct PetriMetadata PetriMetadata;

/* Whether this machine has an instruction for @op, which only intrinsics make. */
gboolean petri_target_supports (PetriIrOp op);

/* The bytes in this machine's widest vector, which is at most PETRI_MAX_VECTOR_SIZE; 0 for none. */
guint petri_target_get_vector_size (void);

/* Whether it can do @op on lanes of @type. For CONVERT, @from is their type before. */
gboolean petri_target_supports_lanes (PetriIrOp op, PetriType type, PetriType from);

/* Whether that holds even in the widest vector, if it has over PETRI_COMMON_VECTOR_SIZE bytes. */
gboolean petri_target_supports_widest_lanes (PetriIrOp op, PetriType type, PetriType from);

/* Whether it has MATCHES, LOOK_UP, and accesses that are spread over at most the widest vector. */
gboolean petri_target_picks_lanes (void);

/* Where this is false, a product of long lanes is that of their low halves, with their signs. */
gboolean petri_target_multiplies_whole_longs (void);

/* A buffer of machine code. */

typedef struct PetriAssembler PetriAssembler;

/* A place in the code. 0 is no label. */
typedef guint32 PetriLabel;

PetriAssembler *petri_assembler_new (void);
void petri_assembler_free (PetriAssembler *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (PetriAssembler, petri_assembler_free)

/* Settles every branch, and returns the size of the code. Nothing may be emitted afterwards. */
gsize petri_assembler_finish (PetriAssembler *self);
guint32 petri_assembler_get_offset (const PetriAssembler *self, PetriLabel label);

/* Puts the code where it will run. */
void petri_assembler_copy (const PetriAssembler *self, guint8 *destination);

/* Once it is finished: appends DWARF's call frame instructions for the code. */
void petri_assembler_append_rules (const PetriAssembler *self, GByteArray *output);

/* Compiling a method. */

typedef struct
{
  PetriLabel label;
  guint32 offset;
  const char *text; /* lives as long as the graph */
} PetriNote;

typedef struct
{
  gboolean counts_fuel; /* in a deterministic run */
  gboolean is_stressed; /* guards and polls deoptimise at random */
  GArray *notes;        /* if not NULL, gets PetriNote for the disassembly */
} PetriBackendOptions;

/* Makes an instruction for each node, saying where each of its operands may be. */
void petri_target_select (PetriLir *lir);

/* Writes the code once registers are allocated, and tells @metadata of each safepoint. */
void petri_target_emit (PetriLir *lir, PetriAssembler *assembler, PetriMetadata *metadata,
                        const PetriBackendOptions *options);

/* Appends a line for each instruction, with the @notes among them. */
void petri_target_disassemble (const PetriCompiledCode *code, GArray *notes, GString *text);

/* The runtime. */

/* Fills petri_stubs. */
void petri_target_generate_stubs (void);

/* Lets null checks and shrunken mappings be found by their faults. */
void petri_target_handle_faults (void);

/* Emits the bridge @code, whose frame holds the arguments as locals from the first argument slot
 * on. It tries @leaf, unless that is NULL, and then calls the PetriNative @function. Returns the
 * label of that call's return address. */
PetriLabel petri_target_emit_bridge (PetriAssembler *assembler, const PetriCompiledCode *code,
                                     gconstpointer leaf, gconstpointer function);

/* The direct call that returns to @return_address. Other threads may be running it. */
const guint8 *petri_target_get_callee (const guint8 *return_address);
void petri_target_set_callee (guint8 *return_address, const guint8 *callee);
