#include "protozero_reader.hpp"

namespace bench {

const bool protozero_scan = add_row<PeerScan<ProtozeroReader>>("scan", "protozero");

}  // namespace bench
