/* The saved frames of a continuation are a list of segments, the newest first. A segment is a few
 * frames of one engine, in that engine's own form. It goes back on a stack only when the segment
 * before it returns, so a switch copies the frames that have run since the last, and no others.
 *
 * A segment is an Object[] of its words, the next segment, and the frames' references. The words
 * are a long[]: a PetriSegmentHeader, and then the engine's own. */
#pragma once

#include <engine/frames.h>
#include <petri/continuations.h>

/* The newest segment is small, as the next switch will copy it again. Each older one is twice as
 * large, up to a size that always fits in the reserve beyond a stack's limit. In words. */
#define PETRI_FIRST_SEGMENT_SIZE 64
#define PETRI_LARGEST_SEGMENT_SIZE 2048

enum
{
  PETRI_SEGMENT_WORDS,
  PETRI_SEGMENT_OLDER,
  PETRI_SEGMENT_REFERENCES,
};

typedef struct
{
  guint64 size : 23; /* in words of stack */
  guint64 is_compiled : 1;
  guint64 return_type : 8; /* of its oldest frame */
  guint64 total_size : 32; /* with all the older ones; kept only in the newest */
} PetriSegmentHeader;

/* Makes segments. The references of each are the handles made since the last was finished. */
typedef struct
{
  PetriThread *thread;
  gsize limit; /* the size that is enough for this segment */
  gsize total_size;
  PetriRef *newest; /* handles */
  PetriRef *oldest;
  PetriRef *spare_words; /* of a segment that has been restored; may hold null */
  PetriRef *elements;
} PetriSegmentWriter;

/* Finishes a segment, and returns the place for its @count words, which must all be written before
 * any safepoint. Returns NULL without memory. */
guint64 *petri_segment_writer_finish (PetriSegmentWriter *self, PetriSegmentHeader header,
                                      gsize count);

/* Reads one segment. No safepoint may come meanwhile. */
typedef struct
{
  PetriThread *thread; /* NULL for an observer */
  PetriRef segment;
  PetriSegmentHeader header;
  const guint64 *words;
  const guint64 *end;
  gint32 next_reference;
} PetriSegmentReader;

static inline PetriRef
petri_segment_reader_take_reference (PetriSegmentReader *self)
{
  return petri_load_or_observe (self->thread, self->segment,
                                PETRI_ARRAY_ELEMENTS_OFFSET
                                    + sizeof (PetriRef) * self->next_reference++);
}

/* What each engine does with its segments. */
typedef struct
{
  /* Saves the frames of @activation, but for a native method's, and leaves them as they are.
   * Returns FALSE if they cannot be saved, perhaps with OutOfMemoryError pending. */
  gboolean (*save) (PetriSegmentWriter *writer, PetriActivation *activation);

  /* Gives the newest frame the @result of its call, or the pending exception, and returns as the
   * oldest does. */
  PetriValue (*run) (PetriSegmentReader *reader, PetriValue result);

  /* As PetriActivationKind.walk (). */
  gboolean (*walk) (PetriSegmentReader *reader, PetriFrameFunc func, PetriFrameRefFunc ref_func,
                    gpointer data);
} PetriSegmentKind;

/* For bytecode that has tried a monitor in vain. In a continuation it may never return. */
void petri_continuation_await_monitor (PetriThread *thread, PetriRef object);
