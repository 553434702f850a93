#include <stdexcept>
#include <string>

#include "harness.hpp"
#include "text_jobs.hpp"
#include "tfgraph_lite/base/hosted/error_line.hpp"
#include "tfgraph_lite/text/parse.hpp"
#include "tfgraph_lite/text/print.hpp"

namespace bench {
namespace {

template <class T>
T value_of(tfgraph_lite::Result<T> result) {
  if (!result) throw std::runtime_error(to_string(result.error()));
  return *std::move(result);
}

/// From verified bytes to a string that keeps its capacity between runs.
class OurTextPrint final : public Trial, private tfgraph_lite::Sink {
 public:
  explicit OurTextPrint(const Workload& workload) : OurTextPrint(std::string_view(workload.bytes)) {}
  explicit OurTextPrint(std::string_view bytes)
      : model_(value_of(tfgraph_lite::ModelView::open(bytes, tfgraph_lite::Format::graph_def))) {}

  void run() override {
    text_.clear();
    value_of(print_text(model_, *this));
  }
  std::uint64_t checksum() const override { return text_checksum(text_); }
  std::string take_text() { return std::move(text_); }

 private:
  tfgraph_lite::Status write(tfgraph_lite::Bytes piece) override {
    text_ += piece.text();
    return {};
  }

  tfgraph_lite::ModelView model_;
  std::string text_;
};

/// From text to wire bytes, which are the model.
class OurTextParse final : public Trial {
 public:
  explicit OurTextParse(const Workload& workload) : text_(graph_as_text(workload.bytes)) {}

  void run() override { bytes_ = value_of(parse_text(text_, tfgraph_lite::Format::graph_def)); }
  std::uint64_t checksum() const override { return text_checksum(graph_as_text(bytes_)); }

 private:
  std::string text_, bytes_;
};

const bool our_text_parse = add_row<OurTextParse>("text_parse", ours) &&
                            add_target({"text_parse", "text_parse/libprotobuf", 10}) &&
                            add_target({"text_parse", "text_parse/libprotobuf", 5, "heavy"});
const bool our_text_print = add_row<OurTextPrint>("text_print", ours) &&
                            add_target({"text_print", "text_print/libprotobuf", 8}) &&
                            add_target({"text_print", "text_print/libprotobuf", 5, "heavy"});

}  // namespace

std::string graph_as_text(std::string_view bytes) {
  OurTextPrint printer(bytes);
  printer.run();
  return printer.take_text();
}

}  // namespace bench
