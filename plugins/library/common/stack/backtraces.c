/* Stack traces. Most exceptions are never printed, so throwing one records only a long[] with a
 * word for each frame; StackTraceElements are made when somebody asks.
 *
 * If some of the frames' classes can unload, Throwable.backtrace is an Object[] instead, of that
 * long[] and the classes' mirrors. Once a class has been redefined, a last word holds the epoch,
 * which tells the bodies that the frames were running. */
#include "agents.h"
#include "modules/modules.h"
#include "stack.h"
#include <petri/debug-info.h>

#define ELEMENT "java/lang/StackTraceElement"
#define USUAL_DEPTH 1024
#define NATIVE_LINE (-2)

/* A word is a method's address above 16 bits of bytecode index. Addresses have 47 bits. */
#define BCI_BITS 16
#define UNDER_HIDDEN_FRAME (G_GUINT64_CONSTANT (1) << 63)

static PetriKnownField throwable_backtrace = { "java/lang/Throwable", "backtrace" };
static PetriKnownField throwable_depth = { "java/lang/Throwable", "depth" };

static guint64
pack_frame (const PetriFrame *frame)
{
  return (guint64) (guintptr) frame->method << BCI_BITS | (guint16) frame->bci;
}

static PetriFrame
unpack_frame (guint64 word)
{
  return (PetriFrame){ (PetriMethod *) (guintptr) ((word & ~UNDER_HIDDEN_FRAME) >> BCI_BITS),
                       (guint16) word };
}

typedef struct
{
  const PetriClass *thrown;
  gboolean is_past_creation;
  guint64 next_mark;
  guint depth;
  guint unloadable_count;
  guint64 *words;
  guint capacity;
  guint64 first_words[USUAL_DEPTH];
} Recording;

static guint max_depth;

void
petri_backtrace_start (void)
{
  if (petri_settings.get_boolean ("vm.stack-traces"))
    max_depth = (guint) petri_settings.get_number ("vm.stack-trace-depth") ?: G_MAXINT32;
}

static void
release_words (Recording *self)
{
  if (self->words != self->first_words)
    g_free (self->words);
}

static void
grow (Recording *self)
{
  guint64 *words = g_new (guint64, 2 * (gsize) self->capacity);

  memcpy (words, self->words, self->depth * sizeof (guint64));
  release_words (self);
  self->words = words;
  self->capacity *= 2;
}

/* The trace starts where the exception was made, not in its own constructors. */
static gboolean
is_creating (const PetriMethod *method, const PetriClass *thrown)
{
  return petri_class_is_subtype (thrown, method->owner)
         && (g_str_equal (method->name, "<init>")
             || g_str_equal (method->name, "fillInStackTrace"));
}

static gboolean
record_frame (const PetriFrame *frame, gpointer data)
{
  Recording *self = data;
  const PetriMethod *method = frame->method;

  if (!self->is_past_creation && is_creating (method, self->thrown))
    return TRUE;
  self->is_past_creation = TRUE;
  if (petri_method_is_hidden (method))
    {
      self->next_mark = UNDER_HIDDEN_FRAME;
      return TRUE;
    }
  if (self->depth == self->capacity)
    grow (self);
  self->words[self->depth++] = pack_frame (frame) | self->next_mark;
  self->next_mark = 0;
  self->unloadable_count += !(method->owner->flags & PETRI_CLASS_PERMANENT);
  return self->depth < max_depth && method != petri_virtual_stacks.run;
}

static PetriRef
make_backtrace (PetriThread *thread, const Recording *recording)
{
  guint32 epoch = petri_redefinition_epoch;
  gint32 length = (gint32) recording->depth + (epoch != 0);
  PetriRef *words =
      petri_handle_new (thread, petri_new_primitive_array (thread, PETRI_TYPE_LONG, length));

  if (*words == PETRI_NULL)
    return PETRI_NULL;
  memcpy (petri_array_get_elements (*words), recording->words, recording->depth * sizeof (guint64));
  if (epoch != 0)
    ((guint64 *) petri_array_get_elements (*words))[recording->depth] = epoch;
  if (recording->unloadable_count == 0)
    return *words;

  PetriRef *holder = petri_new_object_array_handle (thread, 1 + recording->unloadable_count);
  if (holder == NULL)
    return PETRI_NULL;
  petri_array_store (thread, *holder, 0, *words);
  for (guint i = 0, held = 1; i < recording->depth; i++)
    {
      const PetriClass *klass = unpack_frame (recording->words[i]).method->owner;

      if (!(klass->flags & PETRI_CLASS_PERMANENT))
        petri_array_store (thread, *holder, (gint32) held++, petri_class_get_mirror (klass));
    }
  return *holder;
}

gboolean
petri_backtrace_fill (PetriThread *thread, PetriRef throwable)
{
  g_auto (PetriScope) scope = petri_scope_open (thread);
  PetriRef *self = petri_handle_new (thread, throwable);
  Recording recording;

  memset (&recording, 0, offsetof (Recording, words));
  recording.words = recording.first_words;
  recording.capacity = USUAL_DEPTH;
  recording.thrown = petri_ref_get_class (throwable);
  if (max_depth > 0)
    petri_vm.engine->walk_frames (thread, record_frame, &recording);

  gboolean filled =
      petri_fill_field (thread, self, &throwable_backtrace, make_backtrace (thread, &recording));
  PETRI_FIELD (gint32, *self, &throwable_depth) = filled ? (gint32) recording.depth : 0;
  release_words (&recording);
  return filled;
}

