// The addon's calls on a table that is cut into shards.
#pragma once

#include "bindings/node_support.h"
#include "scheme/split.h"

namespace blindfetch::node {

inline Napi::Value describe_split(const Napi::CallbackInfo& info) {
  const auto split = from_handle<Split>(info[0]);
  auto shares = Napi::Array::New(info.Env());
  for (const auto& share : split->shares()) {
    auto object = Napi::Object::New(info.Env());
    const auto set = number_setter(object);
    set("begin", share.begin);
    set("end", share.end);
    set("lineBytes", share.line_bytes);
    set("stripeRowBytes", share.stripe_row_bytes);
    set("memoryBytes", share.memory_bytes);
    set("work", share.work);
    set("partBytes", share.part_bytes);
    set("hintOffset", share.hint_offset);
    set("hintBytes", share.hint_bytes);
    shares.Set(shares.Length(), object);
  }
  auto description = Napi::Object::New(info.Env());
  description.Set("shares", shares);
  description.Set("combinesWithKeys", split->combines_with_keys());
  return description;
}

inline Napi::Value load_combining_keys(const Napi::CallbackInfo& info) {
  return run_async<std::unique_ptr<StoredKeys>>(
      info[1].As<Napi::Object>(),
      [split = from_handle<Split>(info[0]), upload = buffer_of(info[1])] {
        return split->load_keys(upload);
      },
      [](Napi::Env env, std::unique_ptr<StoredKeys>& keys) {
        return make_handle<StoredKeys>(env, std::move(keys));
      });
}

// combine(split, keys, parts)
inline Napi::Value combine(const Napi::CallbackInfo& info) {
  const auto keys = info[1].IsUndefined() ? nullptr : from_handle<StoredKeys>(info[1]);
  const auto list = info[2].As<Napi::Array>();
  std::vector<ByteView> parts(list.Length());
  for (u32 i = 0; i < parts.size(); ++i) parts[i] = buffer_of(list.Get(i));
  return run_async<Bytes>(
      list,
      [split = from_handle<Split>(info[0]), keys, parts] {
        return split->combine(parts, keys.get());
      },
      [](Napi::Env env, Bytes& reply) { return to_js(env, reply); });
}

// updateHint(split, [hint, delta]) changes the hint in place.
inline Napi::Value update_hint(const Napi::CallbackInfo& info) {
  const auto pair = info[1].As<Napi::Array>();
  auto hint = pair.Get(0U).As<Napi::Uint8Array>();
  return run_async<Done>(
      pair,
      [split = from_handle<Split>(info[0]), bytes = std::span(hint.Data(), hint.ByteLength()),
       delta = buffer_of(pair.Get(1U))] { return split->update_hint(bytes, delta); },
      [](Napi::Env env, Done&) { return env.Undefined(); });
}

}  // namespace blindfetch::node
