/* Deriving a class from a class file (JVMS 5.3.5). */
#include "classes-private.h"

/* A class that waits for one of its supertypes to load. */
typedef struct
{
  const PetriThread *thread;
  const PetriClass *klass;
  const char *supertype;
} Derivation;

PetriBaseClasses petri_base_classes;

static GSList *derivations; /* of all threads, under petri_classes_lock */
static guint hidden_class_count;

/* The classes loaded before there was a class Class to make their mirrors from. */
static GPtrArray *mirrorless;

static gboolean
settle_name (PetriThread *thread, PetriClass *klass, const PetriDefinition *definition)
{
  const char *name = definition->name != NULL ? definition->name : klass->name;

  if (!definition->is_hidden && !g_str_equal (name, klass->name))
    return petri_throw (thread, PETRI_NO_CLASS_ERROR, "%s (wrong name: %s)", name, klass->name);

  if (!klass->loader->is_privileged && g_str_has_prefix (name, "java/"))
    {
      g_autofree char *package = g_strdelimit (g_path_get_dirname (name), "/", '.');
      return petri_throw (thread, "java/lang/SecurityException", "Prohibited package name: %s",
                          package);
    }

  /* HotSpot's suffix is an address. A count looks the same, and is the same in every run. */
  if (definition->is_hidden)
    petri_class_take_name (
        klass, g_strdup_printf ("%s+0x%016x", name, g_atomic_int_add (&hidden_class_count, 1) + 1));
  return TRUE;
}

static const Derivation *
find_derivation (const PetriLoader *loader, const char *name)
{
  for (const GSList *link = derivations; link != NULL; link = link->next)
    {
      const Derivation *each = link->data;
      if (each->klass->name == name && each->klass->loader == loader)
        return each;
    }
  return NULL;
}

/* Whether the supertype waits for the class in turn. Two threads may each hold a part of the
 * circle, and with it the lock that the other would ask its loader for. */
static gboolean
closes_circle (Derivation start)
{
  const char *name = start.supertype;

  for (guint steps = 0; name != start.klass->name; steps++)
    {
      const Derivation *waiting = find_derivation (start.klass->loader, name);
      if (waiting == NULL || steps > g_slist_length (derivations))
        return FALSE;
      if (waiting->thread == start.thread)
        break;
      name = waiting->supertype;
    }
  return TRUE;
}

static PetriClass *
load_supertype (PetriThread *thread, PetriClass *klass, guint index, const char *role)
{
  const char *name = petri_pool_get_class_name (klass, index);

  if (name == NULL || name[0] == '[')
    {
      petri_throw (thread, PETRI_CLASS_FORMAT_ERROR, "Invalid %s index %u in class file %s", role,
                   index, klass->name);
      return NULL;
    }

  PetriClass *super = petri_loader_find_loaded (klass->loader, name);
  if (super != NULL)
    return super;

  Derivation derivation = { thread, klass, name };
  g_mutex_lock (&petri_classes_lock);
  gboolean is_circular = closes_circle (derivation);
  derivations = g_slist_prepend (derivations, &derivation);
  g_mutex_unlock (&petri_classes_lock);

  g_autofree char *reason = petri_events_are_wanted (PETRI_EVENT_DELEGATION)
                                ? g_strdup_printf ("the %s of %s", role, klass->name)
                                : NULL;
  if (is_circular)
    petri_throw (thread, "java/lang/ClassCircularityError", "%s", name);
  else
    super = petri_loader_require_for (thread, klass->loader, name, reason);

  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&petri_classes_lock);
  derivations = g_slist_remove (derivations, &derivation);
  return super;
}

