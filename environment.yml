# Everything that the demo, the tests and the benchmarks need. `make` builds it.
name: rockhead
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.12
  - qgis=3.44
  - sqlite>=3.50  # an older one overwrites libsqlite and breaks `import qgis.core`
  - numpy
  - scipy
  - shapely
  - pyproj
  - rasterio
  - matplotlib-base
  - scikit-learn
  - py-xgboost=*=cpu*
  - threadpoolctl
  - pandas<3  # python-ags4 would have pip replace a newer one
  - lightgbm=*=cpu*
  - openpyxl
  - parallel
  - pytest
  - hypothesis
  - ruff
  - mypy
  - bandit
  - pip
  - pip:
      - ngboost
      - smogn
      - bayesian-optimization
      # References for tests and benchmarks
      - fastrvm
      - pykrige
      - python-ags4
