#!/bin/sh
# Provides the browser that the tests drive: Debian's Chromium, unless one is on PATH already.
set -eu
command -v chromium >/dev/null && exit 0
apt-get update -qq
DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends chromium fonts-dejavu-core
