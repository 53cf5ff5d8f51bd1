// Messages run to megabytes, and are refused unless they have the right size. So a fuzzer's input
// is not a message, but a list of edits to one that would be accepted.
#pragma once

#include <fuzzer/FuzzedDataProvider.h>

#include "tests/specimens.h"

namespace blindfetch {

// Pantheon, the last, takes a thousand times as long as some others, and so gets few turns.
inline size_t pick_specimen(FuzzedDataProvider& input) {
  constexpr size_t kLast = std::size(kSpecimens) - 1;
  const auto pick = input.ConsumeIntegral<std::uint16_t>();
  return pick % 1024 == 777 ? kLast : pick % kLast;
}

inline Bytes edited(Bytes message, FuzzedDataProvider& input) {
  switch (input.ConsumeIntegralInRange(0, 7)) {
    case 5:
      message.resize(input.ConsumeIntegralInRange<size_t>(0, 2 * message.size() + 64));
      break;
    case 6:
      std::fill(message.begin(), message.end(), input.ConsumeIntegral<u8>());
      break;
    case 7:
      return input.ConsumeRemainingBytes<u8>();
    default:
      break;
  }
  while (input.remaining_bytes() > 0 && !message.empty()) {
    const auto at = input.ConsumeIntegralInRange<size_t>(0, message.size() - 1);
    input.ConsumeData(&message[at],
                      std::min<size_t>(message.size() - at, input.ConsumeIntegral<u8>()));
  }
  return message;
}

// An error is the right outcome only if it is one that the sender can be told.
template <class T>
void require_named(const Result<T>& result) {
  if (!result &&
      (std::string_view(result.error().code) == "INTERNAL" || result.error().message.empty())) {
    std::abort();
  }
}

}  // namespace blindfetch
