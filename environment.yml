# Everything that "make demo" and "make test" need, without apt or root. See docs/install.md.
name: mirloom
channels:
  - conda-forge
  - nodefaults
dependencies:
  - c-compiler
  - cxx-compiler
  - make
  - cmake
  - pkg-config
  - openblas
  - gsl
  - glib
  - jansson
  - isa-l
  - xxhash
  - libarchive
  - uchardet
  - expat
  - fast_float
  # For the tests.
  - cmocka
  - python
  - pytest
  - numpy
  - scipy
  - pandas
  - openpyxl
  - zstd
