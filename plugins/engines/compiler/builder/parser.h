/* The parser runs a method's bytecode over nodes in place of values, block by block in reverse
 * postorder. Each inlined call has a parser of its own. */
#pragma once

#include "builder/build.h"
#include "builder/flow.h"
#include "ir/folding.h"

#include <engine/profile.h>
#include <petri/constant-pool.h>

#define PETRI_RARELY 0.0001F

typedef struct PetriHeldLock
{
  PetriNode *object;
  const struct PetriHeldLock *older;
  guint count; /* of this one and the older ones */
} PetriHeldLock;

/* One way through the method so far: an unfinished block, and the frame at its end. A path that
 * cannot be taken is dead. Nodes may still be added to it, and are lost. */
typedef struct
{
  PetriBlock *block;
  gboolean is_dead;
  float frequency;    /* a guess, for inlining */
  PetriNode **values; /* locals, then operands, laid out as in a PetriState */
  guint stack_count;
  const PetriHeldLock *locks;
} PetriPath;

/* Paths that are waiting to meet. */
typedef struct
{
  PetriPath *paths;
  guint count;
} PetriJoin;

/* A trusted final field of an object allocated in this graph. */
typedef struct
{
  PetriNode *object;
  const PetriField *field;
  PetriNode *value; /* NULL if it cannot be told */
} PetriKnownField;

/* What the parsers of one graph share. */
typedef struct
{
  PetriBuildOptions options;
  PetriKnownField *known_fields;
  guint known_field_count;
  gboolean has_allocations;
  const PetriNode *last_safepoint;
  guint split_depth;
} PetriBuilder;

struct PetriParser
{
  PetriGraph *graph;
  PetriBuilder *builder;
  PetriMethod *method;
  const PetriCode *code;
  const PetriFlow *flow;
  const PetriProfile *profile; /* may be NULL */
  float entry_frequency;
  PetriNode *receiver; /* NULL in a static method, and in code entered at a loop */
  gboolean sets_finals;

  /* For an inlined method: who waits for it, and where its returns meet. */
  PetriParser *caller;
  PetriState *caller_state;
  PetriJoin *results;
  guint depth;

  /* By flow block: the paths that wait at it, and for a loop's head the frame of its phis. */
  PetriJoin *arrivals;
  PetriPath *loop_heads;

  /* The present instruction. Its operands stay in the frame when they are popped. */
  const PetriFlowBlock *block;
  gboolean is_threading; /* the path is one of several that pass through the block */
  guint split_end;       /* where the paths that have been split will meet, or 0 */
  guint bci;
  guint next_bci;
  guint stack_count_before;
  PetriState *state_before; /* made on demand */
  PetriPath path;
};

/* A call that is being compiled. */
struct PetriInvocation
{
  PetriMethod *method;
  PetriNode **arguments; /* one each, with the receiver first */
  guint count;
  PetriJoin *results;
};

static inline PetriCursor
petri_parser_here (const PetriParser *self)
{
  return (PetriCursor){ self->graph, self->path.block };
}

static inline const guint8 *
petri_parser_get_instruction (const PetriParser *self)
{
  return self->code->bytes + self->bci;
}

/* The constant-pool index that follows the opcode. */
static inline guint
petri_parser_get_index (const PetriParser *self)
{
  return petri_read_u16 (petri_parser_get_instruction (self) + 1);
}

static inline PetriNode **
petri_parser_get_stack_top (const PetriParser *self)
{
  return self->path.values + self->code->max_locals + self->path.stack_count;
}

static inline void
petri_parser_push (PetriParser *self, PetriNode *value)
{
  PetriNode **top = petri_parser_get_stack_top (self);
  guint slots = petri_type_get_slots (value->type);

  top[slots - 1] = NULL;
  top[0] = value;
  self->path.stack_count += slots;
}

static inline PetriNode *
petri_parser_pop (PetriParser *self)
{
  self->path.stack_count -= petri_parser_get_stack_top (self)[-1] == NULL ? 2 : 1;
  return *petri_parser_get_stack_top (self);
}

static inline PetriRelation
petri_parser_test_non_null (PetriParser *self, PetriNode *value)
{
  return (PetriRelation){ PETRI_IF_NOT_EQUAL, value, petri_constant_null (self->graph) };
}

/* paths.c */

