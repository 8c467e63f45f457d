#include "cli/program.hpp"

int main(int argc, char** argv) { return ttlsim::run_program(argc, argv); }
