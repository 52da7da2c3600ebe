/* Functions of each shape that the calling convention treats differently, for Foreign.java. */
#include <errno.h>
#include <pthread.h>
#include <stdarg.h>

#define EXPORT __attribute__ ((visibility ("default")))

/* Each structure is taken and returned, both by a C function and by a callback. */
#define SHAPE(name, First, Second, Rest)                                            \
  typedef struct                                                                    \
  {                                                                                 \
    First first;                                                                    \
    Second second;                                                                  \
    Rest                                                                            \
  } name##_pair;                                                                    \
  EXPORT name##_pair name (name##_pair pair, name##_pair (*callback) (name##_pair)) \
  {                                                                                 \
    pair.first += 1;                                                                \
    pair = callback (pair);                                                         \
    pair.second += 2;                                                               \
    return pair;                                                                    \
  }

SHAPE (integers, long, long, )
SHAPE (floats, double, double, )
SHAPE (integer_float, long, double, )
SHAPE (float_integer, double, long, )
SHAPE (small, int, float, )
SHAPE (large, long, double, long rest[3];)

#define MANY                                                                               \
  signed char a, short b, int c, long d, long e, long f, int g, long h, float i, double j, \
      double k, double l, double m, double n, double o, double p, float q

EXPORT float
many (MANY, float (*callback) (MANY))
{
  return 2 * callback (a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q);
}

/* The last two integers are on the stack. */
EXPORT float
weigh (signed char a, float b, short c, int d, long e, double f, int g, int h, int i, long j)
{
  return (float) (a + 3 * b + 7 * c + 13 * d + 29 * e + 61 * f + 127 * g + 251 * h + 509 * i
                  + 1021 * j);
}

EXPORT double
sum (int count, ...)
{
  va_list arguments;
  double total = 0;

  va_start (arguments, count);
  while (count-- > 0)
    total += va_arg (arguments, double);
  va_end (arguments);
  return total;
}

EXPORT int
fail (int number)
{
  errno = number;
  return -1;
}

EXPORT void
run_on_new_thread (void *(*callback) (void *) )
{
  pthread_t thread;

  if (pthread_create (&thread, NULL, callback, NULL) == 0)
    (void) pthread_join (thread, NULL);
}
