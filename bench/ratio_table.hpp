#pragma once

#include <benchmark/benchmark.h>

#include <map>
#include <string>
#include <vector>

#include "harness.hpp"

namespace bench {

/// Prints, once all rows have run, each one's median CPU time beside ours, and then each target.
class RatioTable final : public benchmark::BenchmarkReporter {
 public:
  explicit RatioTable(const std::vector<Workload>& workloads) : workloads_(workloads) {}

  bool ReportContext(const Context& context) override;
  void ReportRuns(const std::vector<Run>& runs) override;
  void Finalize() override;

 private:
  /// In milliseconds; 0 if the row did not run.
  double median(const std::string& job_and_implementation, const std::string& workload) const;
  void print_rows(const std::string& workload) const;
  void print_targets() const;
  static void print_target(const Target& target, const std::string& workload, double speedup, double wanted);

  const std::vector<Workload>& workloads_;
  std::map<std::string, std::vector<double>> milliseconds_;
};

}  // namespace bench
