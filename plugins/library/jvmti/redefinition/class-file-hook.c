/* ClassFileLoadHook: each agent in turn may replace a class file before it is parsed. Those that
 * can retransform come last, and only they are asked again when a class is retransformed. */
#include "../posting.h"
#include "modules/modules.h"
#include "redefinition.h"

typedef struct
{
  PetriThread *thread; /* NULL while the class library is too young for JNI */
  PetriDefinition *definition;
  GString *agents;
  PetriTransformation *result; /* NULL until it has a base */
} Chain;

static PetriTransformation *
new_transformation (const guint8 *base, gsize length)
{
  PetriTransformation *self = g_malloc0 (sizeof *self + length);

  if (base != NULL)
    self->base = (PetriBytes){ memcpy (self + 1, base, length), (guint32) length };
  return self;
}

static void
replace_bytes (Chain *self, const PetriJvmtiEnv *env, guint8 *bytes, jint length)
{
  PetriDefinition *definition = self->definition;

  if (env->capabilities.named.can_retransform_classes && self->result == NULL)
    self->result = new_transformation (definition->bytes, definition->length);
  if ((gsize) length != definition->length || memcmp (bytes, definition->bytes, length) != 0)
    g_string_append_printf (self->agents, "%s%s", self->agents->len > 0 ? ", " : "", env->agent);
  if (!definition->bytes_are_permanent)
    g_free ((gpointer) definition->bytes);
  definition->bytes = bytes;
  definition->length = length;
  definition->bytes_are_permanent = FALSE;
}

static void
ask_agent (Chain *self, PetriJvmtiPost *post)
{
  PetriThread *thread = self->thread;
  const PetriDefinition *definition = self->definition;
  const PetriMirrorFields *fields = definition->library_data;
  jclass redefined = petri_jni_new_local_class (thread, definition->redefined);
  jobject loader = petri_jni_new_local (thread, petri_loader_get_object (definition->loader));
  jobject domain = fields != NULL ? petri_jni_new_local (thread, *fields->protection_domain) : NULL;
  guint8 *bytes = NULL;
  jint length = 0;

  PETRI_JVMTI_CALL (post, jvmtiEventClassFileLoadHook, post->jni, redefined, loader,
                    definition->name, domain, (jint) definition->length, definition->bytes, &length,
                    &bytes);
  if (bytes != NULL && bytes != definition->bytes)
    replace_bytes (self, post->env, bytes, MAX (length, 0));
}

static void
ask_agents (Chain *self, gboolean can_retransform)
{
  PetriThread *thread = self->thread;

  PETRI_JVMTI_FOR_LISTENERS (post, thread, JVMTI_EVENT_CLASS_FILE_LOAD_HOOK)
    {
      jvmtiCapabilities can = post.env->capabilities.named;

      if (can.can_retransform_classes == can_retransform
          && (thread != NULL
              || (can.can_generate_all_class_hook_events
                  && can.can_generate_early_class_hook_events)))
        ask_agent (self, &post);
    }
}

/* The new code may call the agent's classes, which are in unnamed modules. */
static void
let_module_read_agents (PetriThread *thread, const PetriDefinition *definition)
{
  static PetriKnownMethod transformed = { "jdk/internal/module/Modules", "transformedByAgent",
                                          "(Ljava/lang/Module;)V" };
  const char *slash = definition->name != NULL ? strrchr (definition->name, '/') : NULL;

  if (slash == NULL)
    return;

  g_autofree char *name = g_strndup (definition->name, slash - definition->name);
  g_mutex_lock (&petri_modules_lock);
  const PetriPackage *package = petri_modules_find_package (definition->loader, name);
  g_mutex_unlock (&petri_modules_lock);

  PetriModule *module = package != NULL ? package->module : NULL;
  if (module == NULL || module->name == NULL || g_atomic_int_exchange (&module->reads_agents, TRUE))
    return;
  petri_call_known (thread, &transformed,
                    PETRI_ARGUMENTS ({ .ref = petri_module_get_object (thread, module) }));
  if (petri_take_exception (thread) != PETRI_NULL)
    g_atomic_int_set (&module->reads_agents, FALSE);
}

static PetriTransformation *
transform (PetriThread *thread, PetriDefinition *definition)
{
  gboolean has_jni = petri_jvmti_phase >= PETRI_PHASE_START;
  const PetriRedefinition *redefinition =
      definition->redefined != NULL ? definition->library_data : NULL;

  if (!petri_jvmti_is_wanted (JVMTI_EVENT_CLASS_FILE_LOAD_HOOK) || definition->is_hidden
      || (has_jni && thread->object == PETRI_NULL))
    return NULL;

  g_autoptr (GString) agents = g_string_new (NULL);
  Chain chain = { has_jni ? thread : NULL, definition, agents };
  if (redefinition == NULL || !redefinition->is_retransformation)
    ask_agents (&chain, FALSE);
  ask_agents (&chain, TRUE);
  if (agents->len == 0)
    return chain.result;

  if (has_jni)
    let_module_read_agents (thread, definition);
  if (chain.result == NULL)
    chain.result = new_transformation (NULL, 0);
  chain.result->agents = g_intern_string (agents->str);
  return chain.result;
}

static void
start (PetriJvmtiTable *table)
{
  petri_agent_hooks.transform = transform;
}

const PetriJvmtiArea petri_jvmti_class_file_hook_area = {
  start,
  .capabilities = { .named = { .can_generate_all_class_hook_events = 1 } },
  .onload_capabilities = { .named = { .can_generate_early_class_hook_events = 1 } },
};
