// Replays what tools/generate/record_kernels.py recorded from TensorFlow.
#include <cmath>
#include <cstdlib>
#include <map>

#include "support/testing.hpp"
#include "tfgraph_lite/eval/evaluate.hpp"
#include "tfgraph_lite/ops/builtin.hpp"

namespace recorded_kernels {
namespace {

using testing::must;

std::vector<tfg::Tensor> tensors_in(const tfg::AttrView& attr) {
  std::vector<tfg::Tensor> tensors;
  for (const tfg::TensorView& view : must(attr.as_tensors()))
    tensors.push_back(must(tfg::Tensor::from_view(view, nullptr)));
  return tensors;
}

/// TensorFlow approximates these functions, or sums in an order of its own. All others must be equal.
bool is_approximate(std::string_view op) {
  return testing::has(
      " Acos Acosh AddN Asin Asinh Atan Atan2 Atanh BatchMatMul BatchMatMulV2 Cos Cosh Elu Erf Erfc Exp Expm1 LinSpace "
      "Log Log1p "
      "LogSoftmax MatMul Mean Pow Prod Range Rsqrt Selu Sigmoid Sin Sinh Softmax Softplus Softsign Sum Tan Tanh "
      "Xlog1py Xlogy ",
      " " + std::string(op) + " ");
}

double last_place(tfg::DType dtype) {
  return dtype == tfg::DType::bfloat16  ? 0x1p-7
         : dtype == tfg::DType::float16 ? 0x1p-10
         : dtype == tfg::DType::float32 ? 0x1p-23
                                        : 0x1p-52;
}

std::string difference(const tfg::Tensor& ours, const tfg::Tensor& theirs, bool is_exact) {
  if (ours.type() != theirs.type()) return to_string(ours.type()) + " for " + to_string(theirs.type());
  if (must(ours.content()).text() == must(theirs.content()).text()) return "";
  if (!testing::has(to_string(ours.dtype()), "float")) return "other values";
  const std::vector<double> a = must(ours.values<double>()), b = must(theirs.values<double>());
  for (std::size_t i = 0; i < a.size(); ++i) {
    const double allowed = is_exact || std::isinf(b[i]) ? 0 : 8 * last_place(ours.dtype()) * (1 + std::fabs(b[i]));
    if (a[i] == b[i] || (std::isnan(a[i]) && std::isnan(b[i])) || std::fabs(a[i] - b[i]) <= allowed) continue;
    char text[100];
    std::snprintf(text, sizeof text, "%.17g for %.17g at %d", a[i], b[i], static_cast<int>(i));
    return text;
  }
  return "";
}

TEST_CASE("every kernel gives what TensorFlow does, and fails where it does") {
  const char* other_file = std::getenv("TFGRAPH_RECORDED_KERNELS");
  const tfg::Model cases = must(tfg::load(other_file != nullptr ? other_file : testing::data_path("kernels.pb")));
  std::map<std::string_view, int> matched;
  std::size_t declined = 0;
  for (const tfg::Node& node : cases.graph().nodes()) {
    const std::vector<tfg::Tensor> inputs = tensors_in(node.view().attr("_inputs"));
    const tfg::Result<std::vector<tfg::Tensor>> ours = tfg::evaluate(node.view(), inputs);
    const tfg::AttrView recorded = node.view().attr("_outputs");
    std::string fault;
    if (recorded.kind() == tfg::AttrKind::missing) {
      if (ours) fault = "TensorFlow refuses it";
    } else if (!ours) {
      ++declined;
      // TensorFlow does not look at the indices or axes that go with an empty tensor.
      if (ours.error().code() != tfg::Errc::unsupported && inputs[0].element_count() != 0) fault = ours.error().cause();
    } else {
      const std::vector<tfg::Tensor> theirs = tensors_in(recorded);
      REQUIRE(ours->size() == theirs.size());
      for (std::size_t i = 0; i < theirs.size(); ++i)
        fault += difference((*ours)[i], theirs[i], !is_approximate(node.op()));
      ++matched[node.op()];
    }
    CHECK_MESSAGE(fault.empty(), "case ", std::string(node.name()), " ", std::string(node.op()), " ",
                  to_string(inputs[0].type()), ": ", fault);
  }
  CHECK(declined * 50 < cases.graph().node_count());
  for (const std::string_view op : tfg::builtin_op_names()) {
    CHECK_MESSAGE(tfg::can_evaluate(op) == (matched[op] >= 2), std::string(op));
  }
}

}  // namespace
}  // namespace recorded_kernels
