// Holding secrets, and computing on them with no branch, address or division that follows them.
#pragma once

#include <algorithm>
#include <memory>
#include <type_traits>

#include "base/bytes.h"

#if !defined(__EMSCRIPTEN__) && __has_include(<valgrind/memcheck.h>)
#include <valgrind/memcheck.h>
#endif

namespace blindfetch {

// Marks a place where something drawn from the secret stream turns public. Under Valgrind,
// tests/secret_flow.cpp holds everything else from that stream to be secret.
template <class T>
T declassify(T value) {
#ifdef VALGRIND_MAKE_MEM_DEFINED
  VALGRIND_MAKE_MEM_DEFINED(&value, sizeof value);
#endif
  return value;
}

inline void wipe(void* data, size_t size) {
  // A call through a volatile pointer cannot be proved to be memset, so it is never dropped.
  static void* (*const volatile set)(void*, int, size_t) = std::memset;
  if (size != 0) set(data, 0, size);
}

// A zeroed T on the heap, move-only, and wiped when it goes.
template <class T>
class Secret {
  static_assert(std::is_trivially_copyable_v<T>);

 public:
  T& operator*() { return *value_; }
  const T& operator*() const { return *value_; }
  T* operator->() { return value_.get(); }
  const T* operator->() const { return value_.get(); }

 private:
  struct Wipe {
    void operator()(T* value) const {
      wipe(value, sizeof(T));
      delete value;
    }
  };
  std::unique_ptr<T, Wipe> value_{new T()};
};

template <class T>
struct WipingAllocator : std::allocator<T> {
  template <class U>
  struct rebind {
    using other = WipingAllocator<U>;
  };

  void deallocate(T* data, size_t size) {
    wipe(data, size * sizeof(T));
    std::allocator<T>::deallocate(data, size);
  }
};

// The same for an array whose size is not known until run time.
template <class T>
using SecretArray = std::vector<T, WipingAllocator<T>>;

// Hides a value from the optimiser, which could otherwise turn a mask back into a branch.
inline u64 opaque(u64 value) {
  asm("" : "+r"(value));
  return value;
}

inline u64 mask_if_bit(u64 bit) { return opaque(0 - (opaque(bit) & 1)); }

inline u64 mask_if_equal(u64 a, u64 b) {
  const u64 difference = a ^ b;
  return ~mask_if_bit(opaque(difference | (0 - difference)) >> 63);
}

// Both operands are below 2^63.
inline u64 mask_if_less(u64 a, u64 b) { return mask_if_bit(opaque(a - b) >> 63); }

// Record `wanted` of those that fill `records`. It reads them all.
inline Bytes select_secret(ByteView records, size_t record_bytes, u64 wanted) {
  Bytes record(record_bytes);
  for (size_t i = 0; i < records.size() / record_bytes; ++i) {
    const auto mask = static_cast<u8>(mask_if_equal(i, wanted));
    const u8* from = records.data() + i * record_bytes;
    for (size_t byte = 0; byte < record_bytes; ++byte) record[byte] |= from[byte] & mask;
  }
  return record;
}

// Rotates `values` left by `steps` modulo `bound`, a power of two that is at most their number.
inline void rotate_secret(std::span<u32> values, u64 steps, size_t bound) {
  SecretArray<u32> moved(values.size());
  for (size_t bit = 0; size_t{1} << bit < bound; ++bit) {
    const auto mask = static_cast<u32>(mask_if_bit(steps >> bit));
    std::rotate_copy(values.begin(), values.begin() + (1 << bit), values.end(), moved.begin());
    for (size_t i = 0; i < values.size(); ++i) values[i] ^= (values[i] ^ moved[i]) & mask;
  }
}

struct Division {
  u64 quotient;
  u64 remainder;
};

// Long division, since a divide instruction's time follows its operands. 0 < divisor < 2^62.
inline Division divide_secret(u64 secret, u64 divisor) {
  Division result{0, 0};
  for (unsigned bit = 64; bit-- > 0;) {
    result.remainder = result.remainder << 1 | (secret >> bit & 1);
    const u64 fits = ~mask_if_less(result.remainder, divisor);
    result.remainder -= divisor & fits;
    result.quotient |= (fits & 1) << bit;
  }
  return result;
}

}  // namespace blindfetch
