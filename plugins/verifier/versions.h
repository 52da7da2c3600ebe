/* The major versions of class files at which the rules changed. */
#pragma once

enum
{
  PETRI_JAVA_1_4 = 48,
  PETRI_JAVA_5 = 49,
  PETRI_JAVA_6 = 50,
  PETRI_JAVA_7 = 51,
  PETRI_JAVA_8 = 52,
  PETRI_JAVA_9 = 53,
  PETRI_JAVA_11 = 55,
  PETRI_JAVA_16 = 60,
  PETRI_JAVA_17 = 61,
};
