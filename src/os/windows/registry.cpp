#include "os/windows/registry.hpp"

#include <algorithm>
#include <cstring>

#include "os/files.hpp"
#include "os/installed_drivers.hpp"
#include "os/windows/win32.hpp"
#include "util/lookup.hpp"

namespace clrepro {
namespace {

using RegistryKey = std::unique_ptr<std::remove_pointer_t<HKEY>, decltype(&RegCloseKey)>;
constexpr DWORD kLongestName = 16384;

RegistryKey open_key(const std::string& key) {
  HKEY opened = nullptr;
  RegOpenKeyExW(HKEY_LOCAL_MACHINE, to_wide(key).c_str(), 0, KEY_READ, &opened);
  return {opened, RegCloseKey};
}

std::vector<RegistryValues> devices_of_class(const char* guid) {
  const std::string parent = std::string(R"(SYSTEM\CurrentControlSet\Control\Class\)") + guid;
  const RegistryKey key = open_key(parent);
  std::vector<RegistryValues> devices;
  std::vector<wchar_t> name(kLongestName);
  for (DWORD index = 0; key && RegEnumKeyW(key.get(), index, name.data(), kLongestName) == ERROR_SUCCESS; ++index) {
    RegistryValues values = registry_values(parent + "\\" + to_utf8(name.data()));
    if (!values.empty()) devices.push_back(std::move(values));
  }
  return devices;
}

}  // namespace

RegistryValues registry_values(const std::string& key) {
  const RegistryKey opened = open_key(key);
  RegistryValues values;
  std::wstring name(kLongestName, L'\0');
  std::wstring data(kLongestName, L'\0');
  for (DWORD index = 0; opened; ++index) {
    DWORD name_size = kLongestName;
    DWORD data_size = kLongestName * sizeof(wchar_t);
    DWORD type = 0;
    const LSTATUS status = RegEnumValueW(opened.get(), index, name.data(), &name_size, nullptr, &type,
                                         reinterpret_cast<BYTE*>(data.data()), &data_size);
    if (status == ERROR_MORE_DATA) continue;
    if (status != ERROR_SUCCESS) break;
    std::string& value = values[to_utf8({name.data(), name_size})];
    DWORD number = 0;
    std::memcpy(&number, data.data(), sizeof number);
    if (type == REG_DWORD) value = std::to_string(number);
    if (type == REG_SZ || type == REG_MULTI_SZ || type == REG_EXPAND_SZ)
      value = join(split(to_utf8({data.data(), data_size / sizeof(wchar_t)}), std::string_view("\0", 1)), "\n");
  }
  return values;
}

std::vector<RegistryValues> display_adapters() {
  return devices_of_class("{4d36e968-e325-11ce-bfc1-08002be10318}");
}

std::vector<RegistryValues> software_components() {
  return devices_of_class("{5c4c3332-344d-483c-8739-259e934c9cc8}");
}

std::string chosen_vendors() {
  return "";  // Windows' loader has no such variable
}

Strings registered_drivers() {
  Strings libraries;
  for (auto devices : {display_adapters(), software_components()}) {
    for (RegistryValues& device : devices) {
      // The key of a card that was taken out stays, and its files may not.
      std::ranges::copy_if(split(device["OpenCLDriverName"], "\n"), std::back_inserter(libraries),
                           [](const std::string& library) { return is_file(library); });
    }
  }
  for (const auto& [library, is_switched_off] : registry_values(R"(SOFTWARE\Khronos\OpenCL\Vendors)")) {
    if (is_switched_off == "0") libraries.push_back(library);
  }
  return libraries;
}

/// Where it is a loader, it may still find drivers in other ways, such as Microsoft's from the Store.
Strings unregistered_driver_names() {
  return registered_drivers().empty() ? Strings{"OpenCL.dll"} : Strings{};
}

}  // namespace clrepro
