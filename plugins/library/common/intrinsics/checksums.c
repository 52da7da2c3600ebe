/* Leaf functions for CRC-32 and CRC-32C, on ISA-L. */
#include "leaves.h"
#include <isa-l/crc.h>
#include <processor.h>

static guint32
update_crc32 (guint32 checksum, const guint8 *bytes, gint32 size)
{
  checksum = crc32_gzip_refl (checksum, bytes, size);
  petri_vectors_clear_upper_halves ();
  return checksum;
}

static guint32
update_crc32c (guint32 remainder, const guint8 *bytes, gint32 size)
{
  remainder = crc32_iscsi ((guint8 *) bytes, size, remainder);
  petri_vectors_clear_upper_halves ();
  return remainder;
}

/* (checksum, byte) */
LEAF (crc32_of_byte)
{
  return give (result, update_crc32 (arguments[0].i, &(guint8){ arguments[1].i }, 1));
}

/* (checksum, array, start, count) */
LEAF (crc32_of_array)
{
  const guint8 *bytes = get_span (arguments[1].ref, arguments[2].i, arguments[3].i, 1);

  return bytes != NULL && give (result, update_crc32 (arguments[0].i, bytes, arguments[3].i));
}

/* (checksum, address, start, count) */
LEAF (crc32_of_memory)
{
  return give (result,
               update_crc32 (arguments[0].i, (const guint8 *) arguments[1].j + arguments[3].i,
                             arguments[4].i));
}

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
