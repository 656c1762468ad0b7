# A sentence for each `method` of estimates.csv and of tests.csv, by its first words. A run's methods.md
# has those that the run used, in this order.
intervals:
  wilson: Rates have Wilson's score interval [@wilson1927probable].
  tango: Paired differences of rates have Tango's score interval [@tango1998equivalence].
  newcombe: Differences between independent rates have Newcombe's interval [@newcombe1998interval].
  bootstrap: >-
    Means, medians, ratios and rates with several responses to an item have a percentile bootstrap over items
    [@efron1979bootstrap] with 2,000 seeded draws, which keeps an item's samples, translations and conditions together.
  union: >-
    The bootstrap fails on rare events, so for rates and their differences its interval is widened to include
    the score interval.
  jeffreys: For a monitor's scores each draw gets a random half count of every outcome, as under Jeffreys' prior.
  mover: The interval of a product or ratio of two rates is recovered from their intervals.
  ppi: >-
    A rater's rate is corrected with people's labels on a sample by prediction-powered inference
    [@angelopoulos2023prediction], with a variance that allows for the labelled responses being among the rated ones.
  fisher-z: Correlations have intervals from Fisher's transformation.
  jackknife: A probe's unexplained variance has a jackknife interval over properties.
  permutation: The limits of a value from shuffled data are percentiles of the shuffles, and no confidence interval.
tests:
  mcnemar: Paired rates are compared by McNemar's exact test [@mcnemar1947note].
  sign flip: >-
    Paired differences are tested by flipping their signs, with dependent observations, such as an item's samples
    and translations, flipped together.
  fisher, clustered by item: >-
    Rates over steps are compared by Fisher's exact test on counts that are divided by a design effect, since
    an item's steps are not independent.
  fisher: >-
    Unpaired rates are compared by Fisher's exact test, with the sample odds ratio and Woolf's interval; if a cell
    is zero, 0.5 is added to each for these.
  Fisher's exact test with Bonferroni's correction: >-
    The clearest sentence is tested by Fisher's exact test, with Bonferroni's correction over all that were retested.
  one-sample z: An estimate is compared with chance by a z test that is derived from its interval.
  two-sample z: Estimates from different items are compared by a z test that is derived from their intervals.
  welch: Groups of language pairs are compared by Welch's t-test.
  permutation: Permutation tests compare a statistic with its values on shuffled data.
  logistic: Logistic models have an intercept and standard errors clustered by item.
  size slope: The slope on the logarithm of model size is tested by item, within a family of models.
  trend: A trend over checkpoints is the change along a line that is fitted within items, and is tested by item.
