/* As the standard asks, this has no include guard: each inclusion follows NDEBUG anew. */
#undef assert

#ifdef NDEBUG
#define assert(condition) ((void)0)
#else
/* The trap is in the caller, so that the report starts at the assertion's line. */
#define assert(condition) \
  ((condition) ? (void)0  \
               : (_dpacc_print_assertion(#condition, __FILE__, __LINE__), __builtin_trap()))
#endif

#ifndef static_assert
#define static_assert _Static_assert
#endif

void _dpacc_print_assertion(const char* condition, const char* file, int line)
    __attribute__((__cold__));
