# Laid over labelfold's own config, so its methods, datasets and studies can be used by id.
# `labelfold run` runs the studies listed here; `labelfold run --dry-run` shows what it would do.
run: [comparison]

# A local dataset is one entry. Add its id to the study's datasets below.
# datasets:
#   tickets: {path: tickets.csv, labels: tags, text: body}
#   music: {path: music.arff}

methods:
  # A class from a file beside this one, or from any installed package.
  mine:
    title: Nearest centroid
    class: my_method.CentroidClassifier
    grid: {shrinkage: [0, 10, 100]}

studies:
  comparison:
    title: My method against three rivals
    # Built in. Catalog ids such as emotions, scene, yeast or medical are downloaded.
    datasets: [digits, topics]
    methods: [mine, br, mlknn, llsf]
    splits: {kind: random, repeats: 3, test_share: 0.2}
    tuning: {metric: average_precision, folds: 3}
    metrics: [average_precision, ranking_loss, macro_f1, micro_f1]
    tests: {kinds: [nemenyi, corrected_t], control: mine}
