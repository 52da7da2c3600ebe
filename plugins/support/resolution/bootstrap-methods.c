/* The BootstrapMethods attribute, whose entries differ in length and so need an index. */
#include <petri/resolution.h>

static const guint8 **
index_bootstrap_methods (PetriClass *klass)
{
  PetriReader reader = petri_reader_open (petri_class_get_attribute (klass, "BootstrapMethods"));
  guint count = petri_reader_u16 (&reader);
  const guint8 **methods = PETRI_CLASS_NEW (klass, const guint8 *, count);

  for (guint i = 0; i < count; i++)
    {
      methods[i] = petri_reader_take (&reader, 2).data;
      petri_reader_take (&reader, 2 * petri_reader_u16 (&reader));
    }
  return methods;
}

PetriBootstrapMethod
petri_pool_get_bootstrap_method (PetriClass *klass, guint number)
{
  /* No pool has an entry 0, so its cache is free. */
  gpointer *cache = petri_pool_get_cache (klass, 0);

  if (g_atomic_pointer_get (cache) == NULL)
    g_atomic_pointer_set (cache, index_bootstrap_methods (klass));

  const guint8 *method = ((const guint8 **) *cache)[number];
  return (PetriBootstrapMethod){ petri_read_u16 (method), petri_read_u16 (method + 2), method + 4 };
}
