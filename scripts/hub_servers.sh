#!/bin/sh
# Provides PostgreSQL and Valkey or Redis for the hub's tests, and prints the folders that hold
# them, as a PATH. Installed copies are used. Otherwise Debian's packages supply them.
set -eu

postgres_folder() {
    for initdb in /usr/lib/postgresql/*/bin/initdb "$(command -v initdb || true)"; do
        [ -x "$initdb" ] && dirname "$initdb" && return
    done
    return 1
}

bus_folder() {
    server=$(command -v valkey-server || command -v redis-server) && dirname "$server"
}

missing=""
postgres_folder >/dev/null || missing="$missing postgresql"
bus_folder >/dev/null || missing="$missing redis-server"
if [ -n "$missing" ]; then
    root=$([ "$(id -u)" = 0 ] || echo sudo)
    $root apt-get update -qq >&2
    # shellcheck disable=SC2086
    $root env DEBIAN_FRONTEND=noninteractive apt-get install -qq -y --no-install-recommends $missing >&2
fi
echo "$(postgres_folder):$(bus_folder)"
