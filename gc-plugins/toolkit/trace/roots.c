/* The parts are each thread's stack, and then the chunks of the other roots. */
#include <petri/toolkit/roots.h>

#include <petri/toolkit/stack.h>

/* Fewer take less time than waking a helper would. */
#define LEAST_THREADS 32
#define LEAST_CHUNKS 64

/* What a slot counts for, in bytes of work. */
#define WORK_PER_ROOT 16

typedef struct
{
  const PetriHost *host;
  PetriRoots roots;
  PetriRootTask task;
  PetriStack mutators;
} Job;

typedef struct
{
  PetriRootVisitor visitor;
  const Job *job;
  guint worker;
  gsize count;
} Visitor;

static void
visit (PetriRootVisitor *visitor, PetriRef *slot)
{
  Visitor *self = (Visitor *) visitor;

  self->count++;
  self->job->task.visit (self->job->task.data, self->worker, slot);
}

static void
keep_class (PetriRootVisitor *visitor, PetriClassId id)
{
  const Visitor *self = (Visitor *) visitor;

  self->job->task.keep_class (self->job->task.data, self->worker, id);
}

static Visitor
make_visitor (const Job *job, guint worker)
{
  return (Visitor){ { visit, job->task.keep_class != NULL ? keep_class : NULL }, job, worker };
}

/* Observers follow objects through weak roots, and must not move the virtual clock. */
static void
count_work (const Visitor *self)
{
  if (!(self->job->roots & PETRI_ROOTS_WEAK))
    self->job->host->count_work (self->count * WORK_PER_ROOT);
}

static gboolean
visit_part (gpointer data, guint worker, guint part)
{
  const Job *job = data;
  Visitor visitor = make_visitor (job, worker);
  guint stack_count = (guint) petri_stack_get_size (&job->mutators);
  gboolean exists = TRUE;

  if (part < stack_count)
    job->host->visit_stack ((PetriMutator *) job->mutators.base[part], &visitor.visitor);
  else
    exists = job->host->visit_root_chunk (job->roots, part - stack_count, &visitor.visitor);
  count_work (&visitor);
  return exists;
}

void
petri_roots_visit_stack (const PetriHost *host, PetriMutator *mutator, PetriRootTask task)
{
  Job job = { host, .task = task };
  Visitor visitor = make_visitor (&job, 0);

  host->visit_stack (mutator, &visitor.visitor);
}

gboolean
petri_roots_visit_chunk (const PetriHost *host, PetriRoots roots, guint chunk, PetriRootTask task)
{
  return visit_part (&(Job){ host, roots, task }, 0, chunk);
}

static void
list_mutator (PetriMutator *mutator, gpointer mutators)
{
  petri_stack_push (mutators, (guint64) mutator);
}

static void
ignore (PetriRootVisitor *visitor, PetriRef *slot)
{
}

static gboolean
is_worth_sharing (Job *job)
{
  if (job->roots & PETRI_ROOTS_THREADS)
    job->host->foreach_mutator (list_mutator, &job->mutators);
  return petri_stack_get_size (&job->mutators) >= LEAST_THREADS
         || job->host->visit_root_chunk (job->roots, LEAST_CHUNKS, &(PetriRootVisitor){ ignore });
}

void
petri_roots_visit (const PetriHost *host, PetriGang *gang, PetriRoots roots, PetriRootTask task)
{
  Job job = { host, roots, task };
  Visitor visitor = make_visitor (&job, 0);

  if (gang != NULL && petri_gang_get_size (gang) > 1 && is_worth_sharing (&job))
    petri_gang_foreach (gang, visit_part, &job);
  else
    {
      host->visit_roots (roots, &visitor.visitor);
      count_work (&visitor);
    }
  petri_stack_clear (&job.mutators);
}
