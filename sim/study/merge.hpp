#pragma once

#include <string>
#include <vector>

namespace ttlsim {

/// Joins the shard folders of one study into the folder that an unsharded sweep would have written. It
/// refuses, naming them, shards that are missing, unfinished, repeated or from another study. Returns the
/// number of runs.
std::size_t merge_shards(const std::vector<std::string>& folders, const std::string& out, bool overwrite);

}  // namespace ttlsim
