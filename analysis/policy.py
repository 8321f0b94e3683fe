"""Every threshold that decides a verdict or a caution, each with its reason. `limits` has those on size."""

# --- Verdicts ---

# The posterior probability of a finding's direction: where its 99% and its 95% interval leave out no effect.
CLEAR = 0.995
MODEST = 0.975
# At this probability a gap that is no longer established has not disappeared either.
LEANING = 0.9
# The two-sided p-values that match them.
CLEAR_P = 0.01
MODEST_P = 0.05
# Up to six levels make at most 15 pairs. Beyond that, correcting for every pair would hide a real outlier.
MOST_LEVELS_FOR_PAIRS = 6
# Below this share of the focus's variation left by the controls, a comparison is nearly all extrapolation.
LEAST_OVERLAP = 0.05
# Unless what is left is as informative as this many cases split evenly, which can be compared among themselves.
ENOUGH_OVERLAP = 200
# With this many of the rarer outcome in every group, the jackknife and the sampler give much the same figures.
PLENTY_OF_EVENTS = 25
# A gap is said to vary only on evidence that would be clear, since it is a second claim beside the finding.
VARIATION_P = 0.01
# Where a 90% interval for the difference between two groups of jurors leaves out zero.
JURY_CERTAINTY = 0.95

# A flag names a real person. Among clusters that are all alike, this is the chance that any is flagged.
FLAG_P = 0.02
# Before its gap is flagged, a cluster may weigh the controls in its own way by at least this SD of log odds, all told.
LEAST_OWN_WEIGHING = 1.0
# The prior SD of a cluster's own rate, on the log odds: wide, so that it is hardly shrunk.
OWN_RATE_SD = 3.0
# And that of the change in every cluster's gap with a level of a control, or with a rise of one SD in it.
GAP_BY_CONTROL_SD = 1.5
# The parts of a study of shares are taken to differ below this p-value. It is generous, since variation that is missed
# makes false findings.
UNEVEN_P = 0.1
# Ordinary variation between parts has at most this SD on the log odds, which halves or doubles a group's odds.
WIDEST_PART_SD = 0.7
# A disparity in every part is credited with at most this many. With more, merely lying on one side would pass.
MOST_PARTS_COUNTED = 3
# With more groups than this, a study of shares gives no ratio for each pair.
MOST_SHARES_FOR_PAIRS = 12
# A case is close if its distance is at most this share of the characteristics compared, or else at most this.
CLOSE_SHARE, CLOSE_AT_LEAST = 0.1, 0.5

# --- Repeated rows ---

# A column that is not named as a case's identifier is taken for one if it tells apart this share of the different
# rows, and has this many values. A column that groups cases, such as the trial, tells apart far fewer.
IDENTIFIER_SHARE = 0.9
FEWEST_IDENTIFIERS = 10

# --- The guarded model ---

# On the log odds of a level, or of a rise of one SD. A tighter prior leaves part of a strong control to the focus.
LEAST_CONTROL_SD = 2.0
# The prior SD of an added term, on the same scale: wide enough not to hold it back, and finite under separation.
ADDED_SD = 5.0
# The chance, over all the candidates together, of adding a term that a model does not need.
SELECTION_P = 0.01
# Groups of like cases must average this many. With fewer, what is left to compare is so little that a grouping chosen
# by chance would itself make a finding.
LEAST_LIKE_CASES = 3
# Such a grouping is hard to explain, so it must also move the focus by this many SDs. Chance alone often moves it more.
LEAST_LIKE_CASES_MOVE = 0.5
# Cases are compared only with their twins, whose controls are identical, if over this share of them have one.
TWINNED_SHARE = 0.5
# A curve describes a number of many values, so twins in one must average this many to be worth the power they cost.
TWINS_IN_A_NUMBER = 10
# An unused column may label clusters if it has this many labels, none with over this share of the cases.
FEWEST_LABELS, LARGEST_LABEL = 8, 0.5
# The chance, over all such columns together, of clustering by one that does not need it. That costs only power.
DESIGN_EFFECT_P = 0.05
# A rise that fits this many times between a number's quartiles is too small for its gap to mean anything.
SMALLEST_RISE = 10
# A control with at least this many levels, which average at most this many cases, gets a prior SD of at least this.
SPARSE_LEVELS, SPARSE_LEVEL_CASES, SPARSE_CONTROL_SD = 10, 50, 5.0
# From this mean leverage of the controls, they inflate a log odds ratio by enough to correct.
LEAST_LEVERAGE = 0.05
# Fewer clusters cannot show how others would differ. They are only a control, and the finding is about them.
FEWEST_CLUSTERS_TO_GENERALISE = 5
# A term is added only if it could move the focus by this many SDs. A smaller bias barely changes how often a test errs.
LEAST_MOVE = 0.2
# A number with this few values gets a free effect for each. One with more gets a spline, and may get steps.
MOST_VALUES_FREE = 6
# Above this skewness, a spline is laid on the number's logarithm, where its knots are evenly spread.
SKEWED = 1.0
# A step needs this many cases on each side to be estimated, and to give away no one person's value.
FEWEST_BESIDE_A_STEP = 10
# In clusters larger than this, each cluster's own effect absorbs its mix of controls.
SMALL_CLUSTER = 50
# An addition is named as a cause of a changed verdict if its move is this share of the largest.
NAMED_MOVE = 1 / 3

# --- Cautions ---

# Things that double both a group's share and its risk are common, so a finding that one could undo is called fragile.
ORDINARY_CONFOUNDER = 2.0
# A cell with fewer cases is called sparse, and a covariate that sets apart fewer is not used as a yardstick.
SPARSE_CASES = 10
# With fewer clusters, their SDs lean on the prior cluster-robust errors are rough, and each can have a level.
FEW_CLUSTERS = 30
# A cluster with more than this share of the cases is pointed out where the clusters leave a gap in doubt.
DOMINANT_SHARE = 0.5
# With fewer of the rarer outcome for each estimated direction, odds ratios run well away from 1.
FEW_EVENTS_PER_DIRECTION = 5
# The characteristics of fewer cases would give their own values away.
FEWEST_TO_DESCRIBE = 5
# A mean is rounded to at least this many SDs over its cases, so that a total leaves any one value open.
BLUR_IN_SDS = 4
# A level is a stretch for a case if its chance is below both this and a quarter of the level's share.
RARE_CHANCE = 0.05
# Extrapolation is mentioned once it would print as 1% of the cases.
LEAST_EXTRAPOLATION = 0.005
# With fewer cases of a level, a model of who has it says little.
FEWEST_TO_JUDGE_OVERLAP = 30
# The least weight of the data in a direction that they decide, mostly decide, and inform at all.
DATA_DECIDE, DATA_LEAD, DATA_INFORM = 0.9, 0.5, 1e-9

# --- The two papers ---

# Weiss et al. (1999) call a coefficient significant when its sign has this posterior probability.
WEISS_SIGNIFICANT = 0.95
