/* RedefineClasses and RetransformClasses. Every new version is parsed and checked before any is put
 * in force, so a call changes all of its classes or none. */
#include "redefinition.h"
#include <petri/class-events.h>

/* A class, and its new file; that is absent for a retransformation. */
typedef struct
{
  PetriClass *klass;
  PetriBytes file;
} Change;

/* One thread at a time changes a class, or an agent's work could be lost. A transformer may ask to
 * change the class that it is transforming. */

typedef struct
{
  PetriThread *thread;
  const GArray *changes;
} Claim;

static GMutex claims_lock;
static GSList *claims;
static guint32 release_count;

static gboolean
overlap (const GArray *first, const GArray *second)
{
  for (guint i = 0; i < first->len; i++)
    for (guint j = 0; j < second->len; j++)
      if (g_array_index (first, Change, i).klass == g_array_index (second, Change, j).klass)
        return TRUE;
  return FALSE;
}

static gboolean
try_claim (Claim *self)
{
  g_autoptr (GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new (&claims_lock);

  for (const GSList *link = claims; link != NULL; link = link->next)
    {
      const Claim *other = link->data;

      if (other->thread != self->thread && overlap (other->changes, self->changes))
        return FALSE;
    }
  claims = g_slist_prepend (claims, self);
  return TRUE;
}

static void
claim (Claim *self)
{
  for (guint32 seen; seen = g_atomic_int_get (&release_count), !try_claim (self);)
    petri_thread_wait (self->thread, &release_count, seen, PETRI_FOREVER);
}

static void
release (Claim *self)
{
  g_mutex_lock (&claims_lock);
  claims = g_slist_remove (claims, self);
  g_mutex_unlock (&claims_lock);
  g_atomic_int_inc (&release_count);
  petri_scheduler_wake (&release_count, G_MAXINT);
}

/* Making versions. */

static jvmtiError
explain_exception (PetriThread *thread, jvmtiError if_missing, jvmtiError otherwise)
{
  if (petri_exception_is (thread, "java/lang/OutOfMemoryError"))
    return JVMTI_ERROR_OUT_OF_MEMORY;
  return petri_exception_is (thread, "java/lang/NoClassDefFoundError") ? if_missing : otherwise;
}

static jvmtiError
explain_parse_failure (PetriThread *thread)
{
  if (petri_exception_is (thread, "java/lang/UnsupportedClassVersionError"))
    return JVMTI_ERROR_UNSUPPORTED_VERSION;
  if (petri_exception_is (thread, "java/lang/ClassFormatError"))
    return JVMTI_ERROR_INVALID_CLASS_FORMAT;
  if (petri_exception_is (thread, "java/lang/ClassCircularityError"))
    return JVMTI_ERROR_CIRCULAR_CLASS_DEFINITION;
  return explain_exception (thread, JVMTI_ERROR_NAMES_DONT_MATCH, JVMTI_ERROR_FAILS_VERIFICATION);
}

static PetriBytes
get_base_file (const PetriClass *klass)
{
  const PetriClass *newest = petri_class_get_version (klass);

  if (newest->transformation != NULL && newest->transformation->base.data != NULL)
    return newest->transformation->base;
  return petri_class_get_file (newest);
}

static PetriClass *
parse_version (PetriThread *thread, Change change)
{
  g_auto (PetriScope) scope = petri_scope_open (thread);
  PetriClass *klass = change.klass;
  PetriBytes file = change.file.data != NULL ? change.file : get_base_file (klass);
  PetriRef domain =
      petri_get_ref (thread, petri_class_get_mirror (klass), &petri_jdk.protection_domain);
  PetriRedefinition redefinition = { { petri_handle_new (thread, domain) },
                                     change.file.data == NULL };

  return petri_define_class (thread, &(PetriDefinition){ klass->loader, klass->name, file.data,
                                                         file.length, .library_data = &redefinition,
                                                         .redefined = klass });
}

static jvmtiError
add_version (PetriThread *thread, Change change, GPtrArray *versions)
{
  PetriClass *version = parse_version (thread, change);

  if (version == NULL)
    return explain_parse_failure (thread);
  g_ptr_array_add (versions, version);
  if (!petri_class_link (thread, change.klass))
    return explain_exception (thread, JVMTI_ERROR_INVALID_CLASS, JVMTI_ERROR_INTERNAL);
  PETRI_JVMTI_TRY (petri_version_check_shape (change.klass, version));
  if (!petri_class_verify (thread, version))
    return explain_exception (thread, JVMTI_ERROR_FAILS_VERIFICATION,
                              JVMTI_ERROR_FAILS_VERIFICATION);
  return JVMTI_ERROR_NONE;
}

static jvmtiError
make_changes (const PetriJvmtiEnv *self, PetriThread *thread, const GArray *changes)
{
  g_autoptr (GPtrArray) versions = g_ptr_array_new ();
  jvmtiError error = JVMTI_ERROR_NONE;
  Claim own = { thread, changes };

  claim (&own);
  for (guint i = 0; i < changes->len && error == JVMTI_ERROR_NONE; i++)
    error = add_version (thread, g_array_index (changes, Change, i), versions);
  if (error == JVMTI_ERROR_NONE && versions->len > 0)
    petri_versions_install (thread, versions);
  for (guint i = 0; i < versions->len; i++)
    if (error != JVMTI_ERROR_NONE)
      ((PetriClass *) versions->pdata[i])->id = 0;
    else
      petri_publish_class_event ((PetriClassEvent){ PETRI_CLASS_STEP_REDEFINE,
                                                    g_array_index (changes, Change, i).klass,
                                                    .detail = self->agent });
  release (&own);
  return error;
}

/* The functions. */

static gboolean
is_modifiable (const PetriClass *klass)
{
  return petri_class_get_file (klass).data != NULL && !(klass->flags & PETRI_CLASS_HIDDEN)
         && !(klass->loader == petri_boot_loader
              && g_str_equal (klass->name, "jdk/internal/vm/Continuation"));
}

/* Leaves a handle that keeps the class loaded. */
static jvmtiError
add_change (PetriThread *thread, jclass mirror, PetriBytes file, GArray *changes)
{
  Change change = { .file = file };

  PETRI_JVMTI_TRY (petri_jvmti_get_class (thread, mirror, &change.klass));
  PETRI_JVMTI_REQUIRE (is_modifiable (change.klass), UNMODIFIABLE_CLASS);
  PETRI_JVMTI_REQUIRE (file.data != NULL || change.klass->state != PETRI_CLASS_FAILED,
                       INVALID_CLASS);
  petri_handle_new (thread, petri_class_get_mirror (change.klass));
  g_array_append_val (changes, change);
  return JVMTI_ERROR_NONE;
}

static jvmtiError
redefine_classes (jvmtiEnv *env, jint count, const jvmtiClassDefinition *definitions)
{
  PETRI_JVMTI_ENTER (self, thread, PETRI_PHASE_LIVE);
  PETRI_JVMTI_NEED (self, can_redefine_classes);
  PETRI_JVMTI_REQUIRE (count >= 0, ILLEGAL_ARGUMENT);
  PETRI_JVMTI_REQUIRE (definitions != NULL, NULL_POINTER);

  g_auto (PetriScope) scope = petri_scope_open (thread);
  g_autoptr (GArray) changes = g_array_new (FALSE, FALSE, sizeof (Change));
  for (const jvmtiClassDefinition *each = definitions; each < definitions + count; each++)
    {
      PetriBytes file = { each->class_bytes, each->class_byte_count };

      PETRI_JVMTI_TRY (add_change (thread, each->klass, file, changes));
      PETRI_JVMTI_REQUIRE (each->class_byte_count > 0, INVALID_CLASS_FORMAT);
      PETRI_JVMTI_REQUIRE (each->class_bytes != NULL, NULL_POINTER);
    }
  return make_changes (self, thread, changes);
}

static jvmtiError
retransform_classes (jvmtiEnv *env, jint count, const jclass *mirrors)
{
  PETRI_JVMTI_ENTER (self, thread, PETRI_PHASE_LIVE);
  PETRI_JVMTI_NEED (self, can_retransform_classes);
  PETRI_JVMTI_REQUIRE (count >= 0, ILLEGAL_ARGUMENT);
  PETRI_JVMTI_REQUIRE (mirrors != NULL, NULL_POINTER);

  g_auto (PetriScope) scope = petri_scope_open (thread);
  g_autoptr (GArray) changes = g_array_new (FALSE, FALSE, sizeof (Change));
  for (jint i = 0; i < count; i++)
    PETRI_JVMTI_TRY (add_change (thread, mirrors[i], (PetriBytes){}, changes));
  return make_changes (self, thread, changes);
}

static jvmtiError
is_modifiable_class (jvmtiEnv *env, jclass mirror, jboolean *result)
{
  PETRI_JVMTI_ENTER (self, thread, PETRI_PHASE_START | PETRI_PHASE_LIVE);
  PetriClass *klass;

  PETRI_JVMTI_TRY (petri_jvmti_get_class (thread, mirror, &klass));
  PETRI_JVMTI_REQUIRE (result != NULL, NULL_POINTER);
  *result = (jboolean) is_modifiable (klass);
  return JVMTI_ERROR_NONE;
}

static jvmtiError
is_method_obsolete (jvmtiEnv *env, jmethodID method, jboolean *result)
{
  PETRI_JVMTI_CHECK (self, PETRI_PHASE_START | PETRI_PHASE_LIVE);
  PETRI_JVMTI_REQUIRE (method != NULL, INVALID_METHODID);
  PETRI_JVMTI_REQUIRE (result != NULL, NULL_POINTER);
  *result = (((const PetriMethod *) method)->marks & PETRI_MARK_OBSOLETE) != 0;
  return JVMTI_ERROR_NONE;
}

static void
start (PetriJvmtiTable *table)
{
  table->RedefineClasses = redefine_classes;
  table->RetransformClasses = retransform_classes;
  table->IsModifiableClass = is_modifiable_class;
  table->IsMethodObsolete = is_method_obsolete;
}

const PetriJvmtiArea petri_jvmti_redefinition_area = {
  start,
  { .named = { .can_redefine_classes = 1,
               .can_redefine_any_class = 1,
               .can_retransform_classes = 1,
               .can_retransform_any_class = 1 } },
};
