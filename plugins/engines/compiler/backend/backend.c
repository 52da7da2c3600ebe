/* The back end's phases, in order. */
#include "backend/backend.h"
#include "backend/metadata.h"

const char petri_code_cache_is_full[] = "the code cache is full";

static void
generate (PetriLir *lir, PetriAssembler *assembler, PetriMetadata *metadata,
          const PetriBackendOptions *options)
{
  jmp_buf escape;

  lir->graph->escape = &escape;
  if (setjmp (escape) == 0)
    {
      petri_target_select (lir);
      petri_lir_find_liveness (lir);
      petri_lir_allocate_registers (lir);
      petri_lir_connect_blocks (lir);
      petri_lir_assign_slots (lir);
      petri_lir_lay_out (lir);
      lir->frame_size = petri_frame_get_size (lir->slot_count);
      petri_target_emit (lir, assembler, metadata, options);
    }
  lir->graph->escape = NULL;
}

static void
take_dependencies (PetriCompiledCode *code, PetriGraph *graph)
{
  code->assumption_count = graph->assumption_count;
  code->assumptions =
      g_memdup2 (graph->assumptions, graph->assumption_count * sizeof (PetriAssumption));
  code->method_count = graph->method_count;
  code->methods = g_memdup2 (graph->methods, graph->method_count * sizeof (gpointer));
  code->class_count = graph->class_count;
  code->classes = g_memdup2 (graph->classes, graph->class_count * sizeof (gpointer));
  code->has_weak_roots = graph->class_count > 0 && graph->root_count > 0;
  code->root_count = graph->root_count;
  code->roots = g_memdup2 (graph->roots, graph->root_count * sizeof (gpointer));
  graph->root_count = 0;
}

PetriCompiledCode *
petri_backend_compile (PetriGraph *graph, const PetriBackendOptions *options)
{
  g_autoptr (PetriAssembler) assembler = petri_assembler_new ();
  PetriLir lir = { graph, &graph->arena };
  PetriMetadata *metadata = petri_metadata_new (&lir);

  generate (&lir, assembler, metadata, options);
  if (graph->failure != NULL)
    return NULL;

  PetriCompiledCode *code = g_new0 (PetriCompiledCode, 1);
  code->method = graph->method;
  if (!petri_code_place (code, assembler, petri_assembler_finish (assembler)))
    {
      g_free (code);
      graph->failure = petri_code_cache_is_full;
      return NULL;
    }
  code->osr_bci = graph->osr_bci;
  code->frame_size = lir.frame_size;
  petri_metadata_finish (metadata, assembler, code);
  petri_code_index_sites (code);
  take_dependencies (code, graph);

  for (guint i = 0; options->notes != NULL && i < options->notes->len; i++)
    {
      PetriNote *note = &g_array_index (options->notes, PetriNote, i);
      note->offset = petri_assembler_get_offset (assembler, note->label);
    }
  return code;
}
