# The experiments of a paper. In this folder: labelfold run
run: [main, robustness, sensitivity]

metrics:
  cost:
    title: Cost
    function: my_metrics.cost
    takes: predictions
    better: lower
    params: {missed: 3}

methods:
  mine:
    title: λ-Smooth
    latex_title: $\lambda$-Smooth
    class: my_method.SmoothedRidge
    grid: {penalty: [1, 10, 100], smoothing: [0, 0.25, 0.5]}
    per_dataset:
      scene: {grid: {penalty: [10, 100, 1000]}}
  external:
    title: External
    class: external.Command
    params: {command: [python3, rival.py]}
    depends: [rival.py]
    timeout_minutes: 10
  deep:
    title: CLIF
    class: labelfold.methods.CLIF
    resources: {gpu: 1} # asked of a cluster; without a GPU it runs on the CPU
  theirs:
    title: Their ridge
    scores: rival/{dataset}/{split}.npz
    held_out_scores: rival/{dataset}/{split}_held_out.npz

studies:
  main:
    title: λ-Smooth against its rivals
    datasets: &datasets [emotions, scene, yeast]
    methods: [mine, br, mlknn, svm, external, frequency]
    splits: {kind: stratified, folds: 5}
    tuning: &tuning {metric: average_precision, folds: 3}
    threshold: global_f1
    metrics: [average_precision, precision_at_1, ndcg_at_3, example_f1, macro_f1, cost]
    tests: {kinds: [nemenyi, corrected_t], control: mine}
    on_failure: mark
    tables: {decimals: 3, ranks: true, methods: rows, wide: true}

  robustness:
    title: With missing labels, and with fewer rows
    datasets: *datasets
    methods: [mine, br, mlknn]
    splits: {kind: random, repeats: 3}
    training: {missing_labels: [0, 0.3, 0.6], rows: [0.25, 1]}
    tuning: *tuning
    metrics: [average_precision]

  sensitivity:
    title: The two parameters of λ-Smooth
    datasets: [emotions]
    methods: [mine]
    splits: {kind: random, repeats: 3}
    metrics: [average_precision]
    sweep:
      - parameter: penalty
        values: [1, 10, 100]
        by: {parameter: smoothing, values: [0, 0.25, 0.5]}

  # With the extra `torch`:
  #   labelfold run results/studies/revision/splits && python elsewhere.py && labelfold run revision
  revision:
    title: What the reviewers asked for
    datasets: [scene, yeast]
    methods: [mine, deep, theirs]
    splits:
      kind: predefined
      repeats: 3
      per_dataset: {yeast: {kind: kfold, repeats: 1}}
    tuning: *tuning
    threshold: global_f1
    metrics: [macro_f1, average_precision]
    tests: {kinds: [corrected_t, wilcoxon_holm_control, bayesian_signed_rank], control: mine}
