#!/bin/sh
# Builds repro.c with the Android NDK, runs it through adb, and fetches its record and any tombstone into android/.
#   ANDROID_NDK_HOME=/path/to/ndk ./run-on-android.sh [options of repro]
# ANDROID_SERIAL picks among several devices.
set -eu
cd "$(dirname "$0")"
ndk=${ANDROID_NDK_HOME:-${ANDROID_NDK_ROOT:?set ANDROID_NDK_HOME to the folder of the NDK}}
remote=/data/local/tmp/repro

abi=$(adb shell getprop ro.product.cpu.abi | tr -d '\r')
case $abi in
  arm64*) target=aarch64-linux-android21 ;;
  armeabi*) target=armv7a-linux-androideabi21 ;;
  x86_64) target=x86_64-linux-android21 ;;
  x86) target=i686-linux-android21 ;;
  *) echo "adb finds no device, or its ABI is unknown: $abi" >&2 && exit 125 ;;
esac

rm -rf android
mkdir android
for clang in "$ndk"/toolchains/llvm/prebuilt/*/bin/clang; do break; done
# Newer devices have pages of 16 KiB, and start no program that is laid out for less.
"$clang" --target="$target" -Wl,-z,max-page-size=16384 -g repro.c -o android/repro -ldl -lm
adb shell "rm -rf $remote"
adb push . $remote >/dev/null
# Large data is not copied into this folder.
if grep -q 'from_file("\.\./case/' repro.c; then adb push ../case "$(dirname $remote)/" >/dev/null; fi

# The device's shell reads the command again, so each option is quoted for it.
options=
for option in "$@"; do options="$options '$(printf %s "$option" | sed "s/'/'\\\\''/g")'"; done
newest_tombstone() { adb shell 'ls -t /data/tombstones/tombstone_?? 2>/dev/null' | tr -d '\r' | head -n 1; }
before=$(newest_tombstone)
since=$(adb shell "date '+%m-%d %H:%M:%S.000'" | tr -d '\r')
# Older versions of adb do not pass an exit code on.
adb shell "cd $remote && chmod 755 android/repro && android/repro --record record.jsonl$options; echo \$? >status"
status=$(adb shell cat $remote/status | tr -d '\r')
adb pull $remote/record.jsonl android/record.jsonl >/dev/null || exit "$status"

attach=
if grep -q '"outcome": "crash"' android/record.jsonl; then
  after=$(newest_tombstone)
  # On a locked device the tombstone itself cannot be read, but the crash log has its first part.
  if [ "$after" = "$before" ] || ! adb pull "$after" android/tombstone.txt >/dev/null; then
    adb shell "logcat -d -b crash -T '$since'" >android/tombstone.txt
  fi
  attach=" --attach $PWD/android/tombstone.txt"
fi
echo "To make a bundle of this: clrepro pack $PWD/../case --record $PWD/android/record.jsonl$attach"
exit "$status"
