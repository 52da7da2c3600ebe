/* The commands about classes and their loaders. None reaches a safepoint, so nothing unloads. */
#include "commands.h"

#include <petri/loader.h>
#include <petri/metadata.h>

#define KB 1024

static void
add_to_array (gpointer element, gpointer array)
{
  g_ptr_array_add (array, element);
}

static GPtrArray *
list_loaders (void)
{
  GPtrArray *loaders = g_ptr_array_new ();

  petri_loaders_foreach ((void (*) (PetriLoader *, gpointer)) add_to_array, loaders);
  return loaders;
}

static void
add_class (PetriClass *klass, gpointer classes)
{
  if (!petri_class_is_array (klass) && !petri_class_is_primitive (klass))
    g_ptr_array_add (classes, klass);
}

static GPtrArray *
list_classes (void)
{
  GPtrArray *classes = g_ptr_array_new ();

  petri_classes_foreach (add_class, classes);
  return classes;
}

/* The elements of an array by the pointer at @offset in each, as GPtrArrays in the same order. */
static GHashTable *
group_by (GPtrArray *owned_elements, glong offset)
{
  g_autoptr (GPtrArray) elements = owned_elements;
  GHashTable *groups = g_hash_table_new_full (NULL, NULL, NULL, (GDestroyNotify) g_ptr_array_unref);

  for (guint i = 0; i < elements->len; i++)
    {
      gpointer key = G_STRUCT_MEMBER (gpointer, elements->pdata[i], offset);

      if (!g_hash_table_contains (groups, key))
        g_hash_table_insert (groups, key, g_ptr_array_new ());
      g_ptr_array_add (g_hash_table_lookup (groups, key), elements->pdata[i]);
    }
  return groups;
}

static const GPtrArray *
get_group (GHashTable *groups, gconstpointer key)
{
  static const GPtrArray empty;

  return (groups != NULL ? g_hash_table_lookup (groups, key) : NULL) ?: &empty;
}

typedef void (*AppendNode) (GString *text, gpointer node, guint depth, gpointer data);

/* Depth first, with a stack of its own, since a program may make a chain of any length. */
static void
append_tree (GString *text, GHashTable *children, gpointer root, guint root_depth,
             AppendNode append, gpointer data)
{
  g_autoptr (GQueue) pending = g_queue_new ();

  g_queue_push_head (pending, GUINT_TO_POINTER (root_depth));
  g_queue_push_head (pending, root);
  for (gpointer node; (node = g_queue_pop_head (pending)) != NULL;)
    {
      guint depth = GPOINTER_TO_UINT (g_queue_pop_head (pending));
      const GPtrArray *below = get_group (children, node);

      append (text, node, depth, data);
      for (guint i = below->len; i-- > 0;)
        {
          g_queue_push_head (pending, GUINT_TO_POINTER (depth + 1));
          g_queue_push_head (pending, below->pdata[i]);
        }
    }
}

static char *
dup_loader_type (const PetriLoader *loader)
{
  return loader->object != NULL && *loader->object != PETRI_NULL
             ? petri_class_dup_java_name (petri_ref_get_class (*loader->object))
             : g_strdup ("<boot class loader>");
}

static void
append_loader (GString *text, gpointer node, guint depth, gpointer classes_by_loader)
{
  const PetriLoader *loader = node;
  const GPtrArray *classes = get_group (classes_by_loader, loader);
  g_autofree char *type = dup_loader_type (loader);
  int indent = (int) MIN (depth, 40) * 6;

  g_string_append_printf (text, "%*s+-- %s, %s (%u classes)\n", indent, "", loader->name, type,
                          loader->class_count);
  for (guint i = 0; i < classes->len; i++)
    {
      g_autofree char *name = petri_class_dup_java_name (classes->pdata[i]);

      g_string_append_printf (text, "%*s      %s\n", indent, "", name);
    }
}

static gboolean
print_loaders (const PetriCommandCall *call, GError **error)
{
  g_autoptr (GHashTable) children = group_by (list_loaders (), offsetof (PetriLoader, parent));
  g_autoptr (GHashTable) classes =
      call->values[0] != NULL ? group_by (list_classes (), offsetof (PetriClass, loader)) : NULL;
  const GPtrArray *roots = get_group (children, NULL);

  for (guint i = 0; i < roots->len; i++)
    append_tree (call->output, children, roots->pdata[i], 0, append_loader, classes);
  return TRUE;
}

static gboolean
print_loader_statistics (const PetriCommandCall *call, GError **error)
{
  g_autoptr (GPtrArray) loaders = list_loaders ();
  gsize class_count = 0, bytes = 0;

  g_string_append_printf (call->output, "%-12s %8s %8s %10s  Type\n", "ClassLoader", "Parent",
                          "Classes", "Bytes");
  for (guint i = 0; i < loaders->len; i++)
    {
      const PetriLoader *loader = loaders->pdata[i];
      g_autofree char *type = dup_loader_type (loader);
      g_autofree char *parent =
          loader->parent != NULL ? g_strdup_printf ("%lu", loader->parent->serial) : g_strdup ("-");

      g_string_append_printf (call->output, "%-12lu %8s %8u %10zu  %s\n", loader->serial, parent,
                              loader->class_count, loader->metadata_bytes, type);
      class_count += loader->class_count;
      bytes += loader->metadata_bytes;
    }
  g_string_append_printf (call->output, "Total = %-13u %8zu %10zu\n", loaders->len, class_count,
                          bytes);
  return TRUE;
}

