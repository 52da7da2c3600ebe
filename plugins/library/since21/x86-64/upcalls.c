/* Calls from foreign code to method handles. Each stub is a closure of libffi's. */
#include "entry.h"
#include "foreign.h"
#include "invoke/member-names.h"
#include "jni/invocation.h"
#include "throwing.h"

#define LINKER "jdk/internal/foreign/abi/UpcallLinker"
#define RETURN_BUFFER_SIZE 32

typedef struct
{
  ffi_closure closure;
  PetriForeignSignature signature;
  PetriRef *target; /* a root */
} Upcall;

static GMutex lock;
static GHashTable *by_address;

static void
detach (gpointer unused)
{
  JavaVM *vm;
  JNIEnv *env = petri_jni_get_env (petri_current_thread);

  (*env)->GetJavaVM (env, &vm);
  (*vm)->DetachCurrentThread (vm);
}

/* A thread that native code has started stays attached until it ends. */
static void
attach (void)
{
  static GPrivate is_attached = G_PRIVATE_INIT (detach);

  if (petri_invocation_attach (NULL, TRUE) != JNI_OK)
    petri_vm_fail ("cannot attach a native thread for an upcall");
  g_private_set (&is_attached, GINT_TO_POINTER (TRUE));
}

/* The method that runs @handle, given that and then its arguments. */
static PetriMethod *
get_code (PetriThread *thread, PetriRef handle)
{
  static PetriKnownField form = { "java/lang/invoke/MethodHandle", "form" },
                         entry = { "java/lang/invoke/LambdaForm", "vmentry" };

  return petri_member_name_get_method (
      petri_get_ref (thread, petri_get_ref (thread, handle, &form), &entry));
}

static PetriValue
call_target (PetriThread *thread, const Upcall *self, PetriValue **words, gpointer return_buffer)
{
  PetriMethod *code = get_code (thread, *self->target);
  PetriValue arguments[PETRI_MAX_ARGUMENT_SLOTS + 1];
  PetriValue *next = arguments;
  const gint *place = self->signature.places;

  *next++ = PETRI_REF (*self->target);
  for (const PetriType *type = code->parameter_types + 1; *type != 0; type++, place++)
    {
      *next = *place == PETRI_WORD_RETURN_BUFFER ? PETRI_LONG (return_buffer)
                                                 : petri_load_primitive (words[*place], *type);
      next += petri_type_get_slots (*type);
    }
  return petri_call (thread, code, arguments);
}

static void
run_upcall (ffi_cif *interface, void *members, void **words, void *data)
{
  const Upcall *self = data;
  const PetriForeignSignature *signature = &self->signature;
  guint8 buffer[RETURN_BUFFER_SIZE] = {};

  if (petri_current_thread == NULL)
    attach ();
  else if (!petri_current_thread->is_safe)
    petri_vm_fail ("a function that was linked as critical has made an upcall");

  PETRI_ENTER (thread);
  PetriValue result = call_target (thread, self, (PetriValue **) words, buffer);
  if (petri_has_exception (thread))
    petri_vm_fail ("an upcall has thrown %s",
                   petri_throwing_describe (thread, petri_take_exception (thread)));

  for (guint i = 0; i < signature->result_count; i++)
    memcpy ((PetriValue *) members + signature->results[i].member,
            signature->result_count == 1 ? (guint8 *) &result
                                         : buffer + signature->results[i].offset,
            sizeof result);
}

/* (MethodHandle, ABIDescriptor, CallRegs, boolean needsReturnBuffer, long returnBufferSize); zero
 * without memory. */
PETRI_NATIVE (make_upcall)
{
  static PetriKnownField parameters = { LINKER "$CallRegs", "argRegs" },
                         results = { LINKER "$CallRegs", "retRegs" };
  gpointer address;
  Upcall *self = ffi_closure_alloc (sizeof *self, &address);

  if (self == NULL)
    return PETRI_VOID;
  petri_foreign_signature_init (&self->signature, thread,
                                petri_get_ref (thread, arguments[2].ref, &parameters),
                                petri_get_ref (thread, arguments[2].ref, &results));
  self->target = petri_root_new (PETRI_TABLE_GLOBAL, arguments[0].ref);
  ffi_prep_closure_loc (&self->closure, &self->signature.interface, run_upcall, self, address);

  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);
  if (by_address == NULL)
    by_address = g_hash_table_new (NULL, NULL);
  g_hash_table_insert (by_address, address, self);
  return PETRI_LONG (address);
}

PETRI_NATIVES (linker, LINKER, { "makeUpcallStub", make_upcall });

PETRI_NATIVE (free_upcall)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);
  Upcall *self;

  if (!g_hash_table_steal_extended (by_address, GSIZE_TO_POINTER (arguments[0].j), NULL,
                                    (gpointer *) &self))
    return PETRI_BOOLEAN (FALSE);
  petri_root_free (self->target);
  petri_foreign_signature_clear (&self->signature);
  ffi_closure_free (self);
  return PETRI_BOOLEAN (TRUE);
}

PETRI_NATIVES (stubs, "jdk/internal/foreign/abi/UpcallStubs", { "freeUpcallStub0", free_upcall });
