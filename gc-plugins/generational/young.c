/* Young collections. */
#include <petri/toolkit/copy-loop.h>
#include <petri/toolkit/report.h>
#include <petri/toolkit/tenuring.h>
#include <petri/toolkit/young.h>

/* So that the buffers of all the workers together cannot waste much of a small survivor space. */
#define BUFFERS_PER_WORKER 16
#define LARGEST_BUFFER (64 * PETRI_KB)

/* A survivor's own card needs no dirtying, but asking would cost more than doing it. */
static inline void
dirty_if_young (PetriCopier *copier, PetriRef *slot, PetriRef value)
{
  const PetriYoung *self = (const PetriYoung *) copier;

  if (value >= self->first_ref && petri_range_contains (self->heap, slot))
    __atomic_store_n (petri_card_table_get_card (&self->cards, slot), PETRI_CARD_DIRTY,
                      __ATOMIC_RELAXED);
}

PETRI_DEFINE_COPY_LOOP (young_loop, .records_starts = TRUE, .note_slot = dirty_if_young,
                        .descends = TRUE);

/* At its full size, but with nothing committed until the capacities are set. */
static void
init_space (PetriSpace *space, PetriRange extent)
{
  petri_space_init (space, extent, 0);
  petri_space_lift_limit (space);
}

void
petri_young_init (PetriYoung *self, const PetriHost *host, PetriGang *gang, PetriRange heap,
                  gsize eden_size, gsize survivor_size)
{
  PetriRange eden = { heap.end - survivor_size - eden_size, heap.end - survivor_size };

  *self = (PetriYoung){ .heap = heap, .from = &self->survivors[0], .to = &self->survivors[1] };
  init_space (&self->eden, eden);
  init_space (self->from, (PetriRange){ eden.start - survivor_size, eden.start });
  init_space (self->to, (PetriRange){ eden.end, heap.end });
  self->first_ref = petri_address_get_ref (self->from->start);

  petri_copier_init (&self->copier, host, gang, &young_loop);
  self->copier.threshold = petri_get_max_tenuring_threshold (host);
  petri_bitmap_init (&self->copier.starts, heap);
  petri_card_table_init (&self->cards, heap);
  petri_card_scan_init (&self->scan, host, &self->cards, &self->copier.starts);
}

void
petri_young_clear (PetriYoung *self)
{
  petri_card_table_clear (&self->cards);
  petri_bitmap_clear (&self->copier.starts);
  petri_copier_clear (&self->copier);
}

void
petri_young_set_capacities (PetriYoung *self, gsize eden, gsize survivor)
{
  petri_space_set_capacity (&self->eden, eden);
  petri_space_set_capacity (self->from, survivor);
  petri_space_set_capacity (self->to, survivor);
}

static void
begin_copying (PetriYoung *self)
{
  PetriCopier *copier = &self->copier;
  gsize share =
      petri_space_get_capacity (self->to) / BUFFERS_PER_WORKER / copier->tracer.worker_count;

  copier->condemned = petri_range_get_refs ((PetriRange){ MIN (self->from->start, self->eden.start),
                                                          MAX (self->from->top, self->eden.top) });
  copier->sources[PETRI_TO_SURVIVOR] = &self->to->buffers;
  copier->buffer_sizes[PETRI_TO_SURVIVOR] = MIN (petri_align_up (share, PETRI_KB), LARGEST_BUFFER);
  copier->buffer_sizes[PETRI_TO_OLD] = LARGEST_BUFFER;
  petri_copier_begin (copier);
}

static void
trace_from_cards (PetriYoung *self, PetriRange old)
{
  PetriTracer *tracer = &self->copier.tracer;
  char *last_card = (char *) petri_align_down ((gsize) old.end, PETRI_CARD_SIZE);

  /* Promoted objects will share the last card, and may dirty it. So it is cleaned first. */
  self->scan.targets = self->copier.condemned;
  petri_card_scan_range (&self->scan, (PetriRange){ last_card, old.end },
                         &tracer->workers[0]->stack);
  self->scan.range = (PetriRange){ old.start, last_card };
  if (self->promotes_into_holes)
    petri_tracer_gather (tracer, &self->scan.source);
  petri_copier_drain (&self->copier, &self->scan.source);
}

gboolean
petri_young_collect (PetriYoung *self, PetriRange old, PetriPause *pause)
{
  PetriCopier *copier = &self->copier;
  const PetriHost *host = copier->tracer.host;
  PetriSpace *emptied = self->from;
  gint64 start = host->now ();

  begin_copying (self);
  petri_copier_visit_roots (copier,
                            PETRI_ROOTS_STRONG | PETRI_ROOTS_CLASSES | PETRI_ROOTS_ONLY_YOUNG);
  petri_report_phase (host, "Scan roots", &start);
  trace_from_cards (self, old);
  petri_report_phase (host, "Scan cards and copy", &start);
  petri_process_references (host, &copier->tracer.liveness, FALSE,
                            PETRI_ROOTS_WEAK | PETRI_ROOTS_ONLY_YOUNG);
  petri_copier_end (copier);
  petri_report_phase (host, "Process references", &start);

  pause->copied_bytes = copier->copied_bytes;
  pause->promoted_bytes = copier->promoted_bytes;
  if (!petri_stack_is_empty (&copier->stranded))
    return FALSE;

  petri_space_set_top (&self->eden, self->eden.start);
  petri_space_set_top (emptied, emptied->start);
  self->from = self->to;
  self->to = emptied;
  petri_review_tenuring (copier, petri_space_get_capacity (self->from));
  return TRUE;
}
