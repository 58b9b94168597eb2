# Written by generate.py.
$defs:
  Axis:
    additionalProperties: false
    description: The values that a parameter takes.
    properties:
      parameter: {title: Parameter, type: string}
      values:
        items: {}
        minItems: 1
        title: Values
        type: array
    required: [parameter, values]
    title: Axis
    type: object
  Budget:
    additionalProperties: false
    description: Caps on a study's outer splits, inner folds, and candidates per method.
    properties:
      candidates:
        anyOf:
        - {minimum: 2, type: integer}
        - {type: 'null'}
        default: null
        title: Candidates
      folds:
        anyOf:
        - {minimum: 2, type: integer}
        - {type: 'null'}
        default: null
        title: Folds
      splits:
        anyOf:
        - {minimum: 1, type: integer}
        - {type: 'null'}
        default: null
        title: Splits
    title: Budget
    type: object
  Conditions:
    additionalProperties: false
    description: The levels of each kind of damage to the training rows.
    properties:
      missing_labels:
        default: []
        items: {exclusiveMaximum: 1, minimum: 0, type: number}
        title: Missing Labels
        type: array
      rows:
        default: []
        items: {exclusiveMinimum: 0, maximum: 1, type: number}
        title: Rows
        type: array
      wrong_labels:
        default: []
        items: {minimum: 0, type: number}
        title: Wrong Labels
        type: array
    title: Conditions
    type: object
  Estimator:
    additionalProperties: false
    description: A class and its constructor's arguments, in which such entries may nest.
    properties:
      class: {pattern: ^\w+(\.\w+)+$, title: Class, type: string}
      params:
        additionalProperties: true
        default: {}
        title: Params
        type: object
    required: [class]
    title: Estimator
    type: object
  LabelRules:
    additionalProperties: false
    description: Which labels are used, and which of them are hidden.
    properties:
      drop_unlabelled: {default: false, title: Drop Unlabelled, type: boolean}
      hide:
        default: last
        enum: [last, random]
        title: Hide
        type: string
      known_shares:
        default: [1.0]
        items: {maximum: 1, minimum: 0.01, type: number}
        minItems: 1
        title: Known Shares
        type: array
      max_imbalance:
        anyOf:
        - {minimum: 1, type: number}
        - {type: 'null'}
        default: null
        title: Max Imbalance
      min_positives: {default: 0, minimum: 0, title: Min Positives, type: integer}
    title: LabelRules
    type: object
  LocalDataset:
    additionalProperties: false
    description: A file of the user's, with the options of ``read_dataset``.
    properties:
      categories:
        anyOf:
        - {type: string}
        - items: {}
          type: array
        - {type: 'null'}
        default: null
        description: A feature to read as categories.
        title: COLUMN
      columns:
        anyOf:
        - {type: string}
        - items: {}
          type: array
        - {type: 'null'}
        default: null
        description: The columns' names, in order, if there is no header.
        title: NAMES
      decimal:
        anyOf:
        - {type: string}
        - {type: 'null'}
        default: null
        description: 'The decimal mark: . or ,'
        title: MARK
      description: {default: '', title: Description, type: string}
      embed:
        anyOf:
        - {type: boolean}
        - {type: string}
        default: false
        title: Embed
      encoding:
        anyOf:
        - {type: string}
        - {type: 'null'}
        default: null
        description: The encoding, if not Unicode or Windows-1252.
        title: NAME
      features:
        anyOf:
        - {type: string}
        - items: {}
          type: array
        - {type: 'null'}
        default: null
        description: A further feature. Without it and text, all columns are.
        title: COLUMN
      folds:
        anyOf:
        - {type: string}
        - {type: 'null'}
        default: null
        description: The column that gives each row's fold, or 'train' and 'test'.
        title: COLUMN
      groups:
        anyOf:
        - {type: string}
        - {type: 'null'}
        default: null
        description: The column whose rows with one value are never split up.
        title: COLUMN
      id:
        anyOf:
        - {type: string}
        - {type: 'null'}
        default: null
        description: The column that identifies rows. Lines that share an id are joined.
        title: COLUMN
      ignore:
        anyOf:
        - {type: string}
        - items: {}
          type: array
        - {type: 'null'}
        default: null
        description: A column to leave out.
        title: COLUMN
      label_names:
        anyOf:
        - {type: string}
        - items: {}
          type: array
        - {type: 'null'}
        default: null
        description: Names for numbered labels, or a file with one name a line.
        title: NAMES
      labels:
        anyOf:
        - {type: string}
        - items: {}
          type: array
        - {type: integer}
        - {type: 'null'}
        default: null
        description: The column of tags. For 0/1 columns, name each or use 'tag_*'.
        title: COLUMN
      path:
        anyOf:
        - {type: string}
        - items: {type: string}
          minItems: 1
          type: array
        title: Path
      quote:
        anyOf:
        - {type: string}
        - {type: 'null'}
        default: null
        description: 'What encloses fields: ", '' or none.'
        title: MARK
      sheet:
        anyOf:
        - {type: string}
        - {type: 'null'}
        default: null
        description: The sheet of a workbook.
        title: NAME
      tag_list:
        anyOf:
        - {type: string}
        - {type: 'null'}
        default: null
        title: Tag List
      tag_separator:
        anyOf:
        - {type: string}
        - {type: 'null'}
        default: null
        description: What separates tags, if not , ; or |.
        title: TEXT
      test:
        anyOf:
        - {type: string}
        - {type: 'null'}
        default: null
        description: A second file that holds the test part.
        title: FILE
      text:
        anyOf:
        - {type: string}
        - items: {}
          type: array
        - {type: 'null'}
        default: null
        description: A column of text.
        title: COLUMN
      validation:
        anyOf:
        - {type: string}
        - {type: 'null'}
        default: null
        description: A further file that holds the validation part.
        title: FILE
      vectors:
        anyOf:
        - {type: string}
        - items: {}
          type: array
        - {type: 'null'}
        default: null
        description: The column of ready-made vectors, or a pattern such as 'dim_*'.
        title: COLUMN
      where:
        anyOf:
        - {type: string}
        - items: {}
          type: array
        - {additionalProperties: true, type: object}
        - {type: 'null'}
        default: null
        description: 'Keep the lines that meet a condition: answer=accept, state!=spam.'
        title: CONDITION
    required: [path]
    title: LocalDataset
    type: object
  MaxRequest:
    additionalProperties: false
    description: The most that a job asks of a cluster.
    properties:
      memory_mb: {default: 64000, minimum: 1, title: Memory Mb, type: integer}
      runtime_minutes: {default: 1440, minimum: 1, title: Runtime Minutes, type: integer}
    title: MaxRequest
    type: object
  Method:
    additionalProperties: false
    description: An estimator as studies use it, or else the ``scores`` that another program has computed.
    properties:
      class: {default: '', pattern: ^\w+(\.\w+)+$, title: Class, type: string}
      conda:
        anyOf:
        - {type: string}
        - {type: 'null'}
        default: null
        title: Conda
      depends:
        default: []
        items: {type: string}
        title: Depends
        type: array
      grid:
        additionalProperties:
          items: {}
          minItems: 1
          type: array
        default: {}
        title: Grid
        type: object
      held_out_scores:
        anyOf:
        - {type: string}
        - {type: 'null'}
        default: null
        title: Held Out Scores
      hidden_count:
        anyOf:
        - {type: string}
        - {type: 'null'}
        default: null
        title: Hidden Count
      input:
        default: auto
        enum: [auto, terms, words, embeddings]
        title: Input
        type: string
      latex_title: {default: '', title: Latex Title, type: string}
      params:
        additionalProperties: true
        default: {}
        title: Params
        type: object
      per_dataset:
        additionalProperties: {$ref: '#/$defs/Variant'}
        default: {}
        title: Per Dataset
        type: object
      preprocess:
        default: []
        items: {$ref: '#/$defs/Estimator'}
        title: Preprocess
        type: array
      resources:
        default: {}
        patternProperties:
          ^[a-z][a-z0-9_]*$:
            anyOf:
            - {type: integer}
            - {type: string}
        title: Resources
        type: object
      scores:
        anyOf:
        - {type: string}
        - {type: 'null'}
        default: null
        title: Scores
      threads: {default: 1, minimum: 1, title: Threads, type: integer}
      timeout_minutes:
        anyOf:
        - {exclusiveMinimum: 0, type: number}
        - {type: 'null'}
        default: null
        title: Timeout Minutes
      title:
        anyOf:
        - {type: string}
        - {type: 'null'}
        default: null
        title: Title
    title: Method
    type: object
  OwnMetric:
    additionalProperties: false
    description: A function of the true labels and a method's output.
    properties:
      better:
        enum: [higher, lower]
        title: Better
        type: string
      depends:
        default: []
        items: {type: string}
        title: Depends
        type: array
      function: {pattern: ^\w+(\.\w+)+$, title: Function, type: string}
      latex_title: {default: '', title: Latex Title, type: string}
      params:
        additionalProperties: true
        default: {}
        title: Params
        type: object
      takes:
        enum: [predictions, scores, probabilities, scores_with_training, latent, latent_with_training]
        title: Takes
        type: string
      title:
        anyOf:
        - {type: string}
        - {type: 'null'}
        default: null
        title: Title
    required: [function, takes, better]
    title: OwnMetric
    type: object
  Panel:
    additionalProperties: false
    description: One panel of a sweep, with a curve for each value of ``by``.
    properties:
      by:
        anyOf:
        - {$ref: '#/$defs/Axis'}
        - {type: 'null'}
        default: null
      parameter: {title: Parameter, type: string}
      values:
        items: {}
        minItems: 1
        title: Values
        type: array
    required: [parameter, values]
    title: Panel
    type: object
  Published:
    additionalProperties: false
    description: Figures of a paper, to show beside the results.
    properties:
      credit: {title: Credit, type: string}
      files:
        items: {type: string}
        minItems: 1
        title: Files
        type: array
    required: [files, credit]
    title: Published
    type: object
  Scheme:
    additionalProperties: false
    description: How rows are divided for testing.
    properties:
      folds: {default: 5, minimum: 2, title: Folds, type: integer}
      kind:
        default: random
        enum: [random, kfold, stratified, predefined, column]
        title: Kind
        type: string
      repeats: {default: 1, minimum: 1, title: Repeats, type: integer}
      test_share: {default: 0.2, exclusiveMaximum: 1, exclusiveMinimum: 0, title: Test Share, type: number}
    title: Scheme
    type: object
  Splits:
    additionalProperties: false
    description: A study's scheme, and the keys in which single datasets depart from it.
    properties:
      folds: {default: 5, minimum: 2, title: Folds, type: integer}
      kind:
        default: random
        enum: [random, kfold, stratified, predefined, column]
        title: Kind
        type: string
      per_dataset:
        additionalProperties: {$ref: '#/$defs/Scheme'}
        default: {}
        title: Per Dataset
        type: object
      repeats: {default: 1, minimum: 1, title: Repeats, type: integer}
      test_share: {default: 0.2, exclusiveMaximum: 1, exclusiveMinimum: 0, title: Test Share, type: number}
    title: Splits
    type: object
  StudyEntry:
    additionalProperties: false
    description: A study as the config states it.
    properties:
      absent_labels:
        default: skip
        enum: [skip, count]
        title: Absent Labels
        type: string
      ceiling:
        anyOf:
        - {$ref: '#/$defs/Estimator'}
        - {type: 'null'}
        default: null
      datasets:
        items: {type: string}
        minItems: 1
        title: Datasets
        type: array
      description: {default: '', title: Description, type: string}
      embed: {default: false, title: Embed, type: boolean}
      empty_rows:
        default: skip
        enum: [skip, count]
        title: Empty Rows
        type: string
      figures:
        default: []
        items:
          enum: [imbalance_gain, convergence]
          type: string
        title: Figures
        type: array
      labels:
        $ref: '#/$defs/LabelRules'
        default:
          drop_unlabelled: false
          hide: last
          known_shares: [1.0]
          max_imbalance: null
          min_positives: 0
      methods:
        items: {type: string}
        minItems: 1
        title: Methods
        type: array
      metrics:
        items: {type: string}
        minItems: 1
        title: Metrics
        type: array
      on_failure:
        default: stop
        enum: [stop, mark]
        title: On Failure
        type: string
      params:
        additionalProperties: {additionalProperties: true, type: object}
        default: {}
        title: Params
        type: object
      preprocess:
        default: []
        items: {$ref: '#/$defs/Estimator'}
        title: Preprocess
        type: array
      preprocess_dataset:
        additionalProperties:
          items: {$ref: '#/$defs/Estimator'}
          type: array
        default: {}
        title: Preprocess Dataset
        type: object
      published:
        anyOf:
        - {$ref: '#/$defs/Published'}
        - {type: 'null'}
        default: null
      seed: {default: 0, title: Seed, type: integer}
      splits:
        $ref: '#/$defs/Splits'
        default:
          folds: 5
          kind: random
          per_dataset: {}
          repeats: 1
          test_share: 0.2
      sweep:
        default: []
        items: {$ref: '#/$defs/Panel'}
        title: Sweep
        type: array
      tables:
        $ref: '#/$defs/Tables'
        default: {decimals: 3, methods: null, ranks: false, wide: false}
      tests:
        $ref: '#/$defs/Tests'
        default:
          alpha: 0.05
          control: null
          kinds: [nemenyi, corrected_t]
          rope: 0.01
      threshold:
        anyOf:
        - enum: [global_f1, per_label_f1]
          type: string
        - {type: number}
        - {type: 'null'}
        default: null
        title: Threshold
      title:
        anyOf:
        - {type: string}
        - {type: 'null'}
        default: null
        title: Title
      training:
        $ref: '#/$defs/Conditions'
        default:
          missing_labels: []
          rows: []
          wrong_labels: []
      tuning:
        anyOf:
        - {$ref: '#/$defs/Tuning'}
        - {type: 'null'}
        default: null
    required: [datasets, methods, metrics]
    title: StudyEntry
    type: object
  Tables:
    additionalProperties: false
    description: The layout of result tables.
    properties:
      decimals: {default: 3, maximum: 10, minimum: 0, title: Decimals, type: integer}
      methods:
        anyOf:
        - enum: [columns, rows]
          type: string
        - {type: 'null'}
        default: null
        title: Methods
      ranks: {default: false, title: Ranks, type: boolean}
      wide: {default: false, title: Wide, type: boolean}
    title: Tables
    type: object
  Tests:
    additionalProperties: false
    description: The significance tests.
    properties:
      alpha: {default: 0.05, exclusiveMaximum: 1, exclusiveMinimum: 0, title: Alpha, type: number}
      control:
        anyOf:
        - {type: string}
        - {type: 'null'}
        default: null
        title: Control
      kinds:
        default: [nemenyi, corrected_t]
        items:
          enum: [nemenyi, bonferroni_dunn, holm, wilcoxon_holm, wilcoxon_holm_control, bayesian_signed_rank,
            corrected_t, paired_t]
          type: string
        title: Kinds
        type: array
      rope:
        anyOf:
        - {minimum: 0, type: number}
        - additionalProperties: {minimum: 0, type: number}
          type: object
        default: 0.01
        title: Rope
    title: Tests
    type: object
  Tuning:
    additionalProperties: false
    description: The search on each split's training rows.
    properties:
      candidates:
        anyOf:
        - {minimum: 2, type: integer}
        - {type: 'null'}
        default: null
        title: Candidates
      folds: {default: 5, minimum: 2, title: Folds, type: integer}
      metric: {title: Metric, type: string}
    required: [metric]
    title: Tuning
    type: object
  Variant:
    additionalProperties: false
    description: What a method does differently on one dataset.
    properties:
      grid:
        additionalProperties:
          items: {}
          minItems: 1
          type: array
        default: {}
        title: Grid
        type: object
      params:
        additionalProperties: true
        default: {}
        title: Params
        type: object
    title: Variant
    type: object
