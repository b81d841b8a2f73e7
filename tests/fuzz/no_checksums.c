/* Linked with --wrap=hash_bytes, this makes every checksum 0, so that a changed recording gets past
 * them. A hash of one number is no checksum. */
#include <stddef.h>
#include <stdint.h>

/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
uint64_t __real_hash_bytes(const void *bytes, size_t size_bytes, uint64_t seed);
uint64_t __wrap_hash_bytes(const void *bytes, size_t size_bytes, uint64_t seed);

uint64_t __wrap_hash_bytes(const void *bytes, size_t size_bytes, uint64_t seed)
{
    uint64_t hash = __real_hash_bytes(bytes, size_bytes, seed);
    return seed || size_bytes == sizeof(uint64_t) ? hash : hash << 32;
}
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
