# For rattler-build; scripts/package-conda.sh runs it. conda-forge lacks two of the headers that the source needs,
# so the package holds the Linux tarball. It has a folder of its own, where its libraries meet no others.
context:
  version: ${{ env.get("CLREPRO_VERSION") }}

package:
  name: clrepro
  version: ${{ version }}

source:
  path: ${{ env.get("CLREPRO_TARBALL") }}

build:
  script:
    - mkdir -p "$PREFIX/opt/clrepro" "$PREFIX/bin"
    - cp -r bin lib libexec share "$PREFIX/opt/clrepro"
    - ln -s ../opt/clrepro/bin/clrepro "$PREFIX/bin/clrepro"
  dynamic_linking:
    # With a search path into the environment, the worker would shadow libraries that a driver needs.
    binary_relocation: false

requirements:
  run:
    - __glibc >=2.28

tests:
  - script:
      - clrepro --version
      - clrepro pack "$PREFIX/opt/clrepro/share/clrepro/cases/cached-uav-read" --no-run -o case.zip
      - clrepro show case.zip

about:
  summary: Turns an OpenCL driver bug into a report that anyone can reproduce
  license: MIT
  license_file:
    - share/doc/clrepro/LICENSE
    - share/doc/clrepro/licences/
