#include <fcntl.h>
#include <io.h>

#include <atomic>
#include <cstdlib>

#include "os/descriptor.hpp"
#include "os/interrupt.hpp"
#include "os/process.hpp"
#include "os/terminal.hpp"
#include "os/windows/win32.hpp"

namespace clrepro {
namespace {

std::atomic<bool> has_had_interrupt = false;
std::atomic<int> pauses = 0;
UINT earlier_code_page = 0;

HANDLE handle_of(std::FILE* stream) {
  return reinterpret_cast<HANDLE>(_get_osfhandle(_fileno(stream)));
}

BOOL WINAPI note_interrupt(DWORD event) {
  has_had_interrupt = true;
  return event == CTRL_C_EVENT || event == CTRL_BREAK_EVENT ? TRUE : FALSE;
}

void restore_console() {
  std::fflush(nullptr);
  SetConsoleOutputCP(earlier_code_page);
}

}  // namespace

/// All text is UTF-8, and what is sent to a file has the bytes that it has on Linux.
void fill_standard_streams() {
  for (std::FILE* stream : {stdout, stderr}) _setmode(_fileno(stream), _O_BINARY);
  earlier_code_page = GetConsoleOutputCP();
  SetConsoleOutputCP(CP_UTF8);
  std::atexit(restore_console);
}

bool is_terminal(std::FILE* stream) {
  DWORD mode = 0;
  return GetConsoleMode(handle_of(stream), &mode) != 0 &&
         SetConsoleMode(handle_of(stream), mode | ENABLE_VIRTUAL_TERMINAL_PROCESSING) != 0;
}

bool wants_colour(std::FILE* stream) {
  return is_terminal(stream) && variable("NO_COLOR").empty();
}

unsigned terminal_width(std::FILE* stream) {
  CONSOLE_SCREEN_BUFFER_INFO screen{};
  return GetConsoleScreenBufferInfo(handle_of(stream), &screen) != 0 ? static_cast<unsigned>(screen.dwSize.X) : 80;
}

void catch_interrupts() {
  SetConsoleCtrlHandler(note_interrupt, TRUE);
}

bool was_interrupted() {
  return has_had_interrupt;
}

bool must_stop() {
  return was_interrupted() && pauses == 0;
}

void throw_if_interrupted() {
  if (must_stop()) throw Interrupted();
}

InterruptPause::InterruptPause() {
  ++pauses;
}

InterruptPause::~InterruptPause() {
  --pauses;
}

void die_of_interrupt() {
  restore_console();
  ExitProcess(STATUS_CONTROL_C_EXIT);
}

}  // namespace clrepro
