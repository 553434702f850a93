#include "nanopb_reader.hpp"
#include "peer_index.hpp"

namespace bench {

const bool nanopb_index = add_row<PeerIndex<NanopbReader>>("index", "nanopb");

}  // namespace bench