additionalProperties: false
description: The config of labelfold.
properties:
  budget: {title: Budget, type: string}
  budgets:
    patternProperties:
      ^[A-Za-z][A-Za-z0-9_-]*$: {$ref: '#/$defs/Budget'}
    title: Budgets
    type: object
  datasets:
    default: {}
    patternProperties:
      ^[A-Za-z][A-Za-z0-9_-]*$: {$ref: '#/$defs/LocalDataset'}
    title: Datasets
    type: object
  leave_out:
    items: {type: string}
    title: Leave Out
    type: array
  max_request:
    $ref: '#/$defs/MaxRequest'
    default: {memory_mb: 64000, runtime_minutes: 1440}
  methods:
    patternProperties:
      ^[A-Za-z][A-Za-z0-9_-]*$: {$ref: '#/$defs/Method'}
    title: Methods
    type: object
  metrics:
    default: {}
    patternProperties:
      ^[A-Za-z][A-Za-z0-9_-]*$: {$ref: '#/$defs/OwnMetric'}
    title: Metrics
    type: object
  mirror:
    anyOf:
    - {type: string}
    - {type: 'null'}
    default: null
    title: Mirror
  rerun_after_upgrade: {default: false, title: Rerun After Upgrade, type: boolean}
  run:
    items: {type: string}
    minItems: 1
    title: Run
    type: array
  store_models: {title: Store Models, type: boolean}
  studies:
    patternProperties:
      ^[A-Za-z][A-Za-z0-9_-]*$: {$ref: '#/$defs/StudyEntry'}
    title: Studies
    type: object
required: [run, budget, leave_out, store_models, budgets, methods, studies]
title: Config
type: object
