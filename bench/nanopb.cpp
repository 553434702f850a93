#include "nanopb_reader.hpp"

namespace bench {

const bool nanopb_scan = add_row<PeerScan<NanopbReader>>("scan", "nanopb");

}  // namespace bench
