#include "cli/program.hpp"

int main(int argc, char** argv) {
  return clrepro::run_command_line(argc, argv);
}
