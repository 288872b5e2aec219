#!/bin/sh
# Installs Colyseus in the user's cache, and prints its node_modules folder.
set -eu

COLYSEUS=0.16.24
folder="${XDG_CACHE_HOME:-$HOME/.cache}/channelkit/colyseus-$COLYSEUS"

if [ ! -f "$folder/ready" ]; then
    mkdir -p "$folder"
    npm install --prefix "$folder" --ignore-scripts --no-audit --no-fund \
        "@colyseus/core@$COLYSEUS" @colyseus/ws-transport@0.16 @colyseus/schema@3 ws@8 bufferutil@4 >&2
    touch "$folder/ready"
fi
echo "$folder/node_modules"
