#!/bin/sh
# Installs the Chromium that the site's tests need. Only `make test INSTALL_BROWSER=yes` runs this.
set -eu
command -v "${SKEPTIC_CHROMIUM:-chromium}" >/dev/null && exit 0
if [ "$(id -u)" = 0 ] && command -v apt-get >/dev/null; then
    apt-get update -qq
    DEBIAN_FRONTEND=noninteractive apt-get install -y -qq chromium >/dev/null
else
    .venv/bin/playwright install chromium
fi
