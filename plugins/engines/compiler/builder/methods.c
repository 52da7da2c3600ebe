/* Parsing a whole method: its entry, its blocks and loops, its locks and its returns. */
#include "builder/parser.h"

#define MAX_METHOD_SIZE 32000 /* bytes */
#define MAX_LOCALS 1000
#define MAX_NODES 80000
#define GUESSED_ITERATIONS 8.0F

void
petri_parser_lock (PetriParser *self, PetriNode *object, guint next_bci)
{
  PetriHeldLock *lock = petri_graph_allocate (self->graph, PetriHeldLock, 1);
  const PetriHeldLock *older = self->path.locks;

  *lock = (PetriHeldLock){ petri_node_strip (object), older, older != NULL ? older->count + 1 : 1 };
  self->path.locks = lock;
  petri_parser_add (self, PETRI_IR_LOCK, PETRI_TYPE_VOID, 1, &object)->state =
      petri_parser_make_state (self, next_bci, self->path.stack_count, PETRI_RESUME_AT);
}

static gboolean
is_synchronized (const PetriParser *self)
{
  return (self->method->access & PETRI_ACC_SYNCHRONIZED) != 0;
}

static guint
count_block_locks (const PetriParser *self)
{
  return self->path.locks == NULL ? 0 : self->path.locks->count - is_synchronized (self);
}

void
petri_parse_unlock (PetriParser *self, PetriNode *object)
{
  /* Code entered at a loop finds locks held that it never saw taken. */
  gboolean is_inherited =
      self->caller == NULL && self->graph->osr_bci != PETRI_NO_OSR && count_block_locks (self) == 0;

  if (!is_inherited)
    {
      if (count_block_locks (self) == 0 || self->path.locks->object != petri_node_strip (object))
        petri_graph_give_up (self->graph, "its locks do not nest");
      self->path.locks = self->path.locks->older;
    }
  petri_parser_add (self, PETRI_IR_UNLOCK, PETRI_TYPE_VOID, 1, &object);
}

PetriPath
petri_parser_leave (PetriParser *self)
{
  PetriParser *caller = self->caller;

  if (count_block_locks (self) > 0 && !self->path.is_dead)
    petri_graph_give_up (self->graph, "its locks do not nest");
  if (is_synchronized (self))
    petri_parser_add (self, PETRI_IR_UNLOCK, PETRI_TYPE_VOID, 1, &self->path.locks->object);
  if (caller == NULL)
    return self->path;

  PetriPath displaced = caller->path;
  caller->path = petri_parser_copy_path (caller, &displaced);
  caller->path.block = self->path.block;
  caller->path.frequency = self->path.frequency;
  caller->path.is_dead = self->path.is_dead;
  self->path.is_dead = TRUE;
  return displaced;
}

/* Whoever sees the object after its constructor must see its final fields. Code entered at a loop
 * may have missed their stores, and has no name for the object. */
static void
publish (PetriParser *self)
{
  if (strcmp (self->method->name, "<init>") != 0)
    return;
  if (self->receiver == NULL)
    petri_parser_add (self, PETRI_IR_FENCE, PETRI_TYPE_VOID, 0, NULL)->index = PETRI_FENCE_RELEASE;
  else if (self->sets_finals)
    petri_parser_add (self, PETRI_IR_PUBLISH, PETRI_TYPE_VOID, 1, &self->receiver);
}

void
petri_parse_return (PetriParser *self)
{
  PetriType type = self->method->return_type;
  PetriNode *result = NULL;

  if (type != PETRI_TYPE_VOID)
    result = petri_emit_truncate (petri_parser_here (self), type, petri_parser_pop (self));

  publish (self);

  PetriPath displaced = petri_parser_leave (self);
  if (self->caller == NULL)
    petri_parser_end (self, PETRI_IR_RETURN, result);
  else
    {
      petri_parser_deliver (self->caller, self->results, result);
      self->caller->path = displaced;
    }
}