static gboolean
load_supertypes (PetriThread *thread, PetriClass *klass)
{
  const PetriClassRecord *record = petri_class_get_record (klass);
  const guint8 *indices = record->file.data + record->supertypes_offset;
  guint count = petri_read_u16 (indices + 2);

  klass->interfaces = PETRI_CLASS_NEW (klass, PetriClass *, count);
  for (; klass->interface_count < count; klass->interface_count++)
    {
      guint index = petri_read_u16 (indices + 4 + (gsize) 2 * klass->interface_count);
      PetriClass *interface = load_supertype (thread, klass, index, "superinterface");
      if (interface == NULL)
        return FALSE;
      klass->interfaces[klass->interface_count] = interface;
    }

  if (klass->loader == petri_boot_loader && g_str_equal (klass->name, "java/lang/Object"))
    return TRUE;
  klass->super = load_supertype (thread, klass, petri_read_u16 (indices), "superclass");
  return klass->super != NULL;
}

static gboolean
join_nest (PetriThread *thread, PetriClass *klass, PetriClass *host)
{
  klass->nest_host = host != NULL ? host : klass;
  return host == NULL || (host->flags & PETRI_CLASS_PERMANENT)
         || petri_class_keep (thread, klass, petri_class_get_mirror (host)) != NULL;
}

static gboolean
build (PetriThread *thread, PetriClass *klass, const PetriDefinition *definition)
{
  if (!petri_class_parse (thread, klass, definition->name)
      || !settle_name (thread, klass, definition) || !load_supertypes (thread, klass))
    return FALSE;

  petri_vm.library->loading->amend_class (klass);
  if (definition->redefined != NULL)
    klass->id = definition->redefined->id;
  else if (!petri_class_lay_out (thread, klass))
    return FALSE;
  petri_class_fill_supertypes (klass, klass->super, klass->interfaces, klass->interface_count,
                               !petri_class_is_interface (klass));

  if (definition->redefined != NULL)
    return TRUE;
  if (mirrorless != NULL)
    {
      g_ptr_array_add (mirrorless, klass);
      return TRUE;
    }

  /* Access to the supertypes depends on the class's module, which its mirror knows. */
  gboolean is_trusted =
      klass->loader == petri_boot_loader && petri_get_verifier (klass->loader) == NULL;
  return petri_class_create_mirror (thread, klass, definition)
         && (is_trusted || petri_class_check_supertypes (thread, klass))
         && (!definition->is_hidden || join_nest (thread, klass, definition->nest_host));
}

/* Returns the class that now has the name: @klass, or one that came first. */
static PetriClass *
install (PetriThread *thread, PetriClass *klass, const PetriDefinition *definition)
{
  PetriClassRecord *record = petri_class_get_record (klass);
  if (definition->redefined != NULL)
    {
      record->resolved[record->this_index] = definition->redefined;
      record->is_being_built = FALSE;
      return klass;
    }

  PetriClass *first =
      definition->is_hidden ? NULL : petri_loader_find_loaded (klass->loader, klass->name);
  if (first != NULL)
    return first;

  if (klass->loader != petri_boot_loader && (!definition->is_hidden || definition->is_strong)
      && !petri_vm.library->loading->add_class (thread, klass))
    return NULL;
  if (!definition->is_hidden)
    return petri_loader_record (thread, klass->loader, klass);

  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&petri_classes_lock);
  petri_class_publish (klass);
  return klass;
}

static PetriClass *
new_class (const PetriDefinition *definition)
{
  PetriLoader *loader = definition->loader;
  gboolean is_permanent = loader->is_permanent && (!definition->is_hidden || definition->is_strong);
  PetriClass *klass =
      petri_class_new (loader, (is_permanent ? PETRI_CLASS_PERMANENT : 0)
                                   | (definition->bytes_are_permanent ? 0 : PETRI_CLASS_OWNS_FILE));
  PetriClassRecord *record = petri_class_get_record (klass);

  if (definition->is_hidden)
    klass->flags |= PETRI_CLASS_HIDDEN;
  if (definition->is_privileged || loader->is_privileged)
    klass->flags |= PETRI_CLASS_PRIVILEGED;
  if (definition->source != NULL)
    {
      gsize size = strlen (definition->source) + 1;
      klass->source = memcpy (petri_class_allocate (klass, size), definition->source, size);
    }
  record->file = (PetriBytes){ definition->bytes, (guint32) definition->length };
  if (!definition->bytes_are_permanent)
    petri_vm.library->metadata->count (klass, (gssize) definition->length);
  return klass;
}

