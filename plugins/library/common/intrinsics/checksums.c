/* Leaf functions for CRC-32, CRC-32C and Adler-32, on ISA-L. */
#include "leaves.h"
#include <isa-l/crc.h>
#include <isa-l/igzip_lib.h>
#include <processor.h>

/* For fewer bytes than this, ISA-L's portable functions are the quicker. */
#define SHORTEST_FOR_VECTORS 8

static guint32
update_crc32 (guint32 checksum, const guint8 *bytes, gint32 size)
{
  if (size < SHORTEST_FOR_VECTORS)
    return crc32_gzip_refl_base (checksum, (guint8 *) bytes, size);
  checksum = crc32_gzip_refl (checksum, bytes, size);
  petri_vectors_clear_upper_halves ();
  return checksum;
}

static guint32
update_crc32c (guint32 remainder, const guint8 *bytes, gint32 size)
{
  if (size < SHORTEST_FOR_VECTORS)
    return crc32_iscsi_base ((guint8 *) bytes, size, remainder);
  remainder = crc32_iscsi ((guint8 *) bytes, size, remainder);
  petri_vectors_clear_upper_halves ();
  return remainder;
}

static guint32
update_adler32 (guint32 checksum, const guint8 *bytes, gint32 size)
{
  checksum = isal_adler32 (checksum, bytes, size);
  petri_vectors_clear_upper_halves ();
  return checksum;
}

/* (checksum, byte) */
LEAF (crc32_of_byte)
{
  return give (result, update_crc32 (arguments[0].i, &(guint8){ arguments[1].i }, 1));
}

/* The first takes (checksum, array, start, count), and the second an address for the array. */
#define CHECKSUM_LEAVES(name)                                                                     \
  LEAF (name##_of_array)                                                                          \
  {                                                                                               \
    const guint8 *bytes = get_elements (arguments[1].ref, arguments[2].i, arguments[3].i, 1);     \
                                                                                                  \
    return bytes != NULL && give (result, update_##name (arguments[0].i, bytes, arguments[3].i)); \
  }                                                                                               \
  LEAF (name##_of_memory)                                                                         \
  {                                                                                               \
    const guint8 *bytes = (const guint8 *) arguments[1].j + arguments[3].i;                       \
                                                                                                  \
    return give (result, update_##name (arguments[0].i, bytes, arguments[4].i));                  \
  }

CHECKSUM_LEAVES (crc32)
CHECKSUM_LEAVES (adler32)

/* (remainder, array, start, end) */
LEAF (crc32c_of_array)
{
  gint32 count = arguments[3].i - arguments[2].i;
  const guint8 *bytes = get_span (arguments[1].ref, arguments[2].i, count, 1);

  return bytes != NULL && give (result, update_crc32c (arguments[0].i, bytes, count));
}

/* (remainder, address, start, end) */
LEAF (crc32c_of_memory)
{
  return give (result,
               update_crc32c (arguments[0].i, (const guint8 *) arguments[1].j + arguments[3].i,
                              arguments[4].i - arguments[3].i));
}

const PetriLeafMethod petri_crc32_leaves[] = {
  { "update", "(II)I", crc32_of_byte, TRUE },
  { "updateBytes0", "(I[BII)I", crc32_of_array, TRUE },
  { "updateByteBuffer0", "(IJII)I", crc32_of_memory, TRUE },
  { 0 },
};

const PetriLeafMethod petri_crc32c_leaves[] = {
  { "updateBytes", "(I[BII)I", crc32c_of_array, TRUE },
  { "updateDirectByteBuffer", "(IJII)I", crc32c_of_memory, TRUE },
  { 0 },
};

const PetriLeafMethod petri_adler32_leaves[] = {
  { "updateBytes", "(I[BII)I", adler32_of_array, TRUE },
  { "updateByteBuffer", "(IJII)I", adler32_of_memory, TRUE },
  { 0 },
};