static float
guess_iterations (const PetriParser *self)
{
  const PetriProfile *profile = self->profile;

  if (profile == NULL)
    return GUESSED_ITERATIONS;
  return CLAMP ((float) profile->iterations / (float) MAX (profile->invocations, 1), 1,
                GUESSED_ITERATIONS);
}

/* Starts the loop's header, with a phi for whatever the loop may change. */
static void
open_loop (PetriParser *self)
{
  const guint64 *live = petri_flow_get_live (self->flow, self->block->start);
  PetriBlock *header = petri_block_new (self->graph);
  guint local_count = self->code->max_locals;

  self->path.block->loop_entry_state =
      petri_parser_make_state (self, self->block->start, self->path.stack_count, PETRI_RESUME_AT);
  petri_block_jump (self->graph, self->path.block, header);
  self->path.block = header;
  self->path.frequency *= guess_iterations (self);

  for (guint i = 0; i < local_count + self->path.stack_count; i++)
    {
      PetriNode **slot = &self->path.values[i];

      if (i < local_count && !petri_bits_contain (live, i))
        *slot = NULL;
      if (*slot != NULL && (i >= local_count || petri_bits_contain (self->block->assigned, i)))
        {
          *slot = petri_parser_add (self, PETRI_IR_PHI, (*slot)->type, 2,
                                    (PetriNode *[]){ *slot, *slot });
          (*slot)->input_count = 1;
        }
    }
  self->loop_heads[self->block->id] = petri_parser_copy_path (self, &self->path);
}

/* Merges the back edges into one, which polls. */
static void
close_loop (PetriParser *self, const PetriFlowBlock *block)
{
  const PetriPath *head = &self->loop_heads[block->id];

  petri_parser_merge (self, &self->arrivals[block->id], block->start);
  petri_parser_add (self, PETRI_IR_POLL, PETRI_TYPE_VOID, 0, NULL)->state =
      petri_parser_make_state (self, block->start, self->path.stack_count, PETRI_RESUME_AT);
  petri_block_jump (self->graph, self->path.block, head->block);

  for (guint i = 0; i < self->code->max_locals + head->stack_count; i++)
    {
      PetriNode *phi = head->values[i];
      if (phi != NULL && phi->op == PETRI_IR_PHI && phi->block == head->block)
        phi->inputs[phi->input_count++] = petri_node_strip (self->path.values[i]);
    }
}

static void
parse_next_instruction (PetriParser *self)
{
  self->bci = self->next_bci;
  self->next_bci += petri_bytecode_get_length (self->code->bytes, self->bci);
  self->stack_count_before = self->path.stack_count;
  self->state_before = NULL;
  petri_parse_instruction (self);
}

void
petri_parse_instructions (PetriParser *self, guint start, guint end)
{
  self->next_bci = start;
  while (!self->path.is_dead && self->next_bci != end)
    {
      parse_next_instruction (self);
      if (self->flow->is_leader[self->next_bci])
        petri_parser_go_to (self, self->next_bci);
    }
}

/* Tries the block's moves, which make no nodes, on a copy of @path. */
static PetriAnswer
settle_branch (PetriParser *self, const PetriPath *path)
{
  self->path = petri_parser_copy_path (self, path);
  for (self->next_bci = self->block->start; self->next_bci < self->block->last;)
    parse_next_instruction (self);
  return petri_parser_decide_branch (self, self->code->bytes[self->block->last]);
}

/* The first block of @path since it last parted from another, or met one. */
static PetriBlock *
find_way (const PetriPath *path)
{
  PetriBlock *block = path->block;

  while (block->predecessor_count == 1 && block->predecessors[0]->successor_count == 1)
    block = block->predecessors[0];
  return block;
}

/* A callee such as hasNext () has one profile for all its callers. Where its branch settles the
 * caller's, the caller's counts are the better guide. */
