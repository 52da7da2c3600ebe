/* Every HotSpot option that Petri knows, and what becomes of it. Any other is refused. */
#include <petri/hotspot-options.h>

/* clang-format off */
#define SETS(spelling, ...) { spelling, PETRI_OPTION_SETTING, __VA_ARGS__ }
#define CHOOSES(spelling, collector) { spelling, PETRI_OPTION_COLLECTOR, .value = (collector) }
#define PASSES(spelling) { spelling, PETRI_OPTION_LIBRARY }
#define HONOURS(spelling, how) { spelling, PETRI_OPTION_SETTING, .note = (how) }
#define IGNORES(spelling, why) { spelling, PETRI_OPTION_MEANINGLESS, .note = (why) }
#define REFUSES(spelling, why) { spelling, PETRI_OPTION_REFUSED, .note = (why) }
/* clang-format on */

static const char one_vm[] = "Petri has one VM";
static const char one_tier[] = "Petri has one compiler";
static const char no_sharing[] = "Petri has no class-data archive";
static const char one_layout[] = "References are always 32 bits, and headers 8 bytes";
static const char unlocked[] = "No option is locked";
static const char always_on[] = "Petri always does this";
static const char not_done[] = "Petri has no such optimisation";
static const char no_perf_data[] = "Petri writes no hsperfdata file";
static const char no_agents[] = "Petri has no JVMTI, so it runs no agents or debuggers";
static const char no_recorder[] = "Petri has no Flight Recorder";

const PetriOption petri_hotspot_options[] = {
  HONOURS ("-XX:Config=*", "Reads a config"),
  HONOURS ("-XX:?IgnoreUnrecognizedVMOptions", "Skips options that are not in this list"),

  /* The heap */
  SETS ("-Xms*", "heap.initial-size"),
  SETS ("-Xmx*", "heap.max-size"),
  SETS ("-Xmn*", "heap.young"),
  SETS ("-XX:InitialHeapSize=*", "heap.initial-size"),
  SETS ("-XX:MaxHeapSize=*", "heap.max-size"),
  SETS ("-XX:NewSize=*", "heap.young"),
  SETS ("-XX:MaxNewSize=*", "heap.young"),
  SETS ("-XX:+UseTLAB", "heap.allocator", "tlab"),
  SETS ("-XX:-UseTLAB", "heap.allocator", "bump"),
  SETS ("-XX:TLABSize=*", "tlab.size"),
  SETS ("-XX:?VerifyBeforeGC", "heap.verify"),
  SETS ("-XX:?VerifyAfterGC", "heap.verify"),
  SETS ("-XX:MaxDirectMemorySize=*", "program.max-direct-memory"),

  /* Collectors */
  CHOOSES ("-XX:?UseSerialGC", "serial"),
  CHOOSES ("-XX:?UseParNewGC", "parnew"),
  CHOOSES ("-XX:?UseParallelGC", "parallel"),
  CHOOSES ("-XX:?UseParallelOldGC", "parallel"),
  CHOOSES ("-XX:?UseConcMarkSweepGC", "cms"),
  CHOOSES ("-XX:?UseG1GC", "g1"),
  CHOOSES ("-XX:?UseEpsilonGC", "none"),
  REFUSES ("-XX:+UseZGC", "Petri has no ZGC"),
  REFUSES ("-XX:+UseShenandoahGC", "Petri has no Shenandoah"),

  /* Threads and engines */
  SETS ("-Xss*", "vm.stack-size"),
  SETS ("-XX:ThreadStackSize=*", "vm.stack-size", "*k"),
  SETS ("-Xint", "vm.engine", "interpreter"),
  SETS ("-Xmixed", "vm.engine", "compiler"),

  /* The class library's */
  PASSES ("-D*"),
  PASSES ("--add-opens=*"),
  PASSES ("--add-exports=*"),
  PASSES ("--add-reads=*"),
  PASSES ("--add-modules=*"),
  PASSES ("--limit-modules=*"),
  PASSES ("--module-path=*"),
  PASSES ("--upgrade-module-path=*"),
  PASSES ("--patch-module=*"),
  PASSES ("--enable-native-access=*"),
  PASSES ("--illegal-access=*"),
  PASSES ("--enable-preview"),
  PASSES ("-ea"),
  PASSES ("-ea:*"),
  PASSES ("-da"),
  PASSES ("-da:*"),
  PASSES ("-esa"),
  PASSES ("-dsa"),
  PASSES ("-enableassertions*"),
  PASSES ("-disableassertions*"),
  PASSES ("-enablesystemassertions"),
  PASSES ("-disablesystemassertions"),
  PASSES ("-Xbootclasspath/a:*"),
  PASSES ("-Xrs"),

  IGNORES ("-server", one_vm),
  IGNORES ("-client", one_vm),
  IGNORES ("-XX:?TieredCompilation", one_tier),
  IGNORES ("-XX:TieredStopAtLevel=*", one_tier),
  IGNORES ("-XX:CICompilerCount=*", one_tier),
  IGNORES ("-Xshare:auto", no_sharing),
  IGNORES ("-Xshare:off", no_sharing),
  IGNORES ("-XX:?UseSharedSpaces", no_sharing),
  IGNORES ("-XX:SharedArchiveFile=*", no_sharing),
  IGNORES ("-XX:?UseCompressedOops", one_layout),
  IGNORES ("-XX:?UseCompressedClassPointers", one_layout),
  IGNORES ("-XX:?UseCompactObjectHeaders", one_layout),
  IGNORES ("-XX:CompressedClassSpaceSize=*", one_layout),
  IGNORES ("-XX:?UnlockExperimentalVMOptions", unlocked),
  IGNORES ("-XX:?UnlockDiagnosticVMOptions", unlocked),
  IGNORES ("-XX:+UseTransparentHugePages", always_on),
  IGNORES ("-XX:+CompactStrings", always_on),
  IGNORES ("-XX:+ShowCodeDetailsInExceptionMessages", always_on),
  IGNORES ("-XX:?CMSParallelRemarkEnabled", always_on),
  IGNORES ("-XX:?CMSClassUnloadingEnabled", always_on),
  IGNORES ("-XX:?UseCMSCompactAtFullCollection", always_on),
  IGNORES ("-XX:?OmitStackTraceInFastThrow", not_done),
  IGNORES ("-XX:?UseFastAccessorMethods", not_done),
  IGNORES ("-XX:?UseBiasedLocking", not_done),
  IGNORES ("-XX:?UseStringDeduplication", not_done),
  IGNORES ("-XX:?AggressiveOpts", not_done),
  IGNORES ("-XX:?UseNUMA", not_done),
  IGNORES ("-XX:?UsePerfData", no_perf_data),
  IGNORES ("-XX:?PerfDisableSharedMem", no_perf_data),
  IGNORES ("-XX:?DisableAttachMechanism", "Nothing can attach to Petri"),

  REFUSES ("-javaagent:*", no_agents),
  REFUSES ("-agentlib:*", no_agents),
  REFUSES ("-agentpath:*", no_agents),
  REFUSES ("-Xrun*", no_agents),
  REFUSES ("-Xdebug", no_agents),
  REFUSES ("-XX:+FlightRecorder", no_recorder),
  REFUSES ("-XX:StartFlightRecording*", no_recorder),
  REFUSES ("-XX:FlightRecorderOptions*", no_recorder),
  REFUSES ("-Xshare:*", no_sharing),
  { NULL },
};
