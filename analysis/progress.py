"""Progress on long work. The command shows it; in Python, enable the `analysis` logger at level INFO."""

import logging

log = logging.getLogger("analysis")