static void
lend_probabilities (PetriParser *self, PetriPath *paths)
{
  PetriBlock *ways[] = { find_way (&paths[0]), find_way (&paths[1]) };
  PetriAnswer jumps[] = { settle_branch (self, &paths[0]), settle_branch (self, &paths[1]) };

  if (self->profile == NULL || jumps[0] == PETRI_MAYBE || jumps[1] == PETRI_MAYBE
      || jumps[0] == jumps[1] || ways[0]->predecessor_count != 1 || ways[1]->predecessor_count != 1
      || ways[0]->predecessors[0] != ways[1]->predecessors[0])
    return;

  PetriBlock *fork = ways[0]->predecessors[0];
  float taken = petri_parser_get_taken_share (self, self->block->last);
  float frequency = paths[0].frequency + paths[1].frequency;
  for (guint i = 0; i < 2 && fork->last->op == PETRI_IR_BRANCH; i++)
    {
      float share = jumps[i] == PETRI_YES ? taken : 1 - taken;

      fork->probabilities[fork->successors[1] == ways[i]] = share;
      paths[i].frequency = frequency * share;
    }
}

/* Jump threading. A block that only returns, jumps, or makes a test that a path has already
 * settled, is not worth a merge: such paths go through it by themselves. */
static void
thread_arrivals (PetriParser *self, PetriJoin *arrivals)
{
  guint8 opcode = self->code->bytes[self->block->last];
  gboolean is_branch = petri_opcode_is_branch (opcode);
  guint kept = 0;

  if (petri_flow_skip_moves (self->flow, self->block->start) != self->block->last
      || !(is_branch || petri_opcode_is_return (opcode) || opcode == PETRI_OP_GOTO))
    return;
  if (is_branch && arrivals->count == 2)
    lend_probabilities (self, arrivals->paths);
  for (guint i = 0; i < arrivals->count; i++)
    if (is_branch && settle_branch (self, &arrivals->paths[i]) == PETRI_MAYBE)
      arrivals->paths[kept++] = arrivals->paths[i];
    else
      {
        self->path = arrivals->paths[i];
        self->is_threading = TRUE;
        petri_parse_instructions (self, self->block->start, G_MAXUINT);
        self->is_threading = FALSE;
      }
  arrivals->count = kept;
}

static void
parse_block (PetriParser *self, const PetriFlowBlock *block)
{
  PetriJoin *arrivals = &self->arrivals[block->id];

  self->block = block;
  if (block->assigned == NULL && arrivals->count > 1)
    thread_arrivals (self, arrivals);
  if (arrivals->count == 0)
    return;
  if (self->graph->node_count > MAX_NODES)
    petri_graph_give_up (self->graph, "it is too large");

  petri_graph_poll (self->graph);
  petri_parser_merge (self, arrivals, block->start);
  if (block->assigned != NULL)
    open_loop (self);
  petri_parse_instructions (self, self->block->start, G_MAXUINT);
}

static void
parse_blocks (PetriParser *self)
{
  const PetriFlow *flow = self->flow;

  self->arrivals = petri_graph_allocate (self->graph, PetriJoin, flow->block_count);
  if (flow->has_loops)
    self->loop_heads = petri_graph_allocate (self->graph, PetriPath, flow->block_count);
  self->entry_frequency = self->path.frequency;
  petri_parser_wait (self, &self->arrivals[0]);

  for (guint i = 0; i < flow->block_count; i++)
    parse_block (self, flow->blocks[i]);
  for (guint i = 0; flow->has_loops && i < flow->block_count; i++)
    if (self->arrivals[i].count > 0)
      close_loop (self, flow->blocks[i]);
}

static gboolean
start_parser (PetriParser *self, PetriMethod *method, guint bci)
{
  const PetriCode *code = petri_method_get_code (method);

  if (code == NULL || code->length > MAX_METHOD_SIZE || code->max_locals > MAX_LOCALS)
    return FALSE;
  self->method = method;
  self->code = code;
  self->profile = petri_method_peek_profile (method);
  self->flow = petri_flow_new (self->graph, method, bci);
  if (self->flow == NULL)
    return FALSE;

  self->path.values =
      petri_graph_allocate (self->graph, PetriNode *, code->max_locals + code->max_stack);
  self->graph->bytecode_count += code->length;
  petri_graph_mention (self->graph, method->owner);
  petri_graph_include (self->graph, method);
  return TRUE;
}

