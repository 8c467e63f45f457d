#pragma once

namespace ttlsim {

/// Runs the command that the arguments name, and returns the exit status.
int run_program(int argc, char** argv);

}  // namespace ttlsim
