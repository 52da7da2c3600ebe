/* Attributes for functions that use more than the instructions which every x86-64 has. */
#pragma once

/* Code that may run only if petri_cpu_has_vectors (). */
#define PETRI_VECTOR_CODE __attribute__ ((target ("avx2,bmi,bmi2,lzcnt,popcnt,prfchw"), flatten))

/* Code that spends its time counting bits. It runs anywhere. */
#define PETRI_POPCOUNT_CODE __attribute__ ((target_clones ("popcnt", "default")))