static void
parse_from_start (PetriParser *self)
{
  if (!(self->method->access & PETRI_ACC_STATIC))
    self->receiver = self->path.values[0];
  if (is_synchronized (self))
    petri_parser_lock (self,
                       self->method->access & PETRI_ACC_STATIC
                           ? petri_constant_mirror (self->graph, self->method->owner)
                           : self->path.values[0],
                       0);
  parse_blocks (self);
}

gboolean
petri_parser_inline (PetriParser *self, PetriInvocation call)
{
  PetriParser callee = {
    .graph = self->graph,
    .builder = self->builder,
    .caller = self,
    .results = call.results,
    .depth = self->depth + 1,
    .path = { .block = self->path.block, .frequency = self->path.frequency },
  };

  if (!start_parser (&callee, call.method, 0))
    return FALSE;
  callee.caller_state =
      petri_parser_make_state (self, self->bci, self->path.stack_count, PETRI_RESUME_AFTER);
  for (guint i = 0, slot = 0; i < call.count; i++)
    {
      callee.path.values[slot] = call.arguments[i];
      slot += petri_type_get_slots (call.arguments[i]->type);
    }
  parse_from_start (&callee);
  self->path.is_dead = TRUE;
  return TRUE;
}

static PetriNode *
add_parameter (PetriParser *self, PetriType type, guint slot)
{
  PetriNode *parameter =
      petri_parser_add (self, PETRI_IR_PARAMETER, petri_type_widen (type), 0, NULL);

  parameter->index = (gint32) slot;
  return parameter;
}

static void
stamp_receiver (PetriParser *self, PetriNode *receiver)
{
  receiver->stamp = petri_stamp_for_class (self->method->owner);
  receiver->stamp.is_non_null = TRUE;
}

static void
add_parameters (PetriParser *self)
{
  const char *descriptor = self->method->descriptor + 1;
  guint slot = 0;

  if (!(self->method->access & PETRI_ACC_STATIC))
    stamp_receiver (self,
                    self->path.values[slot++] = add_parameter (self, PETRI_TYPE_REFERENCE, 0));
  for (const PetriType *type = self->method->parameter_types; *type != 0; type++)
    {
      self->path.values[slot] = add_parameter (self, *type, slot);
      if (*type == PETRI_TYPE_REFERENCE)
        self->path.values[slot]->stamp =
            petri_stamp_for_descriptor (self->method->owner, descriptor);
      slot += petri_type_get_slots (*type);
      descriptor = petri_descriptor_skip_type (descriptor);
    }
}

static void
parse_from_loop (PetriParser *self, guint bci)
{
  const guint64 *live = petri_flow_get_live (self->flow, bci);
  PetriHeldLock lock = { .count = 1 };

  for (guint i = 0; i < self->code->max_locals; i++)
    if (petri_bits_contain (live, i))
      self->path.values[i] =
          add_parameter (self, petri_flow_get_entry_type (self->flow, self->graph, i), i);
  if (is_synchronized (self))
    {
      lock.object = add_parameter (self, PETRI_TYPE_REFERENCE, self->code->max_locals);
      self->path.locks = &lock;
    }
  parse_blocks (self);
  self->path.locks = NULL;
}

void
petri_graph_build (PetriGraph *graph, PetriBuildOptions options)
{
  PetriBuilder builder = { options };
  PetriParser parser = {
    .graph = graph,
    .builder = &builder,
    .path = { .block = petri_block_new (graph), .frequency = 1 },
  };

  if (!start_parser (&parser, graph->method, (guint) MAX (graph->osr_bci, 0)))
    petri_graph_give_up (graph, "it is too large, or its loops are too tangled");
  if (graph->osr_bci != PETRI_NO_OSR)
    parse_from_loop (&parser, (guint) graph->osr_bci);
  else
    {
      add_parameters (&parser);
      parse_from_start (&parser);
    }
}
