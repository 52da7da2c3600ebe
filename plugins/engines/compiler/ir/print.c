/* A graph as text, and as DOT. */
#include "ir/edit.h"

static void
describe_operand (const PetriNode *node, GString *text)
{
  if (node == NULL)
    g_string_append (text, " -");
  else if (node->op == PETRI_IR_OBJECT)
    g_string_append_printf (text, " #%s", node->stamp.klass->name);
  else if (!petri_node_is_constant (node))
    g_string_append_printf (text, " v%u", node->id);
  else if (node->type == PETRI_TYPE_REFERENCE)
    g_string_append (text, " null");
  else if (petri_type_is_floating (node->type))
    g_string_append_printf (text, " #%g", petri_constant_get_floating (node));
  else
    g_string_append_printf (text, " #%" G_GINT64_FORMAT, node->bits);
}

static void
describe_details (const PetriNode *node, GString *text)
{
  static const char *const fences[] = { "none", "acquire", "release", "full" };

  switch (node->op)
    {
    case PETRI_IR_PARAMETER:
    case PETRI_IR_ROUND:
      g_string_append_printf (text, " %d", node->index);
      break;
    case PETRI_IR_FENCE:
      g_string_append_printf (text, " %s", fences[node->index]);
      break;
    case PETRI_IR_BARRIER:
      g_string_append_printf (text, " %s", petri_barrier_point_names[node->access.point]);
      break;
    case PETRI_IR_TRUNCATE:
      g_string_append_printf (text, " %c", node->index);
      break;
    case PETRI_IR_LOAD:
    case PETRI_IR_STORE:
      if (node->access.field != NULL)
        g_string_append_printf (text, " .%s", node->access.field->name);
      else
        g_string_append_printf (text, " %c+%d", node->access.type, node->access.offset);
      break;
    case PETRI_IR_NEW:
    case PETRI_IR_NEW_ARRAY:
      g_string_append_printf (text, " %s", node->klass->name);
      break;
    case PETRI_IR_CALL:
      g_string_append_printf (text, " %s%s.%s",
                              node->call.dispatch == PETRI_DISPATCH_DIRECT ? "" : "selected ",
                              node->call.method->owner->name, node->call.method->name);
      break;
    case PETRI_IR_CALL_RUNTIME:
    case PETRI_IR_CALL_LEAF:
    case PETRI_IR_CALL_PURE:
      g_string_append_printf (text, " %s", node->function->name);
      break;
    case PETRI_IR_GUARD:
    case PETRI_IR_DEOPTIMISE:
      g_string_append_printf (text, " else %s", petri_reason_names[node->trap.reason]);
      break;
    default:
      break;
    }
}

void
petri_node_describe (const PetriNode *self, GString *text)
{
  gboolean has_test = self->op == PETRI_IR_BRANCH || self->op == PETRI_IR_GUARD
                      || self->op == PETRI_IR_SELECT || self->op == PETRI_IR_MATCHES;

  if (self->type != PETRI_TYPE_VOID)
    g_string_append_printf (text, "v%u = ", self->id);
  g_string_append (text, petri_ir_ops[self->op].name);
  if (self->lanes != 0)
    g_string_append_printf (text, ".%ux%c", self->lanes, self->lane);
  else if (self->type != PETRI_TYPE_VOID)
    g_string_append_printf (text, ".%c", self->type);
  if (self->spread != 0 && self->spread != 1)
    g_string_append_printf (text, "/%d", self->spread);
  for (guint i = 0; i < self->input_count; i++)
    {
      if (has_test && i == 1)
        g_string_append_printf (text, " %s", petri_condition_names[self->condition]);
      describe_operand (self->inputs[i], text);
    }
  describe_details (self, text);
  if (self->state != NULL)
    g_string_append_printf (text, " @%s:%u", self->state->method->name, self->state->bci);
}

static void
describe_block (const PetriBlock *block, GString *text)
{
  g_string_append_printf (text, "B%u: frequency %.3g%s", block->id, block->frequency,
                          petri_block_is_loop_header (block) ? ", loop header" : "");
  for (guint i = 0; i < block->predecessor_count; i++)
    g_string_append_printf (text, "%s B%u", i == 0 ? ", from" : "", block->predecessors[i]->id);
  for (const PetriNode *node = block->first; node != NULL; node = node->next)
    {
      g_string_append (text, "\n  ");
      petri_node_describe (node, text);
    }
  for (guint i = 0; i < block->successor_count; i++)
    g_string_append_printf (text, "%s B%u", i == 0 ? " ->" : "", block->successors[i]->id);
  g_string_append_c (text, '\n');
}

static GString *
describe_method (const PetriGraph *self)
{
  GString *text = g_string_new (NULL);

  g_string_printf (text, "%s.%s%s", self->method->owner->name, self->method->name,
                   self->method->descriptor);
  if (self->osr_bci != PETRI_NO_OSR)
    g_string_append_printf (text, " entered at %d", self->osr_bci);
  g_string_append_c (text, '\n');
  return text;
}

void
petri_graph_write_text (const PetriGraph *self, FILE *file)
{
  g_autoptr (GString) text = describe_method (self);

  for (guint i = 0; i < self->block_count; i++)
    describe_block (self->blocks[i], text);
  (void) fputs (text->str, file);
}

/* Names in a class file may hold any character, so all that DOT gives a meaning is escaped. */
static void
append_label (GString *dot, const GString *text)
{
  g_autofree char *valid = g_utf8_make_valid (text->str, -1);
  g_autoptr (GString) label = g_string_new (valid);

  g_string_replace (label, "\\", "\\\\", 0);
  g_string_replace (label, "\"", "\\\"", 0);
  g_string_replace (label, "&", "&amp;", 0);
  g_string_replace (label, "\n", "\\l", 0);
  g_string_append_printf (dot, "label=\"%s\"", label->str);
}

void
petri_graph_write_dot (const PetriGraph *self, FILE *file)
{
  g_autoptr (GString) dot = g_string_new ("digraph {\n  labelloc=t; ");
  g_autoptr (GString) text = describe_method (self);

  append_label (dot, text);
  g_string_append (dot, ";\n  node [shape=box, fontname=monospace];\n");
  for (guint i = 0; i < self->block_count; i++)
    {
      const PetriBlock *block = self->blocks[i];

      describe_block (block, g_string_truncate (text, 0));
      g_string_append_printf (dot, "  B%u [", i);
      append_label (dot, text);
      g_string_append (dot, "];\n");
      for (guint j = 0; j < block->successor_count; j++)
        g_string_append_printf (dot, "  B%u -> B%u [label=\"%.0f%%\"];\n", i,
                                block->successors[j]->id, block->probabilities[j] * 100);
    }
  g_string_append (dot, "}\n");
  (void) fputs (dot->str, file);
}
