# docs/reference/configuration.md explains every key. Definitions are mappings; selections are lists of ids.

run: [demo] # what `snakemake --cores N` runs when no study is named
budget: standard
leave_out: [] # datasets to skip, such as [image, mediamill, eurlex_sm]
store_models: false

# Caps on a study's outer splits, inner folds, and candidates per method.
budgets:
  quick: {splits: 3, folds: 3, candidates: 5}
  standard: {candidates: 12}
  full: {}

methods:
  kernel_stack: &stack {title: KernelStack, class: labelfold.methods.KernelStack}
  kernel_stack_words: {<<: *stack, title: KernelStack (words), params: {embedder: null}}
  br:
    title: BR
    class: labelfold.methods.RidgeRelevance
    grid: {penalty: [0.01, 0.1, 1, 10, 100]}
  mlknn:
    title: ML-kNN
    class: labelfold.methods.MLkNN
    grid: &neighbours {n_neighbors: [7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17]}
  kram:
    title: KRAM
    class: labelfold.methods.KRAM
    grid: *neighbours
  llsf:
    title: LLSF
    class: labelfold.methods.LLSF
    grid:
      correlation: &powers_of_two
        [0.0009765625, 0.001953125, 0.00390625, 0.0078125, 0.015625, 0.03125, 0.0625, 0.125, 0.25,
         0.5, 1, 2, 4, 8, 16, 32, 64, 128, 256, 512, 1024]
      sparsity: *powers_of_two
  dlcl:
    title: DLCL
    class: labelfold.methods.DLCL
    hidden_count: n_latent
    grid:
      reconstruction: &powers_of_ten [100, 1000, 10000, 100000, 1000000]
      consistency: *powers_of_ten
      correlation: &dlcl_correlation [0.25, 0.5, 1, 2, 4, 8, 16]
      sparsity: &dlcl_sparsity [0.01, 0.1, 1, 10]
      latent_confidence: [0.4, 0.5, 0.6]
  dlcl_random:
    title: DLCL (random start)
    class: labelfold.methods.DLCL
    params: {init: random}
    hidden_count: n_latent
  dlcl_known: {title: DLCL (k = 0), class: labelfold.methods.DLCL, params: {n_latent: 0}}
  guided: {title: GuidedDiscovery, class: labelfold.methods.GuidedDiscovery, hidden_count: n_latent}
  nmf: {title: NMF, class: labelfold.methods.NMFDiscovery, hidden_count: n_latent}
  # These three take raw text, and get an embedder where a study or dataset says `embed`.
  phrases: &phrases {title: PhraseDiscovery, class: labelfold.methods.PhraseDiscovery, hidden_count: n_latent}
  phrases_words: {<<: *phrases, title: PhraseDiscovery (words), params: {embedder: null}}
  kmeans: {title: k-means, class: labelfold.methods.KMeansDiscovery, hidden_count: n_latent}
  reliab:
    title: RELIAB
    class: labelfold.methods.RELIAB
    grid:
      virtual_importance: [0.1, 0.2, 0.3, 0.4, 0.5]
      ranking_weight: [0.001, 0.01, 0.1, 1, 10]
  cocoa: {title: COCOA, class: labelfold.methods.COCOA}
  rml: {title: RML, class: labelfold.methods.RML}
  lift: {title: LIFT, class: labelfold.methods.LIFT}
  lsml: {title: LSML, class: labelfold.methods.LSML, grid: {start_penalty: [1, 2, 4, 8]}}
  # These two need the extra `torch`.
  clif:
    title: CLIF
    class: labelfold.methods.CLIF
    params: {threshold: global_f1} # on the rows that it holds out; its paper has 0.5
    grid: {graph_weight: [0, 0.01, 0.1, 1], n_layers: [1, 2, 3]}
  dela:
    title: DELA
    class: labelfold.methods.DELA
    params: {threshold: global_f1}
    grid: {kl_weight: [0.0001, 0.001, 0.01, 0.1, 1], dropout: [0, 0.5, 0.7]}
  frequency: {title: Label frequency, class: labelfold.methods.LabelFrequency}
  br_logistic: {title: BR (logistic), class: labelfold.methods.BinaryRelevance}
  chain: {title: Chain, class: labelfold.methods.ClassifierChain}
  ecc: {title: ECC, class: labelfold.methods.EnsembleOfChains}
  stacking: {title: Stacking, class: labelfold.methods.StackedRelevance}
  clr: {title: CLR, class: labelfold.methods.CalibratedLabelRanking}
  powerset: {title: Powerset, class: labelfold.methods.LabelPowerset}
  rakel: {title: RAkEL, class: labelfold.methods.RAkEL}
  forest: {title: Random forest, class: sklearn.ensemble.RandomForestClassifier}
  forest_br:
    title: Forest per label
    class: labelfold.methods.BinaryRelevance
    params: {estimator: {class: sklearn.ensemble.RandomForestClassifier}}
  svm:
    title: Linear SVM
    class: labelfold.methods.BinaryRelevance
    params: {estimator: {class: sklearn.svm.LinearSVC}}
    grid: {estimator__C: [0.01, 0.1, 1, 10]}
    preprocess: &scaled [{class: sklearn.preprocessing.MaxAbsScaler}]
  tfidf_svm:
    title: Tf-idf and linear SVM
    class: labelfold.methods.Calibrated
    params:
      estimator: {class: labelfold.methods.BinaryRelevance, params: {estimator: {class: sklearn.svm.LinearSVC}}}
      threshold: global_f1 # on out-of-fold scores; the SVM's own boundary misses most rare tags
    preprocess:
      - class: sklearn.feature_extraction.text.TfidfVectorizer
        params: {ngram_range: [1, 2], min_df: 2, sublinear_tf: true}
  mlp:
    title: MLP
    class: sklearn.neural_network.MLPClassifier
    params: {hidden_layer_sizes: [256]}
    grid: {alpha: [0.0001, 0.01, 0.1, 1]}
    preprocess: *scaled

  # The reductions again, with a grid for the penalty of their logistic regression.
  br_logistic_tuned: &tuned
    title: BR (logistic, tuned)
    class: labelfold.methods.BinaryRelevance
    params: {estimator: &logistic {class: labelfold.methods.logistic.CompiledLogistic}}
    grid: {estimator__C: &costs [0.1, 1, 10, 100]}
    preprocess: *scaled
  chain_tuned: {<<: *tuned, title: Chain (tuned), class: labelfold.methods.ClassifierChain}
  ecc_tuned: {<<: *tuned, title: ECC (tuned), class: labelfold.methods.EnsembleOfChains}
  clr_tuned: {<<: *tuned, title: CLR (tuned), class: labelfold.methods.CalibratedLabelRanking}
  rakel_tuned:
    <<: *tuned
    title: RAkEL (tuned)
    class: labelfold.methods.RAkEL
    params: {estimator: *logistic, voting: soft}
    grid: {estimator__C: *costs, subset_size: [2, 3, 5]}

  # Binary relevance with resampling. Every method of the cocoa study learns with these trees.
  usam:
    title: USAM
    class: labelfold.methods.BinaryRelevance
    params:
      estimator:
        class: imblearn.pipeline.Pipeline
        params:
          steps:
            - [sample, {class: imblearn.under_sampling.RandomUnderSampler}]
            - - learn
              - &trees
                class: sklearn.ensemble.ExtraTreesClassifier
                params: {n_estimators: 3, min_samples_leaf: 5, max_features: 25}
  smote:
    title: SMOTE
    class: labelfold.methods.BinaryRelevance
    params:
      estimator:
        class: imblearn.pipeline.Pipeline
        params: {steps: [[sample, &smote {class: imblearn.over_sampling.SMOTE}], [learn, *trees]]}
  usam_en:
    title: USAM-EN
    class: labelfold.methods.BinaryRelevance
    params:
      estimator:
        class: imblearn.ensemble.BalancedBaggingClassifier
        params: {estimator: *trees, n_estimators: 10, bootstrap: false}
  smote_en:
    title: SMOTE-EN
    class: labelfold.methods.BinaryRelevance
    params:
      estimator:
        class: imblearn.ensemble.BalancedBaggingClassifier
        # A bootstrap sample could hold fewer positives than SMOTE needs.
        params: {estimator: *trees, sampler: *smote, n_estimators: 10, bootstrap: false}

