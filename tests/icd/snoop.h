#pragma once

/// Tries for the files `own` and `socket` in a folder, the loopback port in POCL_SNOOP_PORT, and more that a sandbox
/// must deny. Says on stderr what it reached.
void snoop(const char* folder);
