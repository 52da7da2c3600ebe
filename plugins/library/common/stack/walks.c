/* Most walks want only the newest few frames, so the stack is listed further only as needed. */
#include "walks.h"

#define FIRST_LIMIT 32
#define LIMIT_GROWTH 8

static __thread guint walk_count;

static gboolean
add_frame (const PetriFrame *frame, gpointer data)
{
  PetriWalk *self = data;

  if (self->roots_to_pass > 0)
    self->roots_to_pass -= frame->method == self->root;
  else
    g_array_append_val (self->frames, *frame);
  return self->frames->len < self->limit
         && (self->roots_to_pass > 0 || frame->method != petri_virtual_stacks.run);
}

static gboolean
has_next_frame (PetriWalk *self)
{
  while (self->next >= self->frames->len && self->frames->len == self->limit)
    {
      self->limit = MAX (self->limit * LIMIT_GROWTH, FIRST_LIMIT);
      self->roots_to_pass = walk_count - self->nesting + 1;
      g_array_set_size (self->frames, 0);
      petri_vm.engine->walk_frames (petri_current_thread, add_frame, self);
    }
  return self->next < self->frames->len;
}

const PetriFrame *
petri_walk_peek (PetriWalk *self)
{
  for (; has_next_frame (self); self->next++)
    {
      const PetriFrame *frame = &g_array_index (self->frames, PetriFrame, self->next);

      if (self->shows_hidden_frames || !petri_method_is_hidden (frame->method))
        return frame;
    }
  return NULL;
}

static gboolean
belongs_to_walker (const PetriFrame *frame)
{
  return frame != NULL
         && (petri_class_extends_boot_class (frame->method->owner, PETRI_STACK_WALKER)
             || petri_class_extends_boot_class (frame->method->owner, "java/lang/StackWalker"));
}

void
petri_walk_begin (PetriWalk *self, const PetriMethod *root, gint64 mode,
                  gboolean shows_hidden_frames, PetriRef continuation)
{
  *self = (PetriWalk){ root, ++walk_count, shows_hidden_frames, mode };
  if (continuation != PETRI_NULL)
    {
      self->frames =
          petri_virtual_stacks.list_suspended_frames (petri_current_thread, continuation);
      self->limit = G_MAXUINT;
      return;
    }

  self->frames = g_array_sized_new (FALSE, FALSE, sizeof (PetriFrame), FIRST_LIMIT);
  while (belongs_to_walker (petri_walk_peek (self)))
    self->next++;
}

void
petri_walk_end (PetriWalk *self)
{
  g_array_unref (self->frames);
  walk_count--;
}