static void
append_class_line (GString *text, const PetriClass *klass, guint depth, const char *note)
{
  g_autofree char *name = petri_class_dup_java_name (klass);

  for (guint i = 0; i < MIN (depth, 40); i++)
    g_string_append (text, i + 1 < MIN (depth, 40) ? "|  " : "|--");
  g_string_append_printf (text, "%s/%s%s\n", name,
                          klass->loader == petri_boot_loader ? "null" : klass->loader->name, note);
}

static void
append_class (GString *text, gpointer node, guint depth, gpointer with_interfaces)
{
  const PetriClass *klass = node;

  append_class_line (text, klass, depth, petri_class_is_interface (klass) ? " (intf)" : "");
  for (guint i = 0; with_interfaces != NULL && i < klass->interface_count; i++)
    append_class_line (text, klass->interfaces[i], depth + 1, " (declared intf)");
}

static void
append_lineage (GString *text, PetriClass *klass, GHashTable *subclasses, gpointer with_interfaces)
{
  g_autoptr (GPtrArray) supers = g_ptr_array_new ();

  for (PetriClass *super = klass->super; super != NULL; super = super->super)
    g_ptr_array_add (supers, super);
  for (guint depth = 0; depth < supers->len; depth++)
    append_class (text, supers->pdata[supers->len - 1 - depth], depth, with_interfaces);
  append_tree (text, subclasses, klass, supers->len, append_class, with_interfaces);
}

static gboolean
print_hierarchy (const PetriCommandCall *call, GError **error)
{
  const char *wanted = call->values[0] ?: "java.lang.Object";
  g_autoptr (GPtrArray) classes = list_classes ();
  g_autoptr (GHashTable) subclasses =
      call->values[0] == NULL || call->values[2] != NULL
          ? group_by (g_ptr_array_ref (classes), offsetof (PetriClass, super))
          : NULL;
  gsize former_length = call->output->len;

  for (guint i = 0; i < classes->len; i++)
    {
      g_autofree char *name = petri_class_dup_java_name (classes->pdata[i]);

      if (g_str_equal (name, wanted))
        append_lineage (call->output, classes->pdata[i], subclasses, (gpointer) call->values[1]);
    }
  return call->output->len > former_length
         || PETRI_COMMAND_FAIL (error, "No class named %s is loaded", wanted);
}

static gboolean
print_metaspace (const PetriCommandCall *call, GError **error)
{
  PetriMetadataUsage usage = petri_metadata_get_usage ();
  g_autofree char *limit =
      usage.maximum != 0 ? g_strdup_printf ("%zuK", usage.maximum / KB) : g_strdup ("unlimited");

  g_string_append_printf (call->output,
                          "%s used %zuK, peak %zuK, max %s\n%lu classes loaded, %lu unloaded\n",
                          usage.area_name, usage.used / KB, usage.peak / KB, limit,
                          usage.loaded_count, usage.unloaded_count);
  return call->values[0] == NULL || print_loader_statistics (call, error);
}

const PetriCommand petri_class_commands[] = {
  { "VM.class_hierarchy", PETRI_NEEDS_THREAD, print_hierarchy,
    "Prints the loaded classes as a tree, each with its loader.",
    PETRI_PARAMETERS ({ "classname", PETRI_PARAMETER_OPTIONAL, "Only it and its superclasses" },
                      { "-i", PETRI_PARAMETER_SWITCH, "Add the interfaces that each declares" },
                      { "-s", PETRI_PARAMETER_SWITCH, "Add the subclasses of the named class" }) },
  { "VM.classloader_stats", PETRI_NEEDS_THREAD, print_loader_statistics,
    "Counts each loader's classes, and the bytes that they take." },
  { "VM.classloaders", PETRI_NEEDS_THREAD, print_loaders, "Prints the loaders as a tree.",
    PETRI_PARAMETERS ({ "show-classes", PETRI_PARAMETER_SWITCH, "Add each one's classes" },
                      { "verbose", PETRI_PARAMETER_SWITCH, "Has no effect" },
                      { "fold", PETRI_PARAMETER_SWITCH, "Has no effect" }) },
  { "VM.metaspace", PETRI_NEEDS_THREAD, print_metaspace, "Prints the memory that classes take.",
    PETRI_PARAMETERS ({ "show-loaders", PETRI_PARAMETER_SWITCH, "Add each loader's share" },
                      { "basic", PETRI_PARAMETER_SWITCH, "Has no effect" }) },
  {},
};
