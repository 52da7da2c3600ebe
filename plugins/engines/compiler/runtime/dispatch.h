/* Linking calls. Every call starts out leading to the resolve stub, and is pointed at its callee's
 * code once there is some: a direct call by patching it, the others through dispatch tables.
 *
 * A class gets a table when a virtual or interface call first meets it. Virtual calls index it as
 * they would the vtable. Interface calls look for their method's selector in a small hash table,
 * which lies before that. Classes without a table share one in which every call misses. */
#pragma once

#include "runtime/code.h"

#define PETRI_INTERFACE_ENTRIES 64

typedef struct
{
  guint32 selector; /* 0 while vacant */
  guint32 target;
} PetriInterfaceEntry;

typedef struct
{
  PetriInterfaceEntry interface[PETRI_INTERFACE_ENTRIES];
  guint32 targets[];
} PetriDispatchTable;

/* Virtual calls past this are not compiled. */
#define PETRI_MAX_TABLE_INDEX 8192

typedef struct
{
  PetriDispatchTable *empty;
  gint32 *distances; /* by class id: from the empty table to the class's, in bytes */
} PetriDispatchTables;

extern PetriDispatchTables petri_dispatch_tables;

/* Before and after the stubs are made. */
void petri_dispatch_reserve (void);
void petri_dispatch_start (void);

guint32 petri_dispatch_get_selector (PetriMethod *interface_method);

/* Makes the call at @site of @caller, on an instance of @receiver, go straight to the code of
 * @record. Returns its start, or NULL if there is none. */
guint8 *petri_dispatch_link (PetriCompiledCode *caller, const PetriSite *site,
                             const PetriClass *receiver, const PetriMethodRecord *record);

/* The rest need the code lock. */

/* Undoes every link to @callee. */
void petri_dispatch_unlink (PetriCompiledCode *callee);

/* Forgets the calls in code, or the table of a class, that is about to be freed. */
void petri_dispatch_forget_caller (const PetriCompiledCode *caller);
void petri_dispatch_forget_class (const PetriClass *klass);
