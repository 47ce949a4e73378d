#pragma once

namespace clrepro {

bool has_system_call_filter();
/// Refuses, for good, the calls that reach past Landlock: to the network, to other processes, or to files' attributes.
void filter_system_calls(bool allows_local_sockets);

}  // namespace clrepro
