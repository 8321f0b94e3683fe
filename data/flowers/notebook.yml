# Figures printed by Downey (2020), a notebook on the six trials of Curtis Flowers.
draws: 1000
vote_probability: {white: 0.9795476889311339, black: 0.6802593488434}
more_likely: 0.889
# The mean chance of a conviction with 0, 1, ... 12 Black jurors.
conviction:
  [0.5538327053225913, 0.3418368780199899, 0.25039614520645626, 0.20187886989068096, 0.1726469824064479,
   0.1536247710661592, 0.14068070740861993, 0.13168895287399013, 0.12545481771765174, 0.12126313084374142,
   0.1186668473680227, 0.11737944315539342, 0.11721642419343986]
# The jury that the notebook takes as typical of the county, with its 90% interval.
typical: {members: [7, 5], lower: 0.0002476099, upper: 0.572165499}
four_in_six: {plugged_in: 0.15, chance: 0.0054864843750000005}
