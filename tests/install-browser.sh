#!/bin/sh
# The site's tests need Chromium. Where none can be had, they are skipped with that reason.
command -v chromium >/dev/null && exit 0
if [ "$(id -u)" = 0 ] && command -v apt-get >/dev/null; then
    apt-get update -qq && DEBIAN_FRONTEND=noninteractive apt-get install -y -qq chromium >/dev/null
else
    .venv/bin/playwright install chromium || echo "No Chromium could be installed." >&2
fi
