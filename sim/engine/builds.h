/* The files on an event's usual path are compiled twice, so that a scenario does not pay for what
 * it does not use. The full build runs anything. In the basic one (basic.c), whatever is marked
 * ADVANCED is known to be absent, and the compiler leaves it out. Both work on the same records.
 *
 * To mark something ADVANCED, first add it to engine_needs_full_build. A property test runs random
 * scenarios through both builds. */
#ifndef ENGINE_BUILDS_H
#define ENGINE_BUILDS_H

#ifdef IS_BASIC_BUILD
#define IS_FULL_BUILD false
#define IN_EACH_BUILD static __attribute__((unused))
#else
#define IS_FULL_BUILD true
#define IN_EACH_BUILD
#endif

#define RARELY(condition) __builtin_expect(!!(condition), 0)
#define COLD __attribute__((cold, noinline))
#define OUT_OF_LINE __attribute__((noinline))

/* A condition that only an advanced feature makes true, and a limit that only one sets. */
#define ADVANCED(condition) (IS_FULL_BUILD && (condition))
#define ADVANCED_LIMIT(limit) (IS_FULL_BUILD ? (limit) : TIME_NEVER)

#endif