studies:
  demo:
    title: A first look, on built-in data
    description: >-
      Overlaid handwritten digits, and generated text with planted topics. The last 30% of the
      labels are hidden from every method, and three methods try to discover them.
    datasets: [digits, topics]
    methods: [br, mlknn, llsf, kram, cocoa, reliab, dlcl, nmf, guided]
    labels: {known_shares: [0.7]}
    splits: {kind: random, repeats: 3, test_share: 0.2}
    tuning: {metric: average_precision, folds: 3, candidates: 5}
    metrics: [average_precision, ranking_loss, macro_f1, matched_f1, f_novel]
    ceiling: &ceiling {class: labelfold.methods.RidgeRelevance, params: {threshold: per_label_f1_in_sample}}
    tests: {kinds: [corrected_t], control: dlcl}

  dlcl: &dlcl
    title: Discovering latent class labels
    description: >-
      The comparison of Huang, Xu, Wang, Feng and Yamanishi, in their conventions: rows with no
      known label count, and each method predicts with one threshold tuned for F1 on the scores of
      the rows that it was fitted on.
    datasets: &dlcl_datasets
      [arts, bibtex, corel16k001, corel16k002, corel5k, education, medical, rcv1s1,
       stackex_chemistry, stackex_cooking, stackex_cs, stackex_philosophy]
    methods: [br, mlknn, llsf, kram, dlcl]
    params:
      # The paper names no thresholds. The first fits its Hamming losses, and the second its F-novel.
      br: &in_sample {threshold: global_f1_in_sample}
      mlknn: *in_sample
      llsf: *in_sample
      kram: *in_sample
      dlcl: {<<: *in_sample, latent_threshold: mean}
    labels: {known_shares: [0.7, 0.8, 0.9]}
    splits: &ten_splits {kind: random, repeats: 10, test_share: 0.2}
    tuning: {metric: average_precision, folds: 5}
    empty_rows: count
    metrics:
      [average_precision, hamming_loss, one_error, ranking_loss, coverage, instance_auc, macro_auc,
       f_novel, matched_f1]
    tests: {kinds: [nemenyi], control: dlcl}
    figures: [convergence]
    published:
      files: [dlcl_known_labels.csv, dlcl_latent_labels.csv]
      credit: >-
        Huang, Xu, Wang, Feng and Yamanishi, Discovering Latent Class Labels for Multi-Label
        Learning, Tables 2 and 4; model-transcribed.

  cocoa:
    title: Class imbalance, COCOA against resampling
    description: The first study of Min-Ling Zhang's talk on binary relevance.
    datasets:
      [cal500, emotions, medical, enron, scene, yeast, slashdot, corel5k, rcv1s1, rcv1s2,
       eurlex_sm, tmc2007, mediamill]
    methods: [cocoa, usam, usam_en, smote, smote_en, rml, mlknn, clr, ecc, rakel]
    params:
      cocoa: {estimator: *trees, threshold: per_label_f1_in_sample} # as published
      clr: {estimator: *trees}
      ecc: {estimator: *trees}
      rakel: {estimator: *trees, voting: soft}
    labels: {min_positives: 20, max_imbalance: 50}
    preprocess_dataset:
      medical: [{class: &frequent labelfold.preprocessing.FrequentFeatures, params: {n_features: 144}}]
      enron: [{class: *frequent, params: {n_features: 50}}]
      slashdot: [{class: *frequent, params: {n_features: 53}}]
      rcv1s1: [{class: *frequent, params: {n_features: 472}}]
      rcv1s2: [{class: *frequent, params: {n_features: 472}}]
      eurlex_sm: [{class: *frequent, params: {n_features: 250}}]
    splits: &ten_halves {kind: random, repeats: 10, test_share: 0.5}
    metrics: [macro_f1, macro_auc]
    tests: {kinds: [paired_t, nemenyi], alpha: 0.01, control: cocoa} # the talk's t-test is uncorrected
    figures: [imbalance_gain]
    published:
      files: [cocoa.csv]
      credit: Min-Ling Zhang, Binary Relevance for Multi-Label Learning, Tables 3 and 4; model-transcribed.

  reliab:
    title: Relative label importance, RELIAB against its rivals
    description: >-
      The second study of Min-Ling Zhang's talk on binary relevance. Its dataset msra is absent,
      since no public file of it is known.
    datasets:
      [cal500, emotions, medical, langlog, image, scene, yeast, slashdot, corel5k, rcv1s1, rcv1s2,
       rcv1s3, rcv1s4, rcv1s5, bibtex, mediamill]
    methods: [reliab, br_logistic, clr, ecc, rakel]
    params:
      reliab: {penalty: 0, max_iter: 20} # the published objective has no penalty
      br_logistic: {estimator: *logistic}
      clr: {estimator: *logistic}
      ecc: {estimator: *logistic}
      rakel: {estimator: *logistic, voting: soft}
    preprocess: [{class: sklearn.preprocessing.MaxAbsScaler}]
    splits: *ten_halves
    tuning: {metric: average_precision, folds: 5}
    metrics: [average_precision, one_error, coverage, ranking_loss, macro_f1, micro_f1]
    tests: {kinds: [bonferroni_dunn, wilcoxon_holm], control: reliab}
    published:
      files: [reliab.csv]
      credit: Min-Ling Zhang, Binary Relevance for Multi-Label Learning, Tables IV and V; model-transcribed.

  benchmark:
    title: Which method to start with
    description: Every method as it comes, untuned, on six small datasets. Needs the extra `torch`.
    datasets: [emotions, scene, yeast, medical, enron, slashdot]
    methods:
      [kernel_stack, br, br_logistic, chain, ecc, stacking, clr, powerset, rakel, mlknn, kram, llsf,
       lsml, lift, rml, cocoa, reliab, dlcl, guided, forest, clif, dela]
    splits: {kind: stratified, folds: 5}
    metrics: [average_precision, ranking_loss, macro_auc, micro_f1, macro_f1, subset_accuracy]

  missing_labels:
    title: Learning with missing labels
    description: >-
      A share of the positive training labels is removed at random. Tuning and thresholds see only
      the labels that remain, and the test rows keep all theirs.
    datasets: [emotions, cal500, scene, yeast, medical, enron]
    methods: [lsml, dlcl, llsf, kram, kernel_stack]
    splits: {kind: random, repeats: 5, test_share: 0.2}
    training: {missing_labels: [0, 0.3, 0.6]}
    tuning: {metric: average_precision, folds: 5}
    threshold: global_f1
    metrics: [average_precision, ranking_loss, micro_f1, macro_f1]

  discovery: &discovery
    title: Discovering labels that nobody defined
    description: >-
      GuidedDiscovery was developed on arts, corel16k001, medical, rcv1s1, stackex_chemistry and
      stackex_cs. Its defaults were fixed before it met the other six datasets.
    datasets: *dlcl_datasets
    methods: [guided, nmf, dlcl, dlcl_random]
    labels: {known_shares: [0.7]}
    splits: *ten_splits
    tuning: {metric: average_precision, folds: 5}
    metrics: [matched_f1, matched_mcc, f_novel, average_precision]
    ceiling: *ceiling
    tests: {kinds: [wilcoxon_holm], control: guided}
  discovery_random:
    <<: *discovery
    title: Discovery control, with the hidden labels drawn at random
    labels: {known_shares: [0.7], hide: random}
    tuning: null
  discovery_labelled:
    <<: *discovery
    title: Discovery control, without the rows that have no known label
    labels: {known_shares: [0.7], drop_unlabelled: true}
    tuning: null

  text:
    title: Tagged text, with 30% of the tags hidden
    description: >-
      Six methods try to discover the hidden tags, and all predict the known ones. No grid is searched.
      PhraseDiscovery's default ranking was learnt on text that includes these corpora, so its
      figures here are somewhat optimistic.
    datasets: [nlupp_banking, se_cooking, se_robotics, ted, goemotions]
    methods:
      [phrases, phrases_words, guided, dlcl, nmf, kmeans, kernel_stack, kernel_stack_words, tfidf_svm]
    embed: true
    labels: {known_shares: [0.7], hide: random, min_positives: 20}
    splits: {kind: random, repeats: 3, test_share: 0.2}
    metrics: [matched_f1, matched_mcc, average_precision, micro_f1, macro_f1]
    ceiling: {class: labelfold.methods.KernelStack, params: {measure: macro_f1}}

  goemotions:
    title: GoEmotions on its standard split
    description: >-
      All 28 labels. Methods are fitted on the training part; tuning and each label's threshold use
      the validation part.
    datasets: [goemotions]
    methods: [kernel_stack, br]
    embed: true
    splits: {kind: predefined, repeats: 3}
    tuning: {metric: average_precision}
    threshold: per_label_f1
    absent_labels: count
    metrics: [macro_f1, micro_f1, average_precision]

  dlcl_whole_grid:
    <<: *dlcl
    title: The dlcl study on three datasets, small enough for `budget=full`
    datasets: [medical, arts, education]
    labels: {known_shares: [0.7]}
    splits: {kind: random, repeats: 3, test_share: 0.2}
  dlcl_ablation:
    title: Whether latent labels help DLCL to predict the known ones
    description: DLCL at its defaults, with as many latent labels as are hidden and with none.
    datasets: *dlcl_datasets
    methods: [dlcl, dlcl_known]
    labels: {known_shares: [0.7]}
    splits: *ten_splits
    empty_rows: count
    metrics: [average_precision, one_error, ranking_loss, coverage]
    tests: {kinds: [wilcoxon_holm], control: dlcl}
  dlcl_latent_count:
    title: The effect of k and α on DLCL (Figure 2 of its paper)
    datasets: [arts]
    methods: [dlcl]
    labels: {known_shares: [0.77]} # 20 of 26
    splits: *ten_splits
    empty_rows: count
    metrics: [instance_auc, average_precision, f_novel, matched_f1]
    sweep:
      - {parameter: n_latent, values: [0, 1, 2, 3, 4, 5, 6, 8, 10]}
      - {parameter: latent_confidence, values: [0, 0.2, 0.4, 0.6, 0.8, 1]}
  dlcl_sensitivity:
    title: The sensitivity of DLCL to its four λ (Figure 3 of its paper)
    datasets: [stackex_chemistry]
    methods: [dlcl]
    labels: {known_shares: [0.7]}
    splits: *ten_splits
    empty_rows: count
    metrics: [average_precision, f_novel]
    sweep:
      - {parameter: reconstruction, values: *powers_of_ten}
      - {parameter: consistency, values: *powers_of_ten}
      - {parameter: correlation, values: *dlcl_correlation}
      - {parameter: sparsity, values: *dlcl_sparsity}
  dlcl_convergence:
    title: The convergence of DLCL (Figure 4 of its paper)
    datasets: [corel5k, stackex_cs]
    methods: [dlcl]
    params:
      dlcl: {init: random, max_iter: 50, tol: 0}
    labels: {known_shares: [0.7]}
    empty_rows: count
    metrics: [average_precision, f_novel]
    figures: [convergence]
