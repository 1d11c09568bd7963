openapi: 3.1.0
info:
  title: beamtune
  version: '1'
  description: The API of `beamtune serve`. Work stops when the client closes its connection.
paths:
  /translate:
    post:
      summary: Translates text, as LibreTranslate does.
      requestBody:
        required: true
        content:
          application/json: {schema: {$ref: '#/components/schemas/TranslateRequest'}}
          application/x-www-form-urlencoded: {schema: {$ref: '#/components/schemas/TranslateRequest'}}
          multipart/form-data: {schema: {$ref: '#/components/schemas/TranslateRequest'}}
      responses:
        '200':
          description: The answer.
          content: {application/json: {schema: {$ref: '#/components/schemas/Translated'}}}
        default: {$ref: '#/components/responses/Refusal'}
  /languages:
    get:
      summary: Lists the model's two languages, as LibreTranslate does.
      responses:
        '200':
          description: The answer.
          content: {application/json: {schema: {$ref: '#/components/schemas/Languages'}}}
        default: {$ref: '#/components/responses/Refusal'}
  /frontend/settings:
    get:
      summary: Gives the settings that some of LibreTranslate's clients ask for first.
      responses:
        '200':
          description: The answer.
          content: {application/json: {schema: {$ref: '#/components/schemas/Settings'}}}
        default: {$ref: '#/components/responses/Refusal'}
  /api/model:
    get:
      summary: Describes the model, its weights and the server's limits.
      responses:
        '200':
          description: The answer.
          content: {application/json: {schema: {$ref: '#/components/schemas/Model'}}}
        default: {$ref: '#/components/responses/Refusal'}
  /api/decode:
    post:
      summary: Searches one sentence, and shows the search.
      requestBody:
        required: true
        content:
          application/json: {schema: {$ref: '#/components/schemas/DecodeRequest'}}
      responses:
        '200':
          description: The answer.
          content: {application/json: {schema: {$ref: '#/components/schemas/Search'}}}
        default: {$ref: '#/components/responses/Refusal'}
  /api/score:
    post:
      summary: Decodes and scores the dev set with these weights.
      requestBody:
        required: true
        content:
          application/json: {schema: {$ref: '#/components/schemas/ScoreRequest'}}
      responses:
        '200':
          description: The answer.
          content: {application/json: {schema: {$ref: '#/components/schemas/DevScore'}}}
        default: {$ref: '#/components/responses/Refusal'}
  /api/loops/{loop}:
    post:
      summary: Starts one of the visitor's two tuning loops afresh.
      parameters: [{$ref: '#/components/parameters/Loop'}, {$ref: '#/components/parameters/Visitor'}]
      requestBody:
        required: true
        content:
          application/json: {schema: {$ref: '#/components/schemas/StartRequest'}}
      responses:
        '200':
          description: The answer.
          content: {application/json: {schema: {$ref: '#/components/schemas/Loop'}}}
        default: {$ref: '#/components/responses/Refusal'}
    get:
      summary: Shows the loop. The status is 404 if it was not started.
      parameters: [{$ref: '#/components/parameters/Loop'}, {$ref: '#/components/parameters/Visitor'}]
      responses:
        '200':
          description: The answer.
          content: {application/json: {schema: {$ref: '#/components/schemas/Loop'}}}
        default: {$ref: '#/components/responses/Refusal'}
  /api/loops/{loop}/step:
    post:
      summary: Takes the loop's next step, if it has one.
      parameters: [{$ref: '#/components/parameters/Loop'}, {$ref: '#/components/parameters/Visitor'}]
      responses:
        '200':
          description: The answer.
          content: {application/json: {schema: {$ref: '#/components/schemas/Loop'}}}
        default: {$ref: '#/components/responses/Refusal'}
  /api/loops/{loop}/line-search:
    post:
      summary: Searches the loop's pool along one line. The loop does not change.
      parameters: [{$ref: '#/components/parameters/Loop'}, {$ref: '#/components/parameters/Visitor'}]
      requestBody:
        required: true
        content:
          application/json: {schema: {$ref: '#/components/schemas/LineSearchRequest'}}
      responses:
        '200':
          description: The answer.
          content: {application/json: {schema: {$ref: '#/components/schemas/LineSearch'}}}
        default: {$ref: '#/components/responses/Refusal'}
  /api/draft:
    post:
      summary: Translates lines, and says where each word comes from.
      requestBody:
        required: true
        content:
          application/json: {schema: {$ref: '#/components/schemas/DraftRequest'}}
      responses:
        '200':
          description: The answer.
          content: {application/json: {schema: {$ref: '#/components/schemas/Drafts'}}}
        default: {$ref: '#/components/responses/Refusal'}
