/* Short names for the compiler attributes that the whole project uses. */
#pragma once

#define LIKELY(condition) __builtin_expect(!!(condition), 1)
#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)
#ifdef __SANITIZE_ADDRESS__
/* Each inlined copy would get its own checks, which take long to compile. */
#define HOT_INLINE static inline
#else
#define HOT_INLINE static inline __attribute__((always_inline))
#endif
#define RARE __attribute__((noinline, cold))
#define MUST_USE __attribute__((warn_unused_result))
#define EXPORTED __attribute__((visibility("default")))
/* Without the loader's help, which may lock or allocate. */
#define THREAD_LOCAL __thread __attribute__((tls_model("initial-exec")))
#define CLEANUP(function) __attribute__((cleanup(function)))
#define PRINTF_LIKE(format_at, first_at) __attribute__((format(printf, format_at, first_at)))

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "files are stored little-endian");
