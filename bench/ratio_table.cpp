#include "ratio_table.hpp"

#include <algorithm>
#include <cstdio>

namespace bench {

bool RatioTable::ReportContext(const Context& context) {
  PrintBasicContext(&GetErrorStream(), context);
  return true;
}

void RatioTable::ReportRuns(const std::vector<Run>& runs) {
  for (const Run& run : runs) {
    if (run.run_type != Run::RT_Iteration) continue;
    std::vector<double>& times = milliseconds_[run.run_name.function_name];
    times.push_back(run.GetAdjustedCPUTime());
    std::sort(times.begin(), times.end());
  }
}

void RatioTable::Finalize() {
  std::printf("\n%-60s %12s %12s %14s\n", "Row", "median ms", "fastest ms", "time / ours");
  for (const Workload& workload : workloads_) print_rows(workload.name);
  print_targets();
}

double RatioTable::median(const std::string& job_and_implementation, const std::string& workload) const {
  const auto found = milliseconds_.find(job_and_implementation + "/" + workload);
  return found == milliseconds_.end() ? 0 : found->second[found->second.size() / 2];
}

void RatioTable::print_rows(const std::string& workload) const {
  for (const Row& row : rows()) {
    const std::string prefix = row.job + "/" + row.implementation;
    const double time = median(prefix, workload);
    if (time == 0) continue;
    const std::string name = prefix + "/" + workload;
    std::printf("%-60s %12.4f %12.4f", name.c_str(), time, milliseconds_.at(name).front());
    const double our_time = median(row.job + "/" + ours, workload);
    if (our_time > 0) std::printf(" %14.2f", time / our_time);
    std::printf("\n");
  }
}

void RatioTable::print_targets() const {
  std::printf("\n%-48s %-24s %8s %8s\n", "Our speed at", "relative to", "measured", "target");
  for (const Target& target : targets()) {
    std::vector<double> speedups;
    for (const Workload& workload : workloads_) {
      if (target.workload != (workload.is_given ? each_model : workload.name)) continue;
      const double our_time = median(target.job + "/" + ours, workload.name);
      speedups.push_back(our_time == 0 ? 0 : median(target.baseline, workload.name) / our_time);
      print_target(target, workload.name, speedups.back(), target.speedup);
    }
    if (speedups.size() < 2) continue;
    std::sort(speedups.begin(), speedups.end());
    const double middle = (speedups[(speedups.size() - 1) / 2] + speedups[speedups.size() / 2]) / 2;
    print_target(target, "the worst", speedups.front(), target.speedup);
    print_target(target, "the median", middle, std::max(target.speedup, target.median_speedup));
  }
}

void RatioTable::print_target(const Target& target, const std::string& workload, double speedup, double wanted) {
  std::printf("%-48s %-24s ", (target.job + "/" + workload).c_str(), target.baseline.c_str());
  if (speedup == 0) {
    std::printf("%8s %7.2fx\n", "not run", wanted);
  } else {
    std::printf("%7.2fx %7.2fx  %s\n", speedup, wanted, speedup >= wanted ? "met" : "MISSED");
  }
}

}  // namespace bench