components:
  parameters:
    Visitor:
      name: Beamtune-Visitor
      in: header
      required: true
      description: A random name that the client makes up and keeps. The server keeps the client's state under it.
      schema: {type: string, pattern: '^[A-Za-z0-9-]{8,64}$'}
    Loop: {name: loop, in: path, required: true, schema: {enum: [first, second]}}
  responses:
    Refusal:
      description: >-
        The message says what to do. 400 is a request that cannot be used, 403 one from another site, 404 an unknown
        address or loop, 413 too large a request, and 429 a busy server.
      content: {application/json: {schema: {type: object, required: [error], properties: {error: {type: string}}}}}
  schemas:
    TranslateRequest:
      type: object
      required: [q]
      properties:
        q: {oneOf: [{type: string}, {type: array, items: {type: string}}]}
        source: {type: [string, 'null'], description: "A language code, or auto."}
        target: {type: [string, 'null']}
        format: {enum: [text, html, null]}
        alternatives: {type: [integer, 'null']}
        api_key: {type: [string, 'null'], description: "It is ignored."}
    Translated:
      type: object
      required: [translatedText]
      properties:
        translatedText: {oneOf: [{type: string}, {type: array, items: {type: string}}]}
        detectedLanguage: {type: [object, array], description: "For the source auto, the model's source language."}
        alternatives: {type: array}
    Languages: {type: array, items: {$ref: '#/components/schemas/Language'}}
    Language:
      type: object
      required: [code, name, targets]
      properties:
        code: {type: string}
        name: {type: string}
        targets: {type: array, items: {type: string}}
    Settings:
      type: object
      required: [charLimit, keyRequired, language]
      properties:
        charLimit: {type: integer}
        keyRequired: {type: boolean}
        language: {type: object}
    Weights: {type: array, items: {type: number}, description: "One for each of the model's labels."}
    Span: {type: array, items: {type: integer}, minItems: 2, maxItems: 2, description: "A start, and an end that is not included."}
    Metric:
      type: object
      required: [name, sign]
      properties:
        name: {type: string}
        sign: {type: number, description: "1 if a higher score is better, and -1 if not."}
    Model:
      type: object
      required: [name, source, target, labels, weights, frozen, noisy_channel, beam, distortion_limit, examples, dev_sentences, learners, learner, metrics, metric, limits]
      properties:
        name: {type: string}
        source: {type: string, description: "The source language's code."}
        target: {type: string}
        labels: {type: array, items: {type: string}}
        weights: {$ref: '#/components/schemas/Weights'}
        frozen: {type: array, items: {type: boolean}}
        noisy_channel: {oneOf: [{$ref: '#/components/schemas/Weights'}, {type: 'null'}], description: "Untuned weights to start from."}
        beam: {type: integer}
        distortion_limit: {type: integer}
        examples: {type: array, items: {$ref: '#/components/schemas/Example'}, description: "Some lines of the dev set."}
        dev_sentences: {type: integer, description: "With 0 there is no tuning."}
        learners: {type: array, items: {type: string}}
        learner: {type: string, description: "The default."}
        metrics: {type: array, items: {type: string}}
        metric: {type: string, description: "The default."}
        limits: {$ref: '#/components/schemas/Limits'}
    Example:
      type: object
      required: [source, reference]
      properties:
        source: {type: string}
        reference: {type: string}
    Limits:
      type: object
      required: [beam, distortion_limit, k_best, tokens, lines, bytes]
      properties:
        beam: {type: integer}
        distortion_limit: {type: integer}
        k_best: {type: integer}
        tokens: {type: integer, description: "The longest sentence whose search is shown."}
        lines: {type: integer}
        bytes: {type: integer}
    DecodeRequest:
      type: object
      required: [text]
      properties:
        text: {type: string}
        weights: {$ref: '#/components/schemas/Weights'}
        beam: {type: integer}
        distortion_limit: {type: integer, description: "-1 sets no limit."}
        k_best: {type: integer, description: "The default is 10."}
        wanted: {type: string, description: "A translation on which to give a verdict."}
    Search:
      type: object
      required: [tokens, options, stacks, lattice, k_best, verdict]
      properties:
        tokens: {type: array, items: {type: string}}
        options: {type: array, items: {$ref: '#/components/schemas/SpanOptions'}}
        stacks: {type: array, items: {$ref: '#/components/schemas/Stack'}}
        lattice: {$ref: '#/components/schemas/Lattice'}
        k_best: {type: array, items: {$ref: '#/components/schemas/Derivation'}, description: "The best comes first."}
        verdict: {oneOf: [{$ref: '#/components/schemas/Verdict'}, {type: 'null'}]}
    SpanOptions:
      type: object
      required: [span, count, best]
      properties:
        span: {$ref: '#/components/schemas/Span'}
        count: {type: integer, description: "How many options the search had for the span."}
        best: {type: array, items: {$ref: '#/components/schemas/Option'}}
    Option:
      type: object
      required: [words, score]
      properties:
        words: {type: string}
        score: {type: number, description: "Its weighted score out of context."}
    Stack:
      type: object
      required: [kept, recombined, pruned, shown]
      properties:
        kept: {type: integer}
        recombined: {type: integer}
        pruned: {type: integer}
        shown: {type: array, items: {$ref: '#/components/schemas/Hypothesis'}}
    Hypothesis:
      type: object
      required: [span, words, parent, score, outlook, fate, rank]
      properties:
        span: {$ref: '#/components/schemas/Span'}
        words: {type: string}
        parent: {type: [integer, 'null']}
        score: {type: number}
        outlook: {type: number}
        fate: {enum: [best, kept, recombined, pruned]}
        rank: {type: [integer, 'null']}
    Lattice:
      type: object
      required: [node_count, arc_count, arcs]
      properties:
        node_count: {type: integer, description: "Of the whole lattice. Node 0 is the start, and the last node is the goal."}
        arc_count: {type: integer}
        arcs: {type: array, items: {$ref: '#/components/schemas/Arc'}, description: "Those that the k-best list uses."}
    Arc:
      type: object
      required: [from, to, span, words, score, rank]
      properties:
        from: {type: integer}
        to: {type: integer}
        span: {$ref: '#/components/schemas/Span'}
        words: {type: string}
        score: {type: number}
        rank: {type: integer, description: "The first entry of the k-best list that uses it, counted from 0."}
    PhrasePair:
      type: object
      required: [span, words, origin]
      properties:
        span: {$ref: '#/components/schemas/Span'}
        words: {type: string}
        origin: {type: string}
        omitted: {type: array, items: {type: integer}}
    Derivation:
      type: object
      required: [text, score, phrases, phrase_scores, remarks, features]
      properties:
        text: {type: string}
        score: {type: number}
        phrases: {type: array, items: {$ref: '#/components/schemas/PhrasePair'}}
        phrase_scores: {type: array, items: {type: number}}
        remarks: {type: array, items: {type: string}}
        features: {type: object, additionalProperties: {$ref: '#/components/schemas/WeightedFeature'}, description: "By label."}
    WeightedFeature:
      type: object
      required: [value, weight]
      properties:
        value: {type: number}
        weight: {type: number}
    Verdict:
      type: object
      required: [verdict]
      properties:
        verdict: {enum: [chosen, search_error, model_error, table_limit, distortion_limit, unreachable]}
        best: {$ref: '#/components/schemas/Derivation', description: "The wanted translation's best derivation, unless it is unreachable."}
        count: {type: number}
        cut: {type: array, items: {$ref: '#/components/schemas/PhrasePair'}}
        limit: {type: integer}
        longest_jump: {type: integer}
        target: {type: array, items: {type: string}}
        produced: {type: integer}
        open: {type: array, items: {type: integer}}
        unmatched_source: {type: array, items: {type: integer}}
        unmatched_target: {type: array, items: {type: integer}}
    ScoreRequest:
      type: object
      required: [weights]
      properties:
        weights: {$ref: '#/components/schemas/Weights'}
        metric: {type: string}
    DevScore:
      type: object
      required: [score, metric]
      properties:
        score: {type: number}
        metric: {$ref: '#/components/schemas/Metric'}
    StartRequest:
      type: object
      required: []
      properties:
        learner: {type: string}
        metric: {type: string}
        weights: {$ref: '#/components/schemas/Weights', description: "The default is the model's own."}
    Loop:
      type: object
      required: [learner, metric, next_step, stop_reason, weights, pool_size, frames, iterations, best_after, weights_file, experiment]
      properties:
        learner: {type: string}
        metric: {$ref: '#/components/schemas/Metric'}
        next_step: {enum: [decode, merge, optimise, null]}
        stop_reason: {type: [string, 'null']}
        weights: {$ref: '#/components/schemas/Weights', description: "Those that the next step starts from."}
        pool_size: {type: integer}
        frames: {type: array, items: {$ref: '#/components/schemas/Frame'}, description: "One for each decoding."}
        iterations: {type: array, items: {$ref: '#/components/schemas/Iteration'}, description: "An iteration's pool_score is a promise, and the next frame's score the truth."}
        best_after: {type: [integer, 'null'], description: "The index of the best frame."}
        weights_file: {type: string, description: "The best weights so far, as a weights file."}
        experiment: {type: string, description: "The YAML file that repeats the loop."}
    Frame:
      type: object
      required: [weights, score, next, climb, pairs]
      properties:
        weights: {$ref: '#/components/schemas/Weights'}
        score: {type: number}
        next: {oneOf: [{$ref: '#/components/schemas/Weights'}, {type: 'null'}]}
        climb: {oneOf: [{$ref: '#/components/schemas/Climb'}, {type: 'null'}]}
        pairs: {type: [object, 'null']}
    Iteration:
      type: object
      required: [number, decoded_score, pool_score, pool_size, new_entries, taken_back]
      properties:
        number: {type: integer}
        decoded_score: {type: number}
        pool_score: {type: number}
        pool_size: {type: integer}
        new_entries: {type: integer}
        taken_back: {type: boolean}
    Climb:
      type: object
      required: [origin, metric, sign, before, after, directions, moves]
      properties:
        origin: {$ref: '#/components/schemas/Weights'}
        metric: {type: string}
        sign: {type: number}
        before: {type: number}
        after: {type: number}
        directions: {type: array, items: {$ref: '#/components/schemas/Weights'}}
        moves: {type: array, items: {type: object}}
    LineSearchRequest:
      type: object
      required: [direction]
      properties:
        direction: {$ref: '#/components/schemas/Weights'}
        weights: {$ref: '#/components/schemas/Weights', description: "The default is the loop's."}
        lines: {type: array, items: {type: integer}, description: "Up to five dev lines whose candidates to return, counted from 1. The default is the first three."}
    LineSearch:
      type: object
      required: [climb, weights, sentences]
      properties:
        climb: {$ref: '#/components/schemas/Climb', description: "It has one move, or none if no winner changes along the line."}
        weights: {$ref: '#/components/schemas/Weights', description: "The best point on the line."}
        sentences: {type: array, items: {$ref: '#/components/schemas/PoolSentence'}}
    PoolSentence:
      type: object
      required: [line, source, references, candidates]
      properties:
        line: {type: integer}
        source: {type: string}
        references: {type: array, items: {type: string}}
        candidates: {type: array, items: {$ref: '#/components/schemas/Candidate'}}
    Candidate:
      type: object
      required: [text, values, score]
      properties:
        text: {type: string}
        values: {type: array, items: {type: number}}
        score: {type: number}
    DraftRequest:
      type: object
      required: [lines]
      properties:
        lines: {type: array, items: {type: string}}
        weights: {$ref: '#/components/schemas/Weights'}
    Drafts:
      type: object
      required: [translations]
      properties:
        translations: {type: array, items: {$ref: '#/components/schemas/Translation'}}
    Translation:
      type: object
      required: [translation, score, words, omitted]
      properties:
        translation: {type: string}
        score: {type: number}
        words: {type: array, items: {$ref: '#/components/schemas/Word'}}
        omitted: {type: array, items: {$ref: '#/components/schemas/Span'}}
    Word:
      type: object
      required: [text, source, confidence, origin]
      properties:
        text: {type: string}
        source: {type: array, items: {$ref: '#/components/schemas/Span'}, description: "Ranges of characters in the line."}
        confidence: {type: number}
        origin: {type: string}
