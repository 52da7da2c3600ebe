/* The -XX options of HotSpot 17, 21 and 25, and the well-known ones of 8, that Petri does not
 * honour.
 *
 * One that changes what a program or its operator sees is refused. One that tunes a collector is
 * noted, so that nobody publishes its effect. One that only tunes HotSpot's insides is ignored. */
#include <petri/hotspot-options.h>

/* clang-format off */
const PetriOptionGroup petri_hotspot_option_groups[] = {
  { PETRI_OPTION_REFUSED, "Petri has no such report or log",
    "AdaptiveSizePolicyOutputInterval=0 BCEATraceLevel=0 -CIPrintCompileQueue -CITime "
    "-CompilerDirectivesPrint DiagnoseSyncOnValueBasedClasses=0 G1SummarizeRSetStatsPeriod=0 "
    "-LogCompilation -LogTouchedMethods -LogVMOutput NativeMemoryTracking=off -NUMAStats "
    "-PrintAdapterHandlers -PrintBiasedLockingStatistics -PrintClassHistogram "
    "-PrintClassHistogramAfterFullGC -PrintClassHistogramBeforeFullGC "
    "-PrintCMSInitiationStatistics PrintCMSStatistics=0 -PrintCodeCache "
    "-PrintCodeCacheOnCompilation -PrintCodeHeapAnalytics -PrintCompilation2 "
    "-PrintConcurrentLocks -PrintExtendedThreadInfo PrintFLSStatistics=0 -PrintGCID "
    "-PrintGCTaskTimeStamps -PrintInterpreter -PrintIntrinsics -PrintJNIGCStalls "
    "-PrintMetaspaceStatisticsAtExit -PrintMethodData -PrintMethodFlushingStatistics "
    "-PrintMethodHandleStubs -PrintNativeNMethods -PrintNMethods -PrintNMTStatistics "
    "-PrintOldPLAB -PrintPLAB -PrintPreciseBiasedLockingStatistics "
    "-PrintPreciseRTMLockingStatistics -PrintReferenceGC -PrintSafepointStatistics "
    "-PrintSignatureHandlers -PrintStringDeduplicationStatistics -PrintStringTableStatistics "
    "-PrintStubCode -PrintTieredEvents -PrintTLAB -PrintTouchedMethodsAtExit "
    "QueuedAllocationWarningCount=0 -SafepointTimeout -ThreadPriorityVerbose -TimeLinearScan "
    "-TraceBiasedLocking -TraceClassLoadingPreorder -TraceClassResolution -TraceCompilerThreads "
    "-TraceExceptions -TraceLoaderConstraints -TraceSafepointCleanupTime -TraceSpilling "
    "-TraceTypeProfile "
    "-AOTPrintTrainingInfo -CaptureBailoutInformation -CIPrintCompilerName "
    "-ErrorLogSecondaryErrorDetails LogClassLoadingCauseFor= "
    "-PrintCompilerMemoryStatisticsAtExit -PrintMemoryMapAtExit -PrintVMInfoAtExit "
    "-TraceDeoptimization" },

  { PETRI_OPTION_REFUSED, "compiler.disassemble and compiler.graph show what Petri's compiler made",
    "-PrintAssembly -PrintInlining -PrintOptoAssembly" },

  { PETRI_OPTION_REFUSED, "-XX:+PrintFlagsFinal and petri reference settings show Petri's values",
    "-PrintFlagsInitial -PrintFlagsRanges" },

  { PETRI_OPTION_REFUSED, "Petri reads such a list from -XX:VMOptionsFile",
    "Flags=" },

  { PETRI_OPTION_REFUSED, "Petri dumps the heap, uncompressed, at an OutOfMemoryError or on request",
    "-HeapDumpAfterFullGC -HeapDumpBeforeFullGC HeapDumpGzipLevel=0 "
    "FullGCHeapDumpLimit=0" },

  { PETRI_OPTION_REFUSED, "Petri cannot write or require a class-data archive",
    "ArchiveClassesAtExit= DumpLoadedClassList= -DumpSharedSpaces -DynamicDumpSharedSpaces "
    "-PrintSharedArchiveAndExit -PrintSharedDictionary -RequireSharedSpaces "
    "AOTCacheOutput= AOTConfiguration= AOTMode=" },

  { PETRI_OPTION_REFUSED, "Petri has none of HotSpot's probes, test hooks and checks",
    "-AbortVMOnCompilationFailure AbortVMOnException= -AbortVMOnSafepointTimeout "
    "-AbortVMOnVMOperationTimeout -CheckJNICalls -DTraceAllocProbes -DTraceMethodProbes "
    "-DTraceMonitorProbes -ExtendedDTraceProbes -PauseAtExit -PauseAtStartup PerfDataSaveFile= "
    "-PerfDataSaveToFile SelfDestructTimer=0 -ShowMessageBoxOnError TraceJVMTI= "
    "UnguardOnExecutionViolation=0 -UseOprofile -WhiteBoxAPI "
    "-AbortVMOnAOTCodeFailure AbortVMOnSafepointTimeoutDelay=0 -DeoptimizeOnAllocationException "
    "MallocLimit= -ReplayCompiles -ReplayIgnoreInitErrors -ReplayReduce "
    "ReplaySuppressInitializers=2" },

  { PETRI_OPTION_REFUSED, "A program would see the difference, and Petri behaves in one way only",
    "AllocateHeapAt= -AllowParallelDefineClass -AllowUserSignalHandlers -AlwaysLockClassLoader "
    "-AlwaysRestoreFPU -CriticalJNINatives +DisplayVMOutput hashCode=5 "
    "-IgnoreEmptyClassPaths +JavaMonitorsInStackTrace +MaxFDLimit -PreserveAllAnnotations "
    "+RegisterFinalizersAtInit -RelaxAccessControlCheck -RestoreMXCSROnJNICalls "
    "-ShowHiddenFrames -SuppressFatalErrorMessage -UseContainerCpuShares "
    "+DoJVMTIVirtualThreadTransitions -ShowCarrierFrames" },

  { PETRI_OPTION_NOTED, "References have 32 bits, and objects an 8-byte header and alignment",
    "ObjectAlignmentInBytes=8 +UseCompactObjectHeaders +UseCompressedClassPointers "
    "+UseCompressedOops" },

  { PETRI_OPTION_NOTED, "Petri always does this",
    "+ClassUnloadingWithConcurrentMark +CMSClassUnloadingEnabled +CMSScavengeBeforeRemark "
    "+CompactStrings +PrintGCCause +UseCMSCompactAtFullCollection +UseTransparentHugePages" },

  { PETRI_OPTION_NOTED, "Petri has no such optimisation",
    "-AggressiveHeap -CMSIncrementalMode G1PeriodicGCInterval=0 -G1PeriodicGCInvokesConcurrent "
    "-NeverTenure -ParallelRefProcEnabled -ScavengeBeforeFullGC -UseHugeTLBFS -UseLargePages "
    "-UseLargePagesIndividualAllocation -UseNUMA -UseNUMAInterleaving -UseSHM "
    "-UseStringDeduplication -ZeroTLAB" },

  { PETRI_OPTION_NOTED, "CMS has one marking thread",
    "-CMSConcurrentMTEnabled ParallelCMSThreads=1" },

  { PETRI_OPTION_NOTED, "compiler.only and compiler.exclude choose what Petri compiles",
    "CompileCommand= CompileCommandFile= CompileOnly= CompilerDirectivesFile=" },

  { PETRI_OPTION_NOTED, "Petri leaves the priorities of threads alone",
    "ThreadPriorityPolicy=0" },

  { PETRI_OPTION_NOTED, "heap.verify checks Petri's heap",
    "G1VerifyHeapRegionCodeRoots G1VerifyRSetsDuringFullGC GCParallelVerificationEnabled "
    "VerifyBeforeExit VerifyBeforeIteration VerifyDuringGC VerifyDuringStartup VerifyGCLevel= "
    "VerifyGCStartAt= VerifyGCType= VerifyObjectStartArray VerifyRememberedSets VerifySubSet= "
    "ZVerifyObjects" },

  { PETRI_OPTION_IGNORED, "Each asks for what happens without it",
    "AlwaysTenure BytecodeVerificationLocal BytecodeVerificationRemote DisplayVMOutputToStdout "
    "ErrorFileToStderr -FlightRecorder ManagementServer ReduceSignalUsage "
    "UnlockCommercialFeatures UnlockDiagnosticVMOptions UnlockExperimentalVMOptions "
    "UseCGroupMemoryLimitForHeap UseCompiler -UseZGC" },

  { PETRI_OPTION_NOTED, "It tunes HotSpot's collectors, and Petri's have policies of their own",
    "AdaptiveSizeDecrementScaleFactor= AdaptiveSizeMajorGCDecayTimeScale= "
    "AdaptiveSizePolicyCollectionCostMargin= AdaptiveSizePolicyInitializingSteps= "
    "AdaptiveSizePolicyWeight= AdaptiveSizeThroughPutPolicy= AdaptiveTimeWeight= "
    "AlwaysActAsServerClassMachine BaseFootPrintEstimate= BindGCTaskThreadsToCPUs "
    "CMSBootstrapOccupancy= CMSEdenChunksRecordAlways CMSFullGCsBeforeCompaction= "
    "CMSIncrementalDutyCycle= CMSIncrementalDutyCycleMin= CMSIncrementalPacing "
    "CMSInitiatingPermOccupancyFraction= CMSMaxAbortablePrecleanLoops= "
    "CMSMaxAbortablePrecleanTime= CMSParallelInitialMarkEnabled "
    "CMSParallelSurvivorRemarkEnabled CMSPermGenSweepingEnabled CMSPrecleaningEnabled "
    "CMSScheduleRemarkEdenPenetration= CMSScheduleRemarkEdenSizeThreshold= CMSTriggerInterval= "
    "CMSTriggerRatio= CMSWaitDuration= Epsilon* G1AdaptiveIHOPNumInitialSamples= "
    "G1ConcMarkStepDurationMillis= G1ConcRefinementGreenZone= G1ConcRefinementRedZone= "
    "G1ConcRefinementServiceIntervalMillis= G1ConcRefinementThreads= "
    "G1ConcRefinementThresholdStep= G1ConcRefinementYellowZone= G1ConcRSHotCardLimit= "
    "G1ConcRSLogCacheSize= G1ConfidencePercent= G1EagerReclaimHumongousObjects "
    "G1EagerReclaimHumongousObjectsWithStaleRefs G1EagerReclaimRemSetThreshold= "
    "G1ExpandByPercentOfAvailable= G1HeapWastePercent= G1LastPLABAverageOccupancy= "
    "G1MaxNewSizePercent= G1MixedGCCountTarget= G1MixedGCLiveThresholdPercent= "
    "G1NewSizePercent= G1OldCSetRegionThresholdPercent= G1PeriodicGCSystemLoadThreshold= "
    "G1RebuildRemSetChunkSize= G1RefProcDrainInterval= G1RSetRegionEntries= "
    "G1RSetSparseRegionEntries= G1RSetUpdatingPauseTimePercent= "
    "G1SATBBufferEnqueueingThresholdPercent= G1SATBBufferSize= G1UpdateBufferSize= "
    "G1UseAdaptiveConcRefinement G1UseAdaptiveIHOP G1UsePreventiveGC G1UseReferencePrecleaning "
    "GCDrainStackTargetSize= GCLockerEdenExpansionPercent= GCLockerRetryAllocationCount= "
    "GCPauseIntervalMillis= HeapFirstMaximumCompactionCount= HeapMaximumCompactionInterval= "
    "HeapSizePerGCThread= InitialSurvivorRatio= InitialTenuringThreshold= "
    "InjectGCWorkerCreationFailure LargePageHeapSizeThreshold= LargePageSizeInBytes= "
    "MarkStackSize= MarkStackSizeMax= MarkSweepAlwaysCompactCount= MarkSweepDeadRatio= "
    "MaxGCMinorPauseMillis= MaxHeapFreeRatio= MaxMetaspaceExpansion= MaxMetaspaceFreeRatio= "
    "MetaspaceReclaimPolicy= MinHeapDeltaBytes= MinHeapFreeRatio= MinHeapSize= "
    "MinMetaspaceExpansion= MinMetaspaceFreeRatio= MinSurvivorRatio= MinTLABSize= "
    "NeverActAsServerClassMachine NewSizeThreadIncrease= NUMAChunkResizeWeight= "
    "NUMAInterleaveGranularity= NUMAPageScanRate= NUMASpaceResizeRate= OldPLABSize= OldSize= "
    "ParallelGCBufferWastePct= ParallelOldDeadWoodLimiterMean= "
    "ParallelOldDeadWoodLimiterStdDev= ParallelRefProcBalancingEnabled ParGCArrayScanChunk= "
    "ParGCCardsPerStrideChunk= PausePadding= PLABWeight= PrefetchCopyIntervalInBytes= "
    "PrefetchFieldsAhead= PrefetchScanIntervalInBytes= PreTouchParallelChunkSize= "
    "ProcessDistributionStride= PromotedPadding= PSChunkLargeArrays RefDiscoveryPolicy= "
    "ReferencesPerThread= ResizePLAB ResizeTLAB Shenandoah* ShrinkHeapInSteps SoftMaxHeapSize= "
    "StressGCM StringDeduplicationAgeThreshold= StringDeduplicationCleanupDeadMinimum= "
    "StringDeduplicationCleanupDeadPercent= StringDeduplicationGrowTableLoad= "
    "StringDeduplicationHashSeed= StringDeduplicationInitialTableSize= "
    "StringDeduplicationResizeALot StringDeduplicationShrinkTableLoad= "
    "StringDeduplicationTargetTableLoad= SurvivorPadding= TargetPLABWastePct= "
    "TenuredGenerationSizeIncrement= TenuredGenerationSizeSupplement= "
    "TenuredGenerationSizeSupplementDecay= ThresholdTolerance= TLABAllocationWeight= "
    "TLABRefillWasteFraction= TLABStats TLABWasteIncrement= TLABWasteTargetPercent= "
    "UseAdaptiveGenerationSizePolicyAtMajorCollection "
    "UseAdaptiveGenerationSizePolicyAtMinorCollection UseAdaptiveNUMAChunkSizing "
    "UseAdaptiveSizeDecayMajorGCCost UseAdaptiveSizePolicyFootprintGoal "
    "UseAdaptiveSizePolicyWithSystemGC UseCondCardMark UseGCTaskAffinity "
    "UseMaximumCompactionOnSystemGC UsePSAdaptiveSurvivorSizePolicy WorkStealingHardSpins= "
    "WorkStealingSleepMillis= WorkStealingSpinToYieldRatio= WorkStealingYieldsBeforeSleep= "
    "YoungGenerationSizeIncrement= YoungGenerationSizeSupplement= "
    "YoungGenerationSizeSupplementDecay= YoungPLABSize= ZAllocationSpikeTolerance= "
    "ZCollectionInterval= ZFragmentationLimit= ZMarkStackSpaceLimit= ZProactive "
    "ZStatisticsInterval= ZStressRelocateInPlace ZUncommit ZUncommitDelay= ZVerifyForwarding "
    "ZVerifyMarking ZVerifyRoots ZVerifyViews "
    "AlwaysPreTouchStacks G1NumCardsCostSampleThreshold= G1NumCodeRootsCostSampleThreshold= "
    "G1NumCollectionsKeepPinned= G1OldCSetGroupSize= G1RemSetArrayOfCardsEntries= "
    "G1RemSetCoarsenHowlBitmapToHowlFullPercent= G1RemSetCoarsenHowlToFullPercent= "
    "G1RemSetFreeMemoryKeepExcessRatio= G1RemSetFreeMemoryRescheduleDelayMillis= "
    "G1RemSetFreeMemoryStepDurationMillis= G1RemSetHowlMaxNumBuckets= G1RemSetHowlNumBuckets= "
    "G1RestoreRetainedRegionChunksPerWorker= G1RetainRegionLiveThresholdPercent= "
    "G1UseConcRefinement GCCardSizeInBytes= UseMadvPopulateWrite ZAsyncUnmappingLimit= "
    "ZBufferStoreBarriers ZCollectionIntervalMajor= ZCollectionIntervalMinor= "
    "ZCollectionIntervalOnly ZGenerational ZIndexDistributorStrategy= ZOldGCThreads= "
    "ZStressFastMediumPageAllocation ZTenuringThreshold= ZUseMediumPageSizeRange "
    "ZVerifyRemembered ZYoungCompactionLimit= ZYoungGCThreads=" },

  { PETRI_OPTION_IGNORED, "Petri has no class-data archive",
    "AllowArchivingWithJavaAgent ArchiveRelocationMode= "
    "ExtraSharedClassListFile= RecordDynamicDumpInfo "
    "SharedArchiveConfigFile= SharedArchiveFile= SharedBaseAddress= SharedClassListFile= "
    "SharedSymbolTableBucketSize= UseSharedSpaces VerifyArchivedFields= VerifySharedSpaces "
    "AOTAdapterCaching AOTCache= AOTCacheParallelRelocation AOTClassLinking AOTCodeMaxSize= "
    "AOTCompileEagerly AOTInvokeDynamicLinking AOTRecordTraining AOTReplayTraining "
    "AOTStubCaching AOTVerifyTrainingData AutoCreateSharedArchive" },

  { PETRI_OPTION_IGNORED, "It tunes HotSpot's hsperfdata file",
    "PerfAllowAtExitRegistration PerfBypassFileSystemCheck PerfDataMemorySize= "
    "PerfDataSamplingInterval= PerfDisableSharedMem PerfMaxStringConstLength=" },

  { PETRI_OPTION_IGNORED, "It tunes HotSpot's compilers",
    "AggressiveOpts AggressiveUnboxing AliasLevel= AlignVector AllocateInstancePrefetchLines= "
    "AllocatePrefetchDistance= AllocatePrefetchInstr= AllocatePrefetchLines= "
    "AllocatePrefetchStepSize= AllocatePrefetchStyle= AllowVectorizeOnDemand "
    "AlwaysCompileLoopMethods ArrayCopyLoadStoreMaxElem= ArrayOperationPartialInlineSize= "
    "AVX3Threshold= BlockLayoutByFrequency BlockLayoutMinDiamondPercentage= "
    "BlockLayoutRotateLoops BootstrapJVMCI C1* CheckIntrinsics CICompilerCount= "
    "CICompilerCountPerCPU ClipInlining CodeCacheExpansionSize= CodeCacheMinBlockLength= "
    "CodeCacheMinimumFreeSpace= CodeCacheSegmentSize= CompilationMode= "
    "CompilerDirectivesIgnoreCompileCommands CompilerDirectivesLimit= CompilerThreadPriority= "
    "CompilerThreadStackSize= CompileThresholdScaling= ConditionalMoveLimit= ControlIntrinsic= "
    "DebugInlinedCalls DeoptimizeNMethodBarriersALot DisableIntrinsic= DominatorSearchLimit= "
    "DontCompileHugeMethods DoReserveCopyInSuperWord DumpReplayDataOnError EagerJVMCI "
    "EliminateAllocationArraySizeLimit= EliminateAllocationFieldsLimit= EliminateAutoBox "
    "EliminateLocks EliminateNestedLocks EnableJVMCI EnableJVMCIProduct "
    "EnableVectorAggressiveReboxing EnableVectorReboxing EnableVectorSupport "
    "EscapeAnalysisTimeout= EstimateArgEscape ExpandSubTypeCheckAtParseTime "
    "IdealizeClearArrayNode IncreaseFirstTierCompileThresholdAt= IncrementalInline "
    "IncrementalInlineForceCleanup IncrementalInlineMH IncrementalInlineVirtual "
    "InitialCodeCacheSize= InlineArrayCopy InlineCacheBufferSize= InlineClassNatives "
    "InlineDataFile= InlineFrequencyCount= InlineMathNatives InlineNIOCheckIndex "
    "InlineObjectCopy InlineObjectHash InlineReflectionGetCallerClass InlineSmallCode= "
    "InlineSynchronizedMethods InlineThreadNatives InlineUnsafeOps IntelJccErratumMitigation "
    "InteriorEntryAlignment= InterpreterProfilePercentage= JVMCI* LiveNodeCountInliningCutoff= "
    "LoopMaxUnroll= LoopOptsCount= LoopPercentProfileLimit= LoopStripMiningIter= "
    "LoopStripMiningIterShortLoop= LoopUnrollLimit= LoopUnrollMin= LoopUnswitching "
    "MaxBCEAEstimateLevel= MaxBCEAEstimateSize= MaxInlineLevel= MaxInlineSize= "
    "MaxJumpTableSize= MaxJumpTableSparseness= MaxLabelRootDepth= MaxLoopPad= MaxNodeLimit= "
    "MaxRecursiveInlineLevel= MaxTrivialSize= MaxVectorSize= MethodFlushing "
    "MinInliningThreshold= MinJumpTableSize= MultiArrayExpandLimit= NmethodSweepActivity= "
    "NodeLimitFudgeFactor= NonNMethodCodeHeapSize= NonProfiledCodeHeapSize= "
    "NumberOfLoopInstrToAlign= OnStackReplacePercentage= OptimizeExpensiveOps OptimizeFill "
    "OptimizePtrCompare OptimizeStringConcat OptoBundling OptoLoopAlignment= OptoRegScheduling "
    "OptoScheduling PartialPeelAtUnsignedTests PartialPeelLoop PartialPeelNewPhiDelta= "
    "PerBytecodeRecompilationCutoff= PerBytecodeTrapLimit= PerMethodRecompilationCutoff= "
    "PerMethodSpecTrapLimit= PerMethodTrapLimit= PostLoopMultiversioning ProfiledCodeHeapSize= "
    "ProfileDynamicTypes ProfileInterpreter ProfileMaturityPercentage= ReassociateInvariants "
    "ReduceBulkZeroing ReduceFieldZeroing ReduceInitialCardMarks ReduceNumberOfCompilerThreads "
    "RepeatCompilation= ReplayDataFile= RTM* SegmentedCodeCache SpecialArraysEquals "
    "SpecialEncodeISOArray SpecialStringCompareTo SpecialStringEquals SpecialStringIndexOf "
    "SpecTrapLimitExtraEntries= SplitIfBlocks StartAggressiveSweepingAt= StressCCP "
    "StressCodeAging StressIGVN StressLCM StressLdcRewrite StressSeed= "
    "SuperWordLoopUnrollAnalysis SuperWordReductions SweeperThreshold= Tier0* Tier2* Tier3* "
    "Tier4* TieredCompilation TieredCompileTaskTimeout= TieredOldPercentage= "
    "TieredRateUpdateMaxTime= TieredRateUpdateMinTime= TieredStopAtLevel= "
    "TrackedInitializationLimit= TrapBasedNullChecks TrapBasedRangeChecks TypeProfileArgsLimit= "
    "TypeProfileLevel= TypeProfileMajorReceiverPercent= TypeProfileParmsLimit= "
    "TypeProfileWidth= UseAddressNop UseAdler32Intrinsics UseAES UseAESCTRIntrinsics "
    "UseAESIntrinsics UseAVX= UseBASE64Intrinsics UseBimorphicInlining UseBMI1Instructions "
    "UseBMI2Instructions UseCharacterCompareIntrinsics UseCLMUL UseCMoveUnconditionally "
    "UseCodeAging UseCodeCacheFlushing UseCopySignIntrinsic UseCountedLoopSafepoints "
    "UseCounterDecay UseCountLeadingZerosInstruction UseCountTrailingZerosInstruction "
    "UseCRC32CIntrinsics UseCRC32Intrinsics UseCriticalCompilerThreadPriority UseDivMod "
    "UseDynamicNumberOfCompilerThreads UseFastAccessorMethods UseFastEmptyMethods UseFastStosb "
    "UseFMA UseFPUForSpilling UseGHASHIntrinsics UseIncDec UseInlineCaches "
    "UseInlineDepthForSpeculativeTypes UseJumpTables UseJVMCICompiler UseJVMCINativeLibrary "
    "UseKNLSetting UseLibmIntrinsic UseLoopCounter UseLoopInvariantCodeMotion UseLoopPredicate "
    "UseMathExactIntrinsics UseMD5Intrinsics UseMontgomeryMultiplyIntrinsic "
    "UseMontgomerySquareIntrinsic UseMulAddIntrinsic UseMultiplyToLenIntrinsic UseNewLongLShift "
    "UseOnlyInlinedBimorphic UseOnStackReplacement UseOptoBiasInlining UsePopCountInstruction "
    "UseProfiledLoopPredicate UseRTMDeopt UseRTMForStackLocks UseRTMLocking "
    "UseRTMXendForLockBusy UseSHA UseSHA1Intrinsics UseSHA256Intrinsics UseSHA3Intrinsics "
    "UseSHA512Intrinsics UseSignumIntrinsic UseSplitVerifier UseSquareToLenIntrinsic "
    "UseSSE42Intrinsics UseSSE= UseStoreImmI16 UseSubwordForMaxVector UseSuperWord "
    "UseSwitchProfiling UseTypeProfile UseTypeSpeculation UseUnalignedAccesses "
    "UseUnalignedLoadStores UseVectorCmov UseVectorizedMismatchIntrinsic UseVectorMacroLogic "
    "UseVectorStubs UseVtableBasedCHA UseXMMForArrayCopy UseXMMForObjInit UseXmmI2D UseXmmI2F "
    "UseXmmLoadAndClearUpper UseXmmRegToRegMoveAll ValueMapInitialSize= ValueMapMaxLoopSize= "
    "ValueSearchLimit= VerifyReceiverTypes "
    "AlwaysRecordEvolDependencies AutoVectorizationOverrideProfitability= CodeEntryAlignment= "
    "DuplicateBackedge EnableX86ECoreOpts InlineFrequencyRatio= LibJVMCICompilerThreadHidden "
    "LoopMultiversioning MergeStores MinInlineFrequencyRatio= OptimizeUnstableIf "
    "ProfileExceptionHandlers ReduceAllocationMerges SkipTier2IfPossible "
    "StressIncrementalInlining StressMacroExpansion StressUnstableIfTraps "
    "SuperWordAutomaticAlignment= SuperWordStoreToLoadForwardingFailureDetection= "
    "TypeProfileSubTypeCheckCommonThreshold= UseAPX UseChaCha20Intrinsics "
    "UseDilithiumIntrinsics UseGraalJIT UseIntPolyIntrinsics UseKyberIntrinsics "
    "UsePoly1305Intrinsics UseStoreStoreForCtor UseVectorizedHashCodeIntrinsic "
    "VerifyConstraintCasts=" },

  { PETRI_OPTION_IGNORED, "It tunes HotSpot's runtime",
    "AbortVMOnExceptionMessage= AbortVMOnVMOperationTimeoutDelay= AdjustStackSizeForTLS "
    "AlwaysAtomicAccesses AlwaysSafeConstructors ArrayAllocatorMallocLimit= "
    "AsyncDeflationInterval= AsyncLogBufferSize= AvgMonitorsPerThreadEstimate= "
    "BiasedLockingBulkRebiasThreshold= BiasedLockingBulkRevokeThreshold= "
    "BiasedLockingDecayTime= BiasedLockingStartupDelay= CompressedClassSpaceSize= "
    "ContendedPaddingWidth= DebugNonSafepoints DeferInitialCardMark "
    "DisablePrimordialThreadGuardPages DontYieldALot DumpPrivateMappingsInCore "
    "DumpSharedMappingsInCore DynamicallyResizeSystemDictionaries EnableContended "
    "EnableThreadSMRStatistics ErrorLogPrintCodeLimit= ErrorLogTimeout= ExecutingUnitTests "
    "ExtensiveErrorReports FilterSpuriousWakeups FoldStableValues ForceTimeHighResolution "
    "ForceUnreachable GuaranteedAsyncDeflationInterval= GuaranteedSafepointInterval= "
    "HandshakeALot HandshakeTimeout= HeapBaseMinAddress= HeapSearchSteps= "
    "HotMethodDetectionLimit= ImplicitNullChecks InitArrayShortSize= JavaPriority* "
    "LoadExecStackDllInVMThread LogEvents LogEventsBufferEntries= LogFile= MallocMaxTestWords= "
    "MaxJNILocalCapacity= MetaspaceGuardAllocations MetaspaceHandleDeallocations "
    "MinPassesBeforeFlush= MonitorDeflationMax= MonitorUnlinkBatch= "
    "MonitorUsedDeflationThreshold= NoAsyncDeflationProgressMax= ObjectCountCutOffPercent= "
    "PauseAtStartupFile= PreferContainerQuotaForCPUCount PreferInterpreterNativeStubs "
    "PrintAssemblyOptions= PrintBootstrap PrintHeapAtSIGBREAK "
    "PrintSafepointStatisticsCount= PrintSafepointStatisticsTimeout= RestrictContended "
    "RestrictReservedStack RewriteBytecodes RewriteFrequentPairs SafepointALot "
    "SafepointTimeoutDelay= ScavengeRootsInCode= SerializeVMOutput ShowRegistersOnAssert "
    "StackRedPages= StackReservedPages= StackShadowPages= StackYellowPages= StringTableSize= "
    "SymbolTableSize= THPStackMitigation TimerSlack= TrimNativeHeapInterval= "
    "TrustFinalNonStaticFields UseBiasedLocking UseBootstrapCallInfo= UseCpuAllocPath "
    "UseCriticalJavaThreadPriority UseEmptySlotsInSupers UseFastJNIAccessors "
    "UseFastUnorderedTimeStamps UseHeavyMonitors UseInterpreter UseLinuxPosixThreadCPUClocks "
    "UseMembar UseNewCode UseNewCode2 UseNewCode3 UseNotificationThread UseSignalChaining "
    "UseSpinning UseThreadPriorities UseVMInterruptibleIO VerifyAdapterCalls "
    "VerifyMethodHandles VerifyStringTableAtExit VMThreadPriority= VMThreadStackSize= "
    "DelayCompilerStubsGeneration InlineSecondarySupersTest LightweightFastLockingSpins= "
    "LockingMode= ServiceThreadCleanupInterval= StressSecondarySupers UseObjectMonitorTable "
    "UserThreadWaitAttemptsAtExit= UseSecondarySupersCache UseSecondarySupersTable "
    "UseSystemMemoryBarrier UseThreadsLockThrottleLock VerifySecondarySupers X86ICacheSync=" },

  { 0 },
};
/* clang-format on */
