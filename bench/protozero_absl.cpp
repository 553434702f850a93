#include "peer_index.hpp"
#include "protozero_reader.hpp"

namespace bench {

const bool protozero_index = add_row<PeerIndex<ProtozeroReader>>("index", "protozero");

}  // namespace bench