/* Adds a node, unfolded. */
PetriNode *petri_parser_add (PetriParser *self, PetriIrOp op, PetriType type, guint input_count,
                             PetriNode *const *inputs);

/* Ends the block with a node that has no successor. */
PetriNode *petri_parser_end (PetriParser *self, PetriIrOp op, PetriNode *input);
void petri_parser_abandon_path (PetriParser *self);

/* A copy of the present path, in a new successor of its block. */
PetriPath petri_parser_fork (PetriParser *self, float probability);
PetriPath petri_parser_copy_path (PetriParser *self, const PetriPath *path);

/* Goes on where @test holds, and returns the path where it does not. */
PetriPath petri_parser_branch (PetriParser *self, PetriRelation test, float probability);

/* Likewise, where the present instruction has done nothing yet and so could start again. */
PetriPath petri_parser_branch_at_start (PetriParser *self, PetriRelation test, float probability);

/* Gives such a branch or switch the state that lets escape analysis allocate just after it. */
void petri_parser_lend_state (PetriParser *self, PetriNode *node);

/* Moves the present path into @join. */
void petri_parser_wait (PetriParser *self, PetriJoin *join);

/* Pushes @result unless it is NULL, and waits. */
void petri_parser_deliver (PetriParser *self, PetriJoin *join, PetriNode *result);

/* Makes one present path of those in @join, which is left empty. Locals that are dead before the
 * instruction at @bci are dropped. */
void petri_parser_merge (PetriParser *self, PetriJoin *join, guint bci);

/* Merges the present path with @other, within an instruction. */
void petri_parser_rejoin (PetriParser *self, PetriPath other);

/* Takes the paths in @join, which have finished this instruction, on to the next. */
void petri_parser_go_on (PetriParser *self, PetriJoin *join);
void petri_parser_go_to (PetriParser *self, guint bci);

PetriState *petri_parser_make_state (PetriParser *self, guint bci, guint stack_count,
                                     PetriResume resume);
PetriState *petri_parser_get_state_before (PetriParser *self);

/* Records that on this path @value has @stamp too. Returns it with all that is known. */
PetriNode *petri_parser_narrow (PetriParser *self, PetriNode *value, PetriStamp stamp);
PetriNode *petri_parser_narrow_to_non_null (PetriParser *self, PetriNode *value);

/* checks.c */

gboolean petri_parser_may_speculate (const PetriParser *self, PetriReason reason);
void petri_parser_guard (PetriParser *self, PetriRelation test, PetriReason reason);
void petri_parser_deoptimise (PetriParser *self, PetriReason reason);

/* Each of these throws, or deoptimises, where its check fails. */
PetriNode *petri_parser_check_null (PetriParser *self, PetriNode *value);
void petri_parser_check_index (PetriParser *self, PetriNode *array, PetriNode *index);
void petri_parser_check_length (PetriParser *self, PetriNode *length);
void petri_parser_check_divisor (PetriParser *self, PetriNode *divisor);
void petri_parser_check (PetriParser *self, PetriRelation test, PetriReason reason,
                         const PetriRoutine *thrower, guint count, PetriNode *const *arguments);
void petri_parser_initialise (PetriParser *self, PetriClass *klass);

/* types.c */

/* The classes seen at an instruction, the commonest first. */
typedef struct
{
  PetriClass *classes[PETRI_PROFILE_CLASSES];
  float shares[PETRI_PROFILE_CLASSES];
  guint count;
  gboolean has_others;
  gboolean has_null; /* both are TRUE when nothing is known */
  gboolean is_thin;  /* from only a few runs */
  gboolean has_never_run;
} PetriSeenClasses;

PetriSeenClasses petri_parser_get_seen_classes (const PetriParser *self);

/* Of a value declared, in @user, by the field descriptor at the start of @descriptor. */
PetriStamp petri_stamp_for_descriptor (const PetriClass *user, const char *descriptor);

/* @object is not null. */
PetriNode *petri_parser_get_class_id (PetriParser *self, PetriNode *object);
PetriRelation petri_parser_test_subtype (PetriParser *self, PetriNode *object, PetriClass *klass);
PetriRelation petri_parser_test_exact (PetriParser *self, PetriNode *object, PetriClass *klass);

/* Delivers 1 or 0. */
void petri_parser_test_instance (PetriParser *self, PetriNode *object, PetriClass *klass,
                                 PetriSeenClasses seen, PetriJoin *results);