/* Takes the definition's bytes. If a class has the name already, gives that one if it @may_exist.
 */
static PetriClass *
derive (PetriThread *thread, PetriDefinition *definition, gboolean may_exist)
{
  g_auto (PetriScope) scope = petri_scope_open (thread);
  PetriTransformation *transformation = petri_vm.library->loading->transform (thread, definition);
  PetriClass *klass = new_class (definition);

  klass->transformation = transformation;
  PetriClass *result =
      build (thread, klass, definition) ? install (thread, klass, definition) : NULL;

  if (result != NULL && result != klass && !may_exist)
    {
      petri_throw_duplicate (thread, definition->loader, klass);
      result = NULL;
    }
  if (result != klass)
    petri_class_abandon (klass);
  else if (mirrorless == NULL && definition->redefined == NULL)
    petri_publish_class_event ((PetriClassEvent){ PETRI_CLASS_STEP_LOAD, klass });
  return result;
}

PetriClass *
petri_define_class (PetriThread *thread, const PetriDefinition *definition)
{
  g_auto (PetriScope) scope = petri_scope_open (thread);
  PetriDefinition own = *definition;
  guint8 *bytes = petri_metadata_allocate (definition->length + 1);

  /* First of all, since they may lie in the heap. */
  own.bytes = memcpy (bytes, definition->bytes, definition->length);
  own.bytes_are_permanent = FALSE;
  if (own.loader != petri_boot_loader)
    petri_handle_new (thread, *own.loader->object);
  if (own.nest_host != NULL)
    petri_handle_new (thread, petri_class_get_mirror (own.nest_host));
  if (!petri_vm.library->metadata->make_room (thread, 2 * own.length + sizeof (PetriClassRecord)))
    {
      g_free (bytes);
      return NULL;
    }
  return derive (thread, &own, FALSE);
}

/* Boot classes may pass the metadata limit: they are few, and handling the error needs them. */
PetriClass *
petri_define_boot_class (PetriThread *thread, const char *name)
{
  PetriDefinition definition = { .loader = petri_boot_loader, .name = name };

  if (!petri_vm.library->loading->read_boot_class (thread, &definition))
    return NULL;
  return derive (thread, &definition, TRUE);
}

static PetriClass *
load_base_class (PetriThread *thread, const char *name)
{
  PetriClass *klass = petri_loader_load (thread, petri_boot_loader, name);

  if (klass == NULL)
    petri_vm_fail ("the class library has no %s", name);
  return klass;
}

gboolean
petri_classes_boot (PetriThread *thread)
{
  g_auto (PetriScope) scope = petri_scope_open (thread);
  g_autoptr (GPtrArray) first_classes = g_ptr_array_new ();
  PetriBaseClasses *base = &petri_base_classes;

  mirrorless = first_classes;
  base->object = load_base_class (thread, "java/lang/Object");
  base->class = load_base_class (thread, "java/lang/Class");
  base->string = load_base_class (thread, "java/lang/String");
  base->throwable = load_base_class (thread, "java/lang/Throwable");
  base->cloneable = load_base_class (thread, "java/lang/Cloneable");
  base->serializable = load_base_class (thread, "java/io/Serializable");
  mirrorless = NULL;

  petri_mirrors_start ();
  for (guint i = 0; i < first_classes->len; i++)
    {
      if (!petri_class_create_mirror (thread, first_classes->pdata[i], NULL))
        return FALSE;
      petri_publish_class_event (
          (PetriClassEvent){ PETRI_CLASS_STEP_LOAD, first_classes->pdata[i] });
    }

  /* Arrays share Object's vtable, and mirrors are instances already. */
  return petri_class_link (thread, base->object) && petri_primitives_create (thread)
         && (base->object_array = petri_class_get_array_class (thread, base->object)) != NULL
         && petri_class_link (thread, base->class) && petri_class_link (thread, base->string);
}
