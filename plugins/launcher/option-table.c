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
static const char own_sizing[] = "Each collector has its own rule for growing";
static const char no_perf_data[] = "Petri writes no hsperfdata file";
static const char no_agents[] = "Petri has no JVMTI, so it runs no agents or debuggers";
static const char no_recorder[] = "Petri has no Flight Recorder";

const PetriOption petri_hotspot_options[] = {
  HONOURS ("-XX:Config=*", "Reads a config"),
  HONOURS (PETRI_RUN_OPTION, "A VM that cannot start exits with 2, as petri does"),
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
  SETS ("-XX:MaxRAMPercentage=*", "heap.max-size", "%", "A share of the machine's memory"),
  SETS ("-XX:InitialRAMPercentage=*", "heap.initial-size", "%", "A share of the machine's memory"),
  SETS ("-XX:SoftRefLRUPolicyMSPerMB=*", "heap.soft-reference-life"),
  SETS ("-XX:?DisableExplicitGC", "heap.ignore-system-gc"),
  SETS ("-XX:?ExitOnOutOfMemoryError", "vm.exit-on-out-of-memory"),
  SETS ("-XX:MaxDirectMemorySize=*", "program.max-direct-memory"),

  /* Generations */
  SETS ("-XX:NewRatio=*", "heap.new-ratio"),
  SETS ("-XX:SurvivorRatio=*", "heap.survivor-ratio"),
  SETS ("-XX:TargetSurvivorRatio=*", "heap.target-survivor-ratio"),
  SETS ("-XX:MaxTenuringThreshold=*", "heap.max-tenuring-threshold"),
  SETS ("-XX:PretenureSizeThreshold=*", "heap.pretenure-size"),
  SETS ("-XX:?HandlePromotionFailure", "heap.handle-promotion-failure"),

  /* Classes */
  SETS ("-XX:MetaspaceSize=*", "metadata.initial-size"),
  SETS ("-XX:MaxMetaspaceSize=*", "metadata.max-size"),
  SETS ("-XX:PermSize=*", "metadata.initial-size metadata.model=jdk6"),
  SETS ("-XX:MaxPermSize=*", "metadata.max-size metadata.model=jdk6"),
  SETS ("-Xverify:*", "vm.verify"),
  SETS ("-Xverify", "vm.verify", "all"),
  SETS ("-Xfuture", "vm.verify", "all"),
  SETS ("-noverify", "vm.verify", "none"),

  /* Logs */
  SETS ("-Xlog:*", "gc-log.xlog+"),
  SETS ("-Xlog", "gc-log.xlog+", "all"),
  SETS ("-verbose:gc", "gc-log.xlog+", "gc"),
  SETS ("-verbose:class", "gc-log.xlog+", "class+load,class+unload"),
  SETS ("-verbose", "gc-log.xlog+", "class+load,class+unload"),
  SETS ("-Xloggc:*", "gc-log.classic-file"),
  SETS ("-XX:?PrintGC", "gc-log.classic"),
  SETS ("-XX:?PrintGCDetails", "gc-log.details"),
  SETS ("-XX:?PrintGCDateStamps", "gc-log.date-stamps"),
  SETS ("-XX:?PrintGCTimeStamps", "gc-log.time-stamps"),
  SETS ("-XX:?PrintGCApplicationStoppedTime", "gc-log.stopped-time"),
  SETS ("-XX:?PrintGCApplicationConcurrentTime", "gc-log.running-time"),
  SETS ("-XX:?PrintHeapAtGC", "gc-log.heap-at-gc"),
  SETS ("-XX:?PrintTenuringDistribution", "gc-log.tenuring"),
  SETS ("-XX:?PrintPromotionFailure", "gc-log.promotion-failure"),
  SETS ("-XX:?UseGCLogFileRotation", "gc-log.rotate"),
  SETS ("-XX:NumberOfGCLogFiles=*", "gc-log.file-count"),
  SETS ("-XX:GCLogFileSize=*", "gc-log.file-size"),
  SETS ("-XX:?HeapDumpOnOutOfMemoryError", "heap-dump.on-out-of-memory"),
  SETS ("-XX:HeapDumpPath=*", "heap-dump.path"),

  /* Collectors */
  CHOOSES ("-XX:?UseSerialGC", "serial"),
  CHOOSES ("-XX:?UseParNewGC", "parnew"),
  CHOOSES ("-XX:?UseParallelGC", "parallel"),
  CHOOSES ("-XX:?UseParallelOldGC", "parallel"),
  CHOOSES ("-XX:?UseConcMarkSweepGC", "cms"),
  CHOOSES ("-XX:?UseG1GC", "g1"),
  CHOOSES ("-XX:?UseEpsilonGC", "none"),
  SETS ("-XX:ParallelGCThreads=*", "heap.workers"),
  SETS ("-XX:MaxGCPauseMillis=*", "heap.pause-goal", "*ms"),
  SETS ("-XX:GCTimeRatio=*", "heap.time-ratio"),
  SETS ("-XX:?UseAdaptiveSizePolicy", "parallel.adaptive-sizing"),
  SETS ("-XX:?UseGCOverheadLimit", "parallel.overhead-limit"),
  SETS ("-XX:GCTimeLimit=*", "parallel.time-limit"),
  SETS ("-XX:GCHeapFreeLimit=*", "parallel.free-limit"),
  SETS ("-XX:CMSInitiatingOccupancyFraction=*", "cms.initiating-occupancy"),
  SETS ("-XX:?UseCMSInitiatingOccupancyOnly", "cms.fixed-occupancy"),
  SETS ("-XX:?CMSParallelRemarkEnabled", "cms.parallel-remark"),
  SETS ("-XX:G1HeapRegionSize=*", "g1.region-size"),
  SETS ("-XX:InitiatingHeapOccupancyPercent=*", "g1.initiating-occupancy"),
  SETS ("-XX:G1ReservePercent=*", "g1.reserve"),
  REFUSES ("-XX:+UseZGC", "Petri has no ZGC"),
  REFUSES ("-XX:+UseShenandoahGC", "Petri has no Shenandoah"),

  /* Threads and engines */
  SETS ("-Xss*", "vm.stack-size"),
  SETS ("-XX:ThreadStackSize=*", "vm.stack-size", "*k"),
  SETS ("-XX:ActiveProcessorCount=*", "vm.processors"),
  SETS ("-Xint", "vm.engine", "interpreter"),
  SETS ("-Xmixed", "vm.engine", "compiler"),
  SETS ("-Xcomp", "compiler.threshold=1 compiler.background=false"),
  SETS ("-Xbatch", "compiler.background", "false"),
  SETS ("-XX:?BackgroundCompilation", "compiler.background"),
  SETS ("-XX:CompileThreshold=*", "compiler.threshold"),
  SETS ("-XX:FreqInlineSize=*", "compiler.inline-size"),
  SETS ("-XX:ReservedCodeCacheSize=*", "compiler.code-cache-size"),
  SETS ("-XX:?PrintCompilation", "compiler.print"),
  SETS ("-XX:?DumpPerfMapAtExit", "compiler.perf-map"),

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
  { "--enable-preview", PETRI_OPTION_LIBRARY, "vm.enable-preview", "true" },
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
  IGNORES ("-XX:ConcGCThreads=*", "A concurrent collector has one marking thread"),
  IGNORES ("-XX:+CMSClassUnloadingEnabled", always_on),
  IGNORES ("-XX:+UseCMSCompactAtFullCollection", always_on),
  IGNORES ("-XX:?OmitStackTraceInFastThrow", not_done),
  IGNORES ("-XX:?UseFastAccessorMethods", not_done),
  IGNORES ("-XX:?UseBiasedLocking", not_done),
  IGNORES ("-XX:?UseStringDeduplication", not_done),
  IGNORES ("-XX:?AggressiveOpts", not_done),
  IGNORES ("-XX:?UseNUMA", not_done),
  IGNORES ("-XX:?UseLargePages", "Petri asks for transparent huge pages"),
  IGNORES ("-XX:?AlwaysPreTouch", not_done),
  IGNORES ("-XX:?ParallelRefProcEnabled", not_done),
  IGNORES ("-XX:MinHeapFreeRatio=*", own_sizing),
  IGNORES ("-XX:MaxHeapFreeRatio=*", own_sizing),
  IGNORES ("-XX:+PrintGCCause", always_on),

  IGNORES ("-XX:ErrorFile=*", "A crash is reported on standard error"),
  IGNORES ("-XX:-FlightRecorder", no_recorder),
  IGNORES ("-Xdebug", "It does nothing without an agent"),
  IGNORES ("-XX:?UsePerfData", no_perf_data),
  IGNORES ("-XX:?PerfDisableSharedMem", no_perf_data),
  IGNORES ("-XX:?DisableAttachMechanism", "Nothing can attach to Petri"),

  REFUSES ("-javaagent:*", no_agents),
  REFUSES ("-agentlib:*", no_agents),
  REFUSES ("-agentpath:*", no_agents),
  REFUSES ("-Xrun*", no_agents),
  REFUSES ("-Xcheck:jni", "Petri does not check JNI calls"),
  REFUSES ("-XX:+FlightRecorder", no_recorder),
  REFUSES ("-XX:StartFlightRecording*", no_recorder),
  REFUSES ("-XX:FlightRecorderOptions*", no_recorder),
  REFUSES ("-Xshare:*", no_sharing),
  { NULL },
};
