"""The sizes past which input is refused. docs/case-files.md states them for users.

Each can be reached in 4 GB of memory, which `make bench PARTS=limits` checks.
"""

FILE_BYTES = 1_000_000_000
ROWS = 5_000_000
FILE_COLUMNS = 5_000
SEARCHED_CELLS = 40_000_000  # a larger file is taken, but its unused columns are not searched for clusters
CASES = 10**12
LEVELS = 500
FOCUS_LEVELS = 60
MODEL_COLUMNS = 1_000
MODEL_CELLS = 75_000_000
CONTRASTS = 20_000
CLUSTER_EFFECTS = 15_000
CLUSTER_EFFECT_PAIRS = 150_000
PUBLISHED_CLUSTERS = 500
TRIALS = 10_000
JURORS = 200
JURY_GRID_CELLS = 10_000_000
STUDY_BYTES = 1_000_000
STUDY_DEPTH = 20
STUDY_VALUES = 100_000
