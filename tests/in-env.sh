#!/usr/bin/env bash
# Usage: in-env.sh PREFIX COMMAND... Runs a command in a conda environment, with no screen or network.
export CONDA_PREFIX="$1"
shift
export PATH="$CONDA_PREFIX/bin:$PATH"
for script in "$CONDA_PREFIX"/etc/conda/activate.d/*.sh; do
    . "$script"
done
export QT_QPA_PLATFORM="${QT_QPA_PLATFORM:-offscreen}"
export PROJ_NETWORK=OFF  # activation turns it on
exec "$@"
