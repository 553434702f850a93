#pragma once

namespace tfgraph_lite::detail {

template <class Signature>
class FunctionRef;

/// A lambda that someone else owns, as a parameter of a function that need not then be a template.
template <class Returned, class... Arguments>
class FunctionRef<Returned(Arguments...)> {
 public:
  template <class Function>
  FunctionRef(const Function& function) : function_(&function), call_(call<Function>) {}

  Returned operator()(Arguments... arguments) const { return call_(function_, static_cast<Arguments&&>(arguments)...); }

 private:
  template <class Function>
  static Returned call(const void* function, Arguments... arguments) {
    return (*static_cast<const Function*>(function))(static_cast<Arguments&&>(arguments)...);
  }

  const void* function_;
  Returned (*call_)(const void*, Arguments...);
};

}  // namespace tfgraph_lite::detail
