#include <google/protobuf/arena.h>
#include <google/protobuf/text_format.h>
#include <tensorflow/core/framework/graph.pb.h>

#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

#include "harness.hpp"
#include "text_jobs.hpp"

namespace bench {
namespace {

/// From a message that is already parsed to a string that keeps its capacity between runs.
class LibprotobufTextPrint final : public Trial {
 public:
  explicit LibprotobufTextPrint(const Workload& workload)
      : graph_(google::protobuf::Arena::Create<tensorflow::GraphDef>(&arena_)) {
    if (!graph_->ParseFromString(workload.bytes)) throw std::runtime_error("libprotobuf refuses " + workload.name);
    graph_->DiscardUnknownFields();
  }

  void run() override { google::protobuf::TextFormat::PrintToString(*graph_, &text_); }
  std::uint64_t checksum() const override { return text_checksum(text_); }

 private:
  google::protobuf::Arena arena_;
  tensorflow::GraphDef* graph_;
  std::string text_;
};

/// From text to a message, in an arena whose first block, kept between runs, holds all of it.
class LibprotobufTextParse final : public Trial {
 public:
  explicit LibprotobufTextParse(const Workload& workload) : text_(graph_as_text(workload.bytes)) {
    run();
    const std::size_t needed = arena_->SpaceAllocated();
    arena_.reset();
    block_.resize(needed);
  }

  void run() override {
    arena_.emplace(block_.data(), block_.size());
    graph_ = google::protobuf::Arena::Create<tensorflow::GraphDef>(&*arena_);
    if (!google::protobuf::TextFormat::ParseFromString(text_, graph_)) throw std::runtime_error("malformed text");
  }
  std::uint64_t checksum() const override { return text_checksum(graph_as_text(graph_->SerializeAsString())); }

 private:
  std::string text_;
  std::vector<char> block_;
  std::optional<google::protobuf::Arena> arena_;
  tensorflow::GraphDef* graph_ = nullptr;
};

const bool libprotobuf_text_parse = add_row<LibprotobufTextParse>("text_parse", "libprotobuf");
const bool libprotobuf_text_print = add_row<LibprotobufTextPrint>("text_print", "libprotobuf");

}  // namespace
}  // namespace bench
