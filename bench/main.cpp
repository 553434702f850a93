// tfgraph_bench [--check] [--benchmark_FLAG...] [MODEL...]
// Times every registered row on `dense`, `heavy` and the graph of each MODEL. --check only compares the checksums.

#include <benchmark/benchmark.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <exception>
#include <map>
#include <stdexcept>
#include <string_view>

#ifdef __GLIBC__
#include <malloc.h>
#endif

#include "harness.hpp"
#include "ratio_table.hpp"
#include "workloads.hpp"

namespace bench {
namespace {

/// Freed memory stays in the process, so that no implementation pays for page faults after its first run.
void keep_heap_warm() {
#ifdef __GLIBC__
  mallopt(M_MMAP_MAX, 0);
  mallopt(M_TRIM_THRESHOLD, -1);
#endif
}

/// The real model in $TFGRAPH_MODELS if it is there, and a generated likeness if not.
Workload standard_workload(const std::string& name, const char* file, Workload (*generate)()) {
  const char* folder = std::getenv("TFGRAPH_MODELS");
  const bool real = folder != nullptr && std::filesystem::exists(std::filesystem::path(folder) / file);
  Workload workload = real ? read_workload(std::filesystem::path(folder) / file) : generate();
  workload.name = name;
  benchmark::AddCustomContext(name,
                              (real ? file : "generated") + (", " + std::to_string(workload.bytes.size())) + " bytes");
  return workload;
}

/// A job shares its checksum with its target's baseline: a stream must see what a scan sees.
std::string checksum_group(const std::string& job) {
  for (const Target& target : targets()) {
    if (target.job == job) return target.baseline.substr(0, target.baseline.find('/'));
  }
  return job;
}

/// A row on one workload. Its trial is made on first use, so rows that the filter drops cost nothing.
class Case {
 public:
  Case(const Row& row, const Workload& workload) : row_(row), workload_(workload) {}

  std::string name() const { return row_.job + "/" + row_.implementation + "/" + workload_.name; }

  /// Does the job once. Throws unless the checksum is that of the job's other rows.
  void check() {
    static std::map<std::string, std::pair<std::uint64_t, std::string>> first_answers;
    if (!trial_) trial_ = row_.prepare(workload_);
    trial_->run();
    const std::uint64_t checksum = trial_->checksum();
    const std::string group = checksum_group(row_.job) + "/" + workload_.name;
    const auto& [expected, source] = first_answers.try_emplace(group, checksum, name()).first->second;
    if (checksum == expected) return;
    throw std::runtime_error(name() + " has the checksum " + std::to_string(checksum) + ", but " + source + " has " +
                             std::to_string(expected));
  }

  void measure(benchmark::State& state) {
    check();  // This also warms the caches, which another row has used since the last repetition.
    for ([[maybe_unused]] auto iteration : state) {
      trial_->run();
      benchmark::ClobberMemory();
    }
    state.SetBytesProcessed(state.iterations() * static_cast<std::int64_t>(workload_.bytes.size()));
  }

 private:
  const Row& row_;
  const Workload& workload_;
  std::unique_ptr<Trial> trial_;
};

/// Hands Google Benchmark its flags, after our defaults, and returns the other arguments.
std::vector<std::string> take_benchmark_flags(int argc, char** argv) {
  static char repetitions[] = "--benchmark_repetitions=9";
  static char interleave[] = "--benchmark_enable_random_interleaving=true";
  static char min_time[] = "--benchmark_min_time=0.05";
  std::vector<char*> arguments = {argv[0], repetitions, interleave, min_time};
  arguments.insert(arguments.end(), argv + 1, argv + argc);
  int count = static_cast<int>(arguments.size());
  benchmark::Initialize(&count, arguments.data());
  return {arguments.begin() + 1, arguments.begin() + count};
}

void run_benchmarks(const std::vector<std::string>& arguments) {
  bool check_only = false;
  std::vector<Workload> workloads;
  workloads.push_back(standard_workload("dense", "train_lstm.pb", generate_dense));
  workloads.push_back(standard_workload("heavy", "resnet50.pb", generate_heavy));
  for (const std::string& argument : arguments) {
    if (argument == "--check") {
      check_only = true;
    } else if (argument.rfind("--", 0) == 0) {
      throw std::runtime_error("unknown flag " + argument);
    } else {
      workloads.emplace_back(read_workload(argument)).is_given = true;
    }
  }

  std::stable_sort(rows().begin(), rows().end(), [](const Row& a, const Row& b) { return a.job < b.job; });
  std::vector<Case> cases;
  for (const Workload& workload : workloads) {
    for (const Row& row : rows()) cases.emplace_back(row, workload);
  }

  if (check_only) {
    for (Case& each : cases) each.check();
    std::printf("The checksums of %zu rows agree\n", cases.size());
    return;
  }
  for (Case& each : cases) {
    benchmark::RegisterBenchmark(each.name().c_str(), [&each](benchmark::State& state) {
      each.measure(state);
    })->Unit(benchmark::kMillisecond);
  }
  RatioTable table(workloads);
  if (benchmark::RunSpecifiedBenchmarks(&table) == 0) throw std::runtime_error("no row matches the filter");
}

}  // namespace
}  // namespace bench

int main(int argc, char** argv) {
  bench::keep_heap_warm();
  try {
    bench::run_benchmarks(bench::take_benchmark_flags(argc, argv));
  } catch (const std::exception& error) {
    std::fprintf(stderr, "tfgraph_bench: %s\n", error.what());
    return 1;
  }
  return 0;
}
