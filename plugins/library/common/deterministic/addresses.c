/* Fixed addresses for native code and its constants. The system loads libraries at random places,
 * and foreign-function libraries, such as JRuby's, hash the addresses of functions and of libffi's
 * types, so even the bytes that they allocate would vary. */
#include "deterministic/replacements.h"
#include <dlfcn.h>
#include <errno.h>
#include <ffi.h>
#include <link.h>
#include <petri/vm.h>
#include <sys/mman.h>
#include <unistd.h>

/* Far from the heap, and from all that the system places. Libraries follow the table. */
#define TABLE_ADDRESS ((gsize) 1 << 42)
#define TABLE_LENGTH 65536
#define ROOM_PER_LIBRARY ((gsize) 1 << 30)
#define MAPPINGS_ADDRESS ((gsize) 1 << 45)
#define MAPPING_ALIGNMENT ((gsize) 2 << 20)
#define LARGEST_GAP ((gsize) 1 << 46)

/* What stands in for a function or a type. */
typedef struct
{
  gconstpointer original;
  union
  {
    guint8 jump[6];
    ffi_type type;
  };
} Proxy;

typedef struct
{
  gpointer start;
  gsize size;
} Gap;

static gpointer
reserve (gsize size)
{
  return mmap (NULL, size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
}

static void
release_gap (gpointer data)
{
  const Gap *gap = data;

  if (munmap (gap->start, gap->size) != 0)
    petri_vm_fail ("vm.deterministic cannot release addresses: %s", g_strerror (errno));
}

/* Linux puts a mapping in the highest gap that holds it, so this fills every gap above @ceiling. A
 * limit on address space prevents that, and then nothing stays filled. */
static GArray *
fill_gaps_above (gsize ceiling)
{
  GArray *gaps = g_array_new (FALSE, FALSE, sizeof (Gap));

  g_array_set_clear_func (gaps, release_gap);
  for (Gap gap = { .size = LARGEST_GAP }; gap.size >= (gsize) getpagesize (); gap.size /= 2)
    {
      while ((gap.start = reserve (gap.size)) != MAP_FAILED && (gsize) gap.start >= ceiling)
        g_array_append_val (gaps, gap);
      if (gap.start != MAP_FAILED)
        release_gap (&gap);
      else if (gap.size <= ROOM_PER_LIBRARY)
        return g_array_set_size (gaps, 0);
    }
  return gaps;
}

gpointer
petri_addresses_open_library (const char *path)
{
  static gsize ceiling = TABLE_ADDRESS;
  g_autoptr (GArray) gaps = fill_gaps_above (ceiling += ROOM_PER_LIBRARY);

  return dlopen (path, RTLD_LAZY);
}

static gboolean
is_function (gpointer address)
{
  Dl_info place;
  const Elf64_Sym *symbol = NULL;

  /* The variant of a function that was chosen for this processor has no symbol. */
  return dladdr1 (address, &place, (gpointer *) &symbol, RTLD_DL_SYMENT)
         && (symbol == NULL || ELF64_ST_TYPE (symbol->st_info) == STT_FUNC);
}

static Proxy *
map_table (void)
{
  gpointer table = mmap (GSIZE_TO_POINTER (TABLE_ADDRESS), TABLE_LENGTH * sizeof (Proxy),
                         PROT_READ | PROT_WRITE | PROT_EXEC,
                         MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE, -1, 0);

  if (table == MAP_FAILED)
    petri_vm_fail ("vm.deterministic cannot map its table of functions: %s", g_strerror (errno));
  return table;
}

/* Returns the contents of the table's entry for the same original, which is added if need be. */
static gpointer
intern_proxy (Proxy proxy)
{
  static GMutex lock; /* against threads that native code has started */
  static Proxy *table;
  static guint count;
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);

  for (guint i = 0; i < count; i++)
    if (table[i].original == proxy.original)
      return table[i].jump;
  if (count == TABLE_LENGTH)
    petri_vm_fail ("vm.deterministic lets native code look up at most %u functions", count);
  if (table == NULL)
    table = map_table ();
  table[count] = proxy;
  return table[count++].jump;
}

gpointer
petri_addresses_fix_function (gpointer address)
{
  /* jmp *original(%rip), which is 14 bytes before the instruction's end */
  Proxy proxy = { address, .jump = { 0xff, 0x25, 0xf2, 0xff, 0xff, 0xff } };

  return is_function (address) ? intern_proxy (proxy) : address;
}

gpointer
petri_addresses_fix_type (gconstpointer type)
{
  return (gsize) type - TABLE_ADDRESS < TABLE_LENGTH * sizeof (Proxy)
             ? (gpointer) type
             : intern_proxy ((Proxy){ type, .type = *(const ffi_type *) type });
}

/* Where the caller leaves the place open, the next of a fixed series is proposed. */
static gpointer
replace_mmap (gpointer place, size_t size, int protection, int flags, int descriptor, off_t offset)
{
  static gsize next = MAPPINGS_ADDRESS;

  if (place == NULL && !(flags & (MAP_FIXED | MAP_FIXED_NOREPLACE | MAP_32BIT)))
    {
      gsize room = (size + MAPPING_ALIGNMENT - 1) / MAPPING_ALIGNMENT * MAPPING_ALIGNMENT;

      place = GSIZE_TO_POINTER (__atomic_fetch_add (&next, room, __ATOMIC_RELAXED));
    }
  return mmap (place, size, protection, flags, descriptor, offset);
}

const PetriReplacement petri_address_replacements[] = {
  { "mmap", replace_mmap },
  { "mmap64", replace_mmap },
  {},
};