void petri_parser_check_store (PetriParser *self, PetriNode *array, PetriNode *value);
void petri_parse_checkcast (PetriParser *self);
void petri_parse_instanceof (PetriParser *self);

/* objects.c */

PetriNode *petri_parser_load (PetriParser *self, PetriNode *base, PetriNode *index,
                              PetriMemoryAccess access);
void petri_parser_store (PetriParser *self, PetriNode *base, PetriNode *index,
                         PetriMemoryAccess access, PetriNode *value);

/* A value that never changes, at a fixed place in an object or outside the heap. */
PetriNode *petri_parser_load_fixed (PetriParser *self, PetriNode *base, gsize offset,
                                    PetriType type);

/* The PetriClass pointer for a class id. */
PetriNode *petri_parser_load_class (PetriParser *self, PetriNode *id);
PetriNode *petri_parser_get_length (PetriParser *self, PetriNode *array);
PetriNode *petri_parser_new_instance (PetriParser *self, PetriClass *klass);
PetriNode *petri_parser_new_array (PetriParser *self, PetriClass *array_class, PetriNode *length);

/* The class that the instruction names. If it is unresolved, deoptimises and returns NULL. */
PetriClass *petri_parser_get_class (PetriParser *self);

void petri_parse_constant (PetriParser *self, guint index);
void petri_parse_field (PetriParser *self, guint8 opcode);
void petri_parse_array_load (PetriParser *self, PetriType type);
void petri_parse_array_store (PetriParser *self, PetriType type);
void petri_parse_new (PetriParser *self);

/* Before a call of a constructor: returns the object to construct, which may be made afresh. */
PetriNode *petri_parser_allocate_late (PetriParser *self, PetriNode *object);
void petri_parse_new_array (PetriParser *self, guint8 opcode);
void petri_parse_new_multi_array (PetriParser *self);

/* control.c */

/* How often the branch at @bci jumps; a half when that is unknown. */
float petri_parser_get_taken_share (const PetriParser *self, guint bci);

/* Pops the operands of a branch, and tells whether it jumps. */
PetriAnswer petri_parser_decide_branch (PetriParser *self, guint8 opcode);
void petri_parse_branch (PetriParser *self);
void petri_parse_comparison (PetriParser *self, gint result_for_nan);
void petri_parse_switch (PetriParser *self);

/* exceptions.c */

gboolean petri_parser_has_handler (const PetriParser *self, guint bci);
gboolean petri_parser_has_seen_throw (const PetriParser *self);

/* Gives the node just added an edge to the handlers, if it has any. */
void petri_parser_add_exception_edge (PetriParser *self);
void petri_parser_throw (PetriParser *self, PetriNode *exception);

/* @op is one of the three calls of C functions. */
PetriNode *petri_parser_call_routine (PetriParser *self, PetriIrOp op, const PetriRoutine *routine,
                                      guint count, PetriNode *const *arguments);

/* calls.c */

void petri_parse_invoke (PetriParser *self);

/* Calls without inlining, and delivers the result. */
void petri_parser_emit_call (PetriParser *self, PetriInvocation call, PetriDispatch dispatch);

/* inlining.c */

gboolean petri_parser_should_inline (const PetriParser *self, PetriInvocation call,
                                     float frequency);

/* splitting.c */

/* Takes the paths in @join some way further before merging them. Returns FALSE if it is no gain. */
gboolean petri_parser_split (PetriParser *self, const PetriJoin *join);

/* methods.c */

/* Parses within the present block, until the path ends or reaches @end. */
void petri_parse_instructions (PetriParser *self, guint start, guint end);

/* Parses the callee in place. Returns FALSE, having done nothing, if its code is too odd. */
gboolean petri_parser_inline (PetriParser *self, PetriInvocation call);

/* The caller's frame at the end of the present path, which is dead afterwards. It becomes the
 * caller's present path, and the one that it displaces is returned. */
PetriPath petri_parser_leave (PetriParser *self);
void petri_parser_lock (PetriParser *self, PetriNode *object, guint next_bci);
void petri_parse_unlock (PetriParser *self, PetriNode *object);
void petri_parse_return (PetriParser *self);

/* instructions.c */

void petri_parse_instruction (PetriParser *self);
