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
    for (const Workload& workload : workloads_) {
      if (target.workload == (workload.is_given ? each_model : workload.name)) print_target(target, workload.name);
    }
  }
}

void RatioTable::print_target(const Target& target, const std::string& workload) const {
  std::printf("%-48s %-24s ", (target.job + "/" + workload).c_str(), target.baseline.c_str());
  const double our_time = median(target.job + "/" + ours, workload);
  const double baseline_time = median(target.baseline, workload);
  if (our_time == 0 || baseline_time == 0) {
    std::printf("%8s %7.2fx\n", "not run", target.speedup);
    return;
  }
  const double speedup = baseline_time / our_time;
  std::printf("%7.2fx %7.2fx  %s\n", speedup, target.speedup, speedup >= target.speedup ? "met" : "MISSED");
}

}  // namespace bench