/* An exception without a trace is more use than an OutOfMemoryError in its place. */
PETRI_NATIVE (fill_in_stack_trace)
{
  if (!petri_backtrace_fill (thread, arguments[0].ref))
    petri_take_exception (thread);
  return PETRI_REF (arguments[0].ref);
}

PETRI_NATIVES (throwable, "java/lang/Throwable", { "fillInStackTrace", fill_in_stack_trace });

/* Zero past the last frame. Its method is the one that has the body which ran. */
static guint64
get_word (PetriThread *thread, PetriRef backtrace, gint32 index)
{
  if (backtrace == PETRI_NULL)
    return 0;
  if (petri_ref_get_class (backtrace)->element_type == PETRI_TYPE_REFERENCE)
    backtrace = petri_array_load (thread, backtrace, 0);

  const guint64 *words = petri_array_get_elements (backtrace);
  gint32 depth = petri_array_get_length (backtrace);
  guint32 epoch = depth > 0 && words[depth - 1] <= G_MAXUINT32 ? words[--depth] : 0;
  if (index >= depth)
    return 0;

  PetriFrame frame = unpack_frame (words[index]);
  frame.method = petri_method_get_at_epoch (frame.method, epoch);
  return pack_frame (&frame) | (words[index] & UNDER_HIDDEN_FRAME);
}

static gboolean
fill_text (PetriThread *thread, const PetriRef *element, PetriKnownField *field, const char *text)
{
  return petri_fill_field (thread, element, field, petri_string_intern_text (thread, text));
}

gboolean
petri_stack_trace_element_fill (PetriThread *thread, const PetriRef *element, PetriFrame frame)
{
  static PetriKnownField mirror = { ELEMENT, "declaringClassObject" },
                         class_name = { ELEMENT, "declaringClass" },
                         loader_name = { ELEMENT, "classLoaderName" },
                         module_name = { ELEMENT, "moduleName" },
                         module_version = { ELEMENT, "moduleVersion" },
                         method_name = { ELEMENT, "methodName" }, file = { ELEMENT, "fileName" },
                         line = { ELEMENT, "lineNumber" },
                         name_of_loader = { "java/lang/ClassLoader", "name" };
  PetriClass *klass = frame.method->owner;
  const PetriModule *module = petri_class_get_module (klass);
  PetriRef loader = petri_loader_get_object (klass->loader);

  PETRI_FIELD (gint32, *element, &line) = frame.method->access & PETRI_ACC_NATIVE
                                              ? NATIVE_LINE
                                              : petri_method_get_line (frame.method, frame.bci);
  petri_set_ref (thread, *element, &mirror, petri_class_get_mirror (klass));
  if (loader != PETRI_NULL)
    petri_set_ref (thread, *element, &loader_name, petri_get_ref (thread, loader, &name_of_loader));

  return petri_fill_field (thread, element, &class_name, petri_reflect_class_name (thread, klass))
         && fill_text (thread, element, &method_name, frame.method->name)
         && fill_text (thread, element, &file, petri_method_get_source_file (frame.method))
         && (module == NULL
             || (fill_text (thread, element, &module_name, module->name)
                 && fill_text (thread, element, &module_version, module->version)));
}

PetriRef
petri_stack_trace_new (PetriThread *thread, const PetriFrame *frames, gsize count)
{
  static PetriKnownClass element_class = { ELEMENT };
  g_auto (PetriScope) scope = petri_scope_open (thread);
  PetriRef *elements = petri_new_array_handle (thread, &element_class, count);
  PetriRef *element = petri_handle_new (thread, PETRI_NULL);

  if (elements == NULL)
    return PETRI_NULL;
  for (gsize i = 0; i < count; i++)
    {
      *element = petri_known_new (thread, &element_class);
      if (!petri_fill_element (thread, elements, i, *element)
          || !petri_stack_trace_element_fill (thread, element, frames[i]))
        return PETRI_NULL;
    }
  return *elements;
}

/* The second argument is a backtrace, or in OpenJDK 17 the Throwable that has it. */
PETRI_NATIVE (init_stack_trace_elements)
{
  PetriRef source = arguments[1].ref;
  PetriRef *backtrace = petri_handle_new (
      thread, source == PETRI_NULL || petri_class_is_array (petri_ref_get_class (source))
                  ? source
                  : petri_get_ref (thread, source, &throwable_backtrace));
  PetriRef *element = petri_handle_new (thread, PETRI_NULL);

  for (gint32 i = 0; i < petri_array_get_length (arguments[0].ref); i++)
    {
      guint64 word = get_word (thread, *backtrace, i);

      if (word == 0)
        return PETRI_THROW ("java/lang/IndexOutOfBoundsException", NULL);
      *element = petri_array_load (thread, arguments[0].ref, i);
      if (!petri_stack_trace_element_fill (thread, element, unpack_frame (word)))
        break;
    }
  return PETRI_VOID;
}

PETRI_NATIVES (element, ELEMENT, { "initStackTraceElements", init_stack_trace_elements });

PETRI_NATIVE (get_extended_message)
{
  guint64 top =
      get_word (thread, petri_get_ref (thread, arguments[0].ref, &throwable_backtrace), 0);

  if (top == 0 || (top & UNDER_HIDDEN_FRAME) || !petri_settings.get_boolean ("vm.explain-null"))
    return PETRI_VOID;

  g_autofree char *message = petri_explain_null_pointer (unpack_frame (top));
  return PETRI_REF (petri_string_new (thread, message));
}

PETRI_NATIVES (null_pointer, "java/lang/NullPointerException",
               { "getExtendedNPEMessage", get_extended_message });
