/* Leaf functions for Base64. OpenSSL knows only the usual alphabet, so text in the one for URLs is
 * translated. Work goes through a buffer, since OpenSSL writes a zero after what it has encoded. */
#include "intrinsics/blocks.h"
#include "intrinsics/leaves.h"

#include <openssl/evp.h>
#include <petri/scheduler.h>

#define GROUPS 512 /* of three bytes, or four letters, at a time */

/* The two last digits of each alphabet, by whether it is the one for URLs. */
static const guint8 signs[2][2] = { { '+', '/' }, { '-', '_' } };

INLINE void
translate (guint8 *restrict to, const guint8 *from, gsize count, gboolean to_url)
{
  for (gsize i = 0; i < count; i++)
    to[i] = from[i] == signs[!to_url][0]   ? signs[to_url][0]
            : from[i] == signs[!to_url][1] ? signs[to_url][1]
                                           : from[i];
}

/* (encoder, bytes, start, end, text, its start, whether for URLs) */
VECTOR_LEAF (encode)
{
  gint32 size = arguments[3].i - arguments[2].i;
  const guint8 *from = get_elements (arguments[1].ref, arguments[2].i, size, 1);
  gsize groups = size / 3;
  guint8 *to =
      get_elements (arguments[4].ref, arguments[5].i, (gint32) MIN (4 * groups, G_MAXINT32), 1);
  guint8 letters[4 * GROUPS + 1];

  if (from == NULL || to == NULL || size % 3 != 0 || arguments[1].ref == arguments[4].ref)
    return FALSE;
  for (gsize done = 0; done < groups; done += GROUPS)
    {
      gsize count =
          EVP_EncodeBlock (letters, from + 3 * done, 3 * (int) MIN (groups - done, GROUPS));

      if (arguments[6].i)
        translate (to + 4 * done, letters, count, TRUE);
      else
        memcpy (to + 4 * done, letters, count);
    }
  return TRUE;
}

INLINE gboolean
are_digits (Operands operands, gsize start, gsize width)
{
  guint8 others = 0;

  for (gsize i = start; i < start + width; i++)
    {
      guint8 letter = ((const guint8 *) operands.first)[i];

      others |= ((guint8) ((letter | 0x20) - 'a') > 'z' - 'a') & ((guint8) (letter - '0') > 9)
                & (letter != (guint8) operands.values[0]) & (letter != (guint8) operands.values[1]);
    }
  return others == 0;
}

/* (decoder, text, start, end, bytes, their start, whether for URLs, ...). Decodes whole groups as
 * far as the first that has anything but digits, and gives the number of bytes. */
VECTOR_LEAF (decode)
{
  gint32 length = arguments[3].i - arguments[2].i;
  gboolean is_url = arguments[6].i != 0;
  Operands text = { get_elements (arguments[1].ref, arguments[2].i, length, 1),
                    .values = { signs[is_url][0], signs[is_url][1] } };
  guint8 letters[4 * GROUPS];

  if (text.first == NULL || arguments[1].ref == arguments[4].ref)
    return FALSE;

  gsize groups = pass_blocks (are_digits, text, 0, length) / 4;
  guint8 *to = get_elements (arguments[4].ref, arguments[5].i, (gint32) (3 * groups), 1);
  if (to == NULL)
    return FALSE;
  for (gsize done = 0; done < groups; done += GROUPS)
    {
      const guint8 *from = (const guint8 *) text.first + 4 * done;
      gsize count = 4 * MIN (groups - done, GROUPS);

      if (is_url)
        translate (letters, from, count, FALSE);
      if (EVP_DecodeBlock (to + 3 * done, is_url ? letters : from, (int) count) < 0)
        return FALSE;
    }
  return give (result, (gint64) (3 * groups));
}

static PetriLeafMethod leaves[] = {
  { "encodeBlock", "([BII[BIZ)V", encode, TRUE, PETRI_TYPE_BYTE },
  { "decodeBlock", "([BII[BIZZ)I", decode, TRUE, PETRI_TYPE_BYTE },
  { 0 },
};

const PetriLeafMethod *
petri_accelerator_find_leaves (PetriClass *klass)
{
  /* Where vectors have masks, the vectoriser makes a faster encoder of the library's own loop. */
  if (g_str_has_suffix (klass->name, "Encoder"))
    leaves[0].suits_compiler = !petri_has_short_spans () || petri_scheduler_is_deterministic ();
  return leaves;
}
