// What a benchmark file needs to add rows. A row is named JOB/IMPLEMENTATION/WORKLOAD.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

namespace bench {

inline constexpr char ours[] = "tfgraph_lite";
/// As a target's workload, each of the models that the user gives.
inline constexpr char each_model[] = "MODEL";

/// A binary GraphDef, in memory.
struct Workload {
  std::string name;
  std::string bytes;
  bool is_given = false;  ///< By the user.
};

/// One implementation's way to do one job. Its constructor takes a `const Workload&` that outlives it.
/// It lives through all repetitions, so memory that it keeps stays warm.
class Trial {
 public:
  virtual ~Trial() = default;

  /// Does the job once. Only this is timed.
  virtual void run() = 0;

  /// Sums up the last run's result. Every implementation of a job must give the same value.
  virtual std::uint64_t checksum() const = 0;
};

struct Row {
  std::string job;
  std::string implementation;
  std::unique_ptr<Trial> (*prepare)(const Workload&);
};

/// On `workload`, our `job` should run `speedup` times as fast as `baseline`, a JOB/IMPLEMENTATION with its checksum.
struct Target {
  std::string job;
  std::string baseline;
  double speedup;
  std::string workload = "dense";
  double median_speedup = 0;  ///< Over the models that the user gives, if there is such a target.
};

inline std::vector<Row>& rows() {
  static std::vector<Row> registered;
  return registered;
}

inline std::vector<Target>& targets() {
  static std::vector<Target> registered;
  return registered;
}

/// Registers a row for every workload. Call it at namespace scope: `const bool added = add_row<T>(...);`
template <typename TrialType>
bool add_row(const char* job, const char* implementation) {
  rows().push_back({job, implementation, [](const Workload& workload) -> std::unique_ptr<Trial> {
                      return std::make_unique<TrialType>(workload);
                    }});
  return true;
}

/// Registers a target, in the same way.
inline bool add_target(const Target& target) {
  targets().push_back(target);
  return true;
}

}  // namespace bench
