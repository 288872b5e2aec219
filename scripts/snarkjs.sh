#!/bin/sh
# Installs snarkjs and the circom compiler in the user's cache, and prints their node_modules folder.
set -eu

SNARKJS=0.7.6
CIRCOM=0.2.23
folder="${XDG_CACHE_HOME:-$HOME/.cache}/channelkit/snarkjs-$SNARKJS-circom-$CIRCOM"

if [ ! -f "$folder/ready" ]; then
    mkdir -p "$folder"
    npm install --prefix "$folder" --ignore-scripts --no-audit --no-fund \
        "snarkjs@$SNARKJS" "circom2@$CIRCOM" >&2
    touch "$folder/ready"
fi
echo "$folder/node_modules"
