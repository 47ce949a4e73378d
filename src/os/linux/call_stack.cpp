#include "os/call_stack.hpp"

#include <dlfcn.h>
#include <link.h>
#include <unwind.h>

#include <utility>

#include "os/files.hpp"
#include "util/text.hpp"

namespace clrepro {
namespace {

template <typename Function>
Function* python_function(const char* name) {
  return reinterpret_cast<Function*>(dlsym(RTLD_DEFAULT, name));
}

/// Functions of Python's stable interface; null in any other program.
struct Python {
  int (*is_running)() = python_function<int()>("Py_IsInitialized");
  void* (*own_thread)() = python_function<void*()>("PyGILState_GetThisThreadState");
  int (*lock)() = python_function<int()>("PyGILState_Ensure");
  void (*unlock)(int) = python_function<void(int)>("PyGILState_Release");
  void* (*frame_of)(void*) = python_function<void*(void*)>("PyThreadState_GetFrame");
  void* (*caller_of)(void*) = python_function<void*(void*)>("PyFrame_GetBack");
  void* (*code_of)(void*) = python_function<void*(void*)>("PyFrame_GetCode");
  int (*line_of)(void*) = python_function<int(void*)>("PyFrame_GetLineNumber");
  void* (*attribute)(void*, const char*) = python_function<void*(void*, const char*)>("PyObject_GetAttrString");
  const char* (*text_of)(void*) = python_function<const char*(void*)>("PyUnicode_AsUTF8");
  void (*clear_error)() = python_function<void()>("PyErr_Clear");
  void (*release)(void*) = python_function<void(void*)>("Py_DecRef");

  std::string file_of(void* frame) const {
    void* code = code_of(frame);
    void* name = attribute(code, "co_filename");
    const char* text = name == nullptr ? nullptr : text_of(name);
    if (text == nullptr) clear_error();
    std::string file = text == nullptr ? "" : text;
    release(name);
    release(code);
    return file;
  }
};

/// Generated code has a name in angle brackets.
bool is_library_code(const std::string& file) {
  return file.empty() || (file[0] == '<' && file != "<stdin>" && file != "<string>") ||
         contains(file, "/site-packages/") || contains(file, "/dist-packages/");
}

}  // namespace

std::vector<const void*> calling_addresses(std::size_t most) {
  std::vector<const void*> addresses;
  addresses.reserve(most);
  const auto collect = [](_Unwind_Context* frame, void* collected) {
    auto& list = *static_cast<std::vector<const void*>*>(collected);
    if (list.size() == list.capacity() || _Unwind_GetIP(frame) == 0) return _URC_END_OF_STACK;
    list.push_back(reinterpret_cast<const void*>(_Unwind_GetIP(frame) - 1));
    return _URC_NO_REASON;
  };
  _Unwind_Backtrace(collect, &addresses);
  return addresses;
}

CodePlace place_of(const void* address) {
  Dl_info found{};
  link_map* module = nullptr;
  if (dladdr1(address, &found, reinterpret_cast<void**>(&module), RTLD_DL_LINKMAP) == 0) return {};
  return {real_path(module->l_name[0] == '\0' ? "/proc/self/exe" : module->l_name),
          reinterpret_cast<std::uintptr_t>(address) - module->l_addr};
}

std::optional<SourceLine> calling_python_line() {
  static const Python python;
  if (python.code_of == nullptr || python.is_running() == 0 || python.own_thread() == nullptr) return std::nullopt;
  const int lock = python.lock();
  std::optional<SourceLine> found;
  for (void* frame = python.frame_of(python.own_thread()); frame != nullptr;) {
    const std::string file = python.file_of(frame);
    if (!is_library_code(file)) found = {file, static_cast<std::size_t>(python.line_of(frame))};
    python.release(std::exchange(frame, found ? nullptr : python.caller_of(frame)));
  }
  python.unlock(lock);
  return found;
}

}  // namespace clrepro
