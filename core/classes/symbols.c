/* The symbol table. Symbols are counted, so that they go with the last class that uses them. */
#include "classes-private.h"

#include <petri/symbols.h>

typedef struct Symbol
{
  struct Symbol *next;
  guint32 hash;
  guint32 length;
  guint32 use_count;
  char text[];
} Symbol;

#define INITIAL_BUCKET_COUNT 16384
#define PERMANENT G_MAXUINT32

PetriSymbols petri_symbols;

/* A table of our own, since a class file's names do not end in a zero, and start-up is mostly
 * spent here. */
static GMutex lock;
static Symbol *initial_buckets[INITIAL_BUCKET_COUNT];
static Symbol **buckets = initial_buckets;
static gsize bucket_count = INITIAL_BUCKET_COUNT;
static gsize symbol_count;

static Symbol *
get_symbol (const char *text)
{
  return (Symbol *) (text - offsetof (Symbol, text));
}

static guint64
mix (guint64 hash, guint64 word)
{
  hash = (hash ^ word) * G_GUINT64_CONSTANT (0x9e3779b97f4a7c15);
  return hash ^ hash >> 32;
}

static guint32
hash_text (const char *text, gsize length)
{
  guint64 hash = length;
  guint64 word = 0;

  if (length < sizeof word)
    for (gsize i = 0; i < length; i++)
      word = word << 8 | (guint8) text[i];
  else
    {
      for (gsize i = 0; i + sizeof word < length; i += sizeof word)
        {
          memcpy (&word, text + i, sizeof word);
          hash = mix (hash, word);
        }
      memcpy (&word, text + length - sizeof word, sizeof word);
    }
  return (guint32) mix (mix (hash, word), 0);
}

/* The link that holds the symbol, or the empty one at the end of its chain. */
static Symbol **
find_link (const char *text, gsize length, guint32 hash)
{
  Symbol **link = &buckets[hash & (bucket_count - 1)];

  while (*link != NULL
         && ((*link)->hash != hash || (*link)->length != length
             || memcmp ((*link)->text, text, length) != 0))
    link = &(*link)->next;
  return link;
}

static void
grow (void)
{
  gsize new_count = bucket_count * 2;
  Symbol **new_buckets = petri_metadata_allocate (new_count * sizeof (Symbol *));

  for (gsize i = 0; i < bucket_count; i++)
    while (buckets[i] != NULL)
      {
        Symbol *symbol = buckets[i];
        Symbol **bucket = &new_buckets[symbol->hash & (new_count - 1)];
        buckets[i] = symbol->next;
        symbol->next = *bucket;
        *bucket = symbol;
      }
  if (buckets != initial_buckets)
    g_free (buckets);
  buckets = new_buckets;
  bucket_count = new_count;
}

const char *
petri_symbol_acquire (const char *text, gsize length, gboolean is_permanent)
{
  guint32 hash = hash_text (text, length);

  g_mutex_lock (&lock);
  Symbol **link = find_link (text, length, hash);
  Symbol *symbol = *link;
  if (symbol == NULL)
    {
      gsize size = offsetof (Symbol, text) + length + 1;
      symbol = *link =
          is_permanent ? petri_metadata_allocate_permanent (size) : petri_metadata_allocate (size);
      symbol->hash = hash;
      symbol->length = (guint32) length;
      memcpy (symbol->text, text, length);
      if (++symbol_count > bucket_count)
        grow ();
    }
  if (symbol->use_count != PERMANENT)
    symbol->use_count = is_permanent ? PERMANENT : symbol->use_count + 1;
  g_mutex_unlock (&lock);
  return symbol->text;
}

const char *
petri_symbol_intern (const char *text)
{
  return petri_symbol_acquire (text, strlen (text), TRUE);
}

/* The last use goes only in a pause, so what petri_symbol_find () gives is good until then. */
void
petri_symbol_release (const char *text)
{
  Symbol *symbol = get_symbol (text);

  g_mutex_lock (&lock);
  if (symbol->use_count != PERMANENT && --symbol->use_count == 0)
    {
      *find_link (text, symbol->length, symbol->hash) = symbol->next;
      symbol_count--;
      g_free (symbol);
    }
  g_mutex_unlock (&lock);
}

const char *
petri_symbol_find (const char *text)
{
  gsize length = strlen (text);
  guint32 hash = hash_text (text, length);

  g_mutex_lock (&lock);
  Symbol *symbol = *find_link (text, length, hash);
  g_mutex_unlock (&lock);
  return symbol != NULL ? symbol->text : NULL;
}

guint32
petri_symbol_get_hash (const char *symbol)
{
  return get_symbol (symbol)->hash;
}

void
petri_symbols_start (void)
{
  petri_symbols = (PetriSymbols){
    .constructor = petri_symbol_intern ("<init>"),
    .initialiser = petri_symbol_intern ("<clinit>"),
    .no_arguments = petri_symbol_intern ("()V"),
  };
}
