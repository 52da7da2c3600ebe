/* The roots, as JVMTI sees them. An object is reported once for each reason that it is one. */
#include "walk.h"
#include <petri/monitor.h>
#include <petri/registry.h>

typedef struct
{
  PetriRootVisitor visitor;
  PetriWalk *walk;
  jvmtiHeapReferenceInfoStackLocal place;
} Search;

static void
report (PetriWalk *walk, jvmtiHeapReferenceKind kind, const jvmtiHeapReferenceInfo *info,
        PetriRef ref)
{
  petri_walk_report_reference (walk, kind, info, NULL, petri_walk_adopt (walk, ref));
}

/* One table holds JNI's global references and the VM's own, among them those to lasting classes. */
static void
report_global (PetriRootVisitor *visitor, PetriRef *slot)
{
  PetriWalk *walk = ((Search *) visitor)->walk;
  PetriRef ref = petri_walk_adopt (walk, *slot);
  const PetriClass *mirrored = petri_jvmti_find_mirrored (ref);
  jvmtiHeapReferenceKind kind = JVMTI_HEAP_REFERENCE_JNI_GLOBAL;

  if (mirrored != NULL && (mirrored->flags & PETRI_CLASS_PERMANENT))
    kind = mirrored->loader == petri_boot_loader ? JVMTI_HEAP_REFERENCE_SYSTEM_CLASS
                                                 : JVMTI_HEAP_REFERENCE_OTHER;
  report (walk, kind, NULL, ref);
}

static void
report_jni_local (Search *self, PetriRef ref)
{
  const jvmtiHeapReferenceInfoStackLocal *place = &self->place;
  jvmtiHeapReferenceInfo info = { .jni_local = { place->thread_tag, place->thread_id,
                                                 MAX (place->depth, 0), place->method } };

  report (self->walk, JVMTI_HEAP_REFERENCE_JNI_LOCAL, &info, ref);
}

static gboolean
enter_frame (const PetriFrame *frame, gpointer data)
{
  Search *self = data;

  self->place.depth += frame->method->linker == PETRI_LINKER_NONE;
  self->place.method = (jmethodID) frame->method;
  self->place.location = frame->bci;
  if (!(frame->method->owner->flags & PETRI_CLASS_PERMANENT))
    report (self->walk, JVMTI_HEAP_REFERENCE_OTHER, NULL,
            petri_class_get_mirror (frame->method->owner));
  return TRUE;
}

static void
report_local (gint local, PetriRef ref, gpointer data)
{
  Search *self = data;

  self->place.slot = local;
  if (self->place.location < 0)
    report_jni_local (self, ref);
  else
    report (self->walk, JVMTI_HEAP_REFERENCE_STACK_LOCAL,
            &(jvmtiHeapReferenceInfo){ .stack_local = self->place }, ref);
}

static gboolean
note_native_method (const PetriFrame *frame, gpointer search)
{
  ((Search *) search)->place.method = frame->bci < 0 ? (jmethodID) frame->method : NULL;
  return FALSE;
}

/* Handles do not record their frame, so all are put down to the newest. */
static void
report_thread (PetriThread *thread, gpointer data)
{
  PetriWalk *walk = data;
  Search self = { .walk = walk, .place.depth = -1 };

  if (thread->object != PETRI_NULL)
    {
      PetriRef object = petri_walk_adopt (walk, thread->object);

      report (walk, JVMTI_HEAP_REFERENCE_THREAD, NULL, object);
      self.place.thread_tag = petri_tags_get (walk->thread, walk->env, object);
      self.place.thread_id = petri_jvmti_get_thread_id (object);
    }
  petri_vm.engine->walk_frames (thread, note_native_method, &self);
  for (const PetriRef *handle = thread->handle_base; handle < thread->handle_top; handle++)
    report_jni_local (&self, *handle);
  petri_vm.engine->walk_frame_refs (thread, enter_frame, report_local, &self);
  for (guint i = 0; i < thread->lock_count; i++)
    report (walk, JVMTI_HEAP_REFERENCE_MONITOR, NULL, thread->locks[i]);
  for (const PetriMonitor *each = thread->monitors; each != NULL; each = each->next_owned)
    report (walk, JVMTI_HEAP_REFERENCE_MONITOR, NULL, each->object);
  report (walk, JVMTI_HEAP_REFERENCE_OTHER, NULL, thread->exception);
}

/* The stack of a virtual thread that has left its carrier counts only once the thread is met. */
void
petri_walk_report_unmounted (PetriWalk *self, const PetriSubject *subject)
{
  static PetriKnownClass virtual_thread = { "java/lang/VirtualThread" };

  if (self->virtual_threads == NULL || !petri_is_instance (subject->ref, &virtual_thread))
    return;

  Search search = { .walk = self,
                    .place = { subject->tag, petri_jvmti_get_thread_id (subject->ref), -1 } };
  self->virtual_threads->walk_unmounted (subject->ref, enter_frame, report_local, &search);
}

void
petri_walk_report_roots (PetriWalk *self)
{
  self->virtual_threads =
      petri_registry_find_published (PETRI_VIRTUAL_THREADS, PETRI_VIRTUAL_THREADS_VERSION);
  petri_heap.host->visit_roots (PETRI_ROOTS_GLOBAL, &(Search){ { report_global }, self }.visitor);
  petri_threads_foreach (report_thread, self);
}
