$schema: https://json-schema.org/draft/2020-12/schema
description: The config of labelfold. docs/configuration.md explains each key.
type: object
additionalProperties: false
required: [run, budget, leave_out, store_models, budgets, methods, studies]
properties:
  run: {$ref: "#/$defs/names"}
  budget: {type: string}
  leave_out: {type: array, items: {type: string}}
  mirror: {type: [string, "null"]}
  store_models: {type: boolean}
  budgets:
    type: object
    propertyNames: {$ref: "#/$defs/id"}
    additionalProperties:
      type: object
      additionalProperties: false
      properties:
        splits: {type: integer, minimum: 1}
        folds: {type: integer, minimum: 2}
        candidates: {type: integer, minimum: 2}
  datasets:
    type: [object, "null"]
    propertyNames: {$ref: "#/$defs/id"}
    additionalProperties: {$ref: "#/$defs/dataset"}
  methods:
    type: object
    propertyNames: {$ref: "#/$defs/id"}
    additionalProperties: {$ref: "#/$defs/method"}
  studies:
    type: object
    propertyNames: {$ref: "#/$defs/id"}
    additionalProperties: {$ref: "#/$defs/study"}

$defs:
  id:
    description: an id, which is a letter followed by letters, digits, _ or -
    type: string
    pattern: "^[A-Za-z][A-Za-z0-9_-]*(?![\\s\\S])"
  class:
    description: a dotted path such as my_module.MyClass
    type: string
    pattern: "^\\w+(\\.\\w+)+$"
  names: {type: array, minItems: 1, uniqueItems: true, items: {type: string}}
  values: {type: array, minItems: 1}
  estimator:
    type: object
    additionalProperties: false
    required: [class]
    properties:
      class: {$ref: "#/$defs/class"}
      params: {type: object}
  transformers: {type: array, items: {$ref: "#/$defs/estimator"}}

  # Besides the description, these are the arguments of read_dataset.
  dataset:
    type: object
    additionalProperties: false
    required: [path]
    properties:
      description: {type: string}
      path: {type: string}
      test: {type: string}
      labels: {type: [string, integer, array]}
      text: {type: [string, array]}
      id: {type: string}
      features: {type: [string, array]}
      categories: {type: [string, array]}
      ignore: {type: [string, array]}
      sheet: {type: string}
      tag_separator: {type: string}
      decimal: {type: string}
      encoding: {type: string}

  method:
    type: object
    additionalProperties: false
    required: [class]
    properties:
      title: {type: string}
      class: {$ref: "#/$defs/class"}
      params: {type: object}
      grid: {type: object, additionalProperties: {$ref: "#/$defs/values"}}
      preprocess: {$ref: "#/$defs/transformers"}
      hidden_count: {type: string}

  study:
    type: object
    additionalProperties: false
    required: [datasets, methods, metrics]
    properties:
      title: {type: string}
      description: {type: string}
      datasets: {$ref: "#/$defs/names"}
      methods: {$ref: "#/$defs/names"}
      metrics: {$ref: "#/$defs/names"}
      params: {type: object, additionalProperties: {type: object}}
      seed: {type: integer}
      empty_rows: {enum: [skip, count]}
      preprocess: {$ref: "#/$defs/transformers"}
      preprocess_dataset: {type: object, additionalProperties: {$ref: "#/$defs/transformers"}}
      ceiling: {$ref: "#/$defs/estimator"}
      figures: {type: array, items: {enum: [imbalance_gain, convergence]}}
      splits:
        type: object
        additionalProperties: false
        properties:
          kind: {enum: [random, kfold, stratified, predefined]}
          repeats: {type: integer, minimum: 1}
          folds: {type: integer, minimum: 2}
          test_share: {type: number, exclusiveMinimum: 0, exclusiveMaximum: 1}
      labels:
        type: object
        additionalProperties: false
        properties:
          known_shares:
            type: array
            minItems: 1
            uniqueItems: true
            items: {type: number, minimum: 0.01, maximum: 1}
          hide: {enum: [last, random]}
          min_positives: {type: integer, minimum: 0}
          max_imbalance: {type: number, minimum: 1}
          drop_unlabelled: {type: boolean}
      tuning:
        type: object
        additionalProperties: false
        required: [metric]
        properties:
          metric: {type: string}
          folds: {type: integer, minimum: 2}
          candidates: {type: integer, minimum: 2}
      tests:
        type: object
        additionalProperties: false
        properties:
          kinds:
            type: array
            uniqueItems: true
            items: {enum: [nemenyi, bonferroni_dunn, wilcoxon_holm, paired_t]}
          alpha: {type: number, exclusiveMinimum: 0, exclusiveMaximum: 1}
          control: {type: string}
      published:
        type: object
        additionalProperties: false
        required: [files, credit]
        properties:
          files: {$ref: "#/$defs/names"}
          credit: {type: string}
      sweep:
        type: array
        items:
          type: object
          additionalProperties: false
          required: [parameter, values]
          properties:
            parameter: {type: string}
            values: {$ref: "#/$defs/values"}
            by:
              type: object
              additionalProperties: false
              required: [parameter, values]
              properties:
                parameter: {type: string}
                values: {$ref: "#/$defs/values"}
