#pragma once

#include <utility>

namespace tfgraph_lite::detail {

/// Nothing that points into an owner can be taken from a temporary. Such an accessor has a deleted `const&&` overload
/// of this type, so that the compiler's error tells the remedy.
struct NameTheTemporaryFirst;

/// The one friend of the views and handles. It keeps out of their public face how they are made from encoded bytes, and
/// how those bytes are reached. The functions below are the usual way in.
struct Access {
  template <class T, class... Parts>
  [[gnu::always_inline]] static T make(Parts&&... parts) {
    return T(std::forward<Parts>(parts)...);
  }
  template <class View, class Message>
  [[gnu::always_inline]] static auto parse(const Message& message) {
    return View::parse(message);
  }

  template <class View>
  [[gnu::always_inline]] static decltype(auto) message(const View& view) {
    return view.message();
  }
  template <class View>
  [[gnu::always_inline]] static auto info(const View& view) {
    return view.info();
  }
  template <class View>
  [[gnu::always_inline]] static auto signature(const View& view) {
    return view.signature();
  }
  template <class Stored>
  static auto& storage(Stored& variable) {
    return variable.storage_;
  }

  template <class View, class Message>
  [[gnu::always_inline]] static bool read(View& view, Message& message) {
    return view.read(message);
  }
  template <class View, class Encoded, class Offset>
  [[gnu::always_inline]] static bool read_usual(View& view, Encoded bytes, Offset offset) {
    return view.read_usual(bytes, offset);
  }
};

/// A view of a message that has been checked, as in `make_view<NodeView>(cursor)`.
template <class View, class... Parts>
[[gnu::always_inline]] inline View make_view(Parts&&... parts) {
  return Access::make<View>(std::forward<Parts>(parts)...);
}

/// A cursor on the message that a view reads.
template <class View>
[[gnu::always_inline]] inline decltype(auto) message_of(const View& view) {
  return Access::message(view);
}

/// A meta graph's `MetaInfoDef`, and a function's `OpDef`.
template <class View>
[[gnu::always_inline]] inline auto meta_info_of(const View& meta_graph) {
  return Access::info(meta_graph);
}
template <class View>
[[gnu::always_inline]] inline auto op_def_of(const View& function) {
  return Access::signature(function);
}

}  // namespace tfgraph_lite::detail
