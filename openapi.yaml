openapi: 3.1.0
info:
  title: sluice
  version: "1"
  description: >-
    A proxy for OpenAI's and Anthropic's APIs. Bodies are those of the providers, and fields that are not listed here
    pass through. Request bodies may be gzip, deflate or zstd. A provider's own error keeps its status, body and retry headers.
servers:
  - url: http://127.0.0.1:8402
security: [{}, {bearer: []}, {apiKey: []}, {sluiceKey: []}]

paths:
  /v1/chat/completions:
    parameters: &wishes
      - $ref: "#/components/parameters/Level"
      - $ref: "#/components/parameters/Tier"
      - $ref: "#/components/parameters/Memory"
    post:
      operationId: createChatCompletion
      summary: OpenAI chat completions
      requestBody: {$ref: "#/components/requestBodies/Conversation"}
      responses: &generated
        "200": {$ref: "#/components/responses/Answer"}
        "400": {$ref: "#/components/responses/BadRequest"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "408": {$ref: "#/components/responses/Timeout"}
        "413": {$ref: "#/components/responses/TooLarge"}
        "415": {$ref: "#/components/responses/UnsupportedEncoding"}
        "426": {$ref: "#/components/responses/UpgradeRequired"}
        "429": {$ref: "#/components/responses/TooManyRequests"}
        "500": {$ref: "#/components/responses/InternalError"}
        "502": {$ref: "#/components/responses/BadGateway"}
        "503": {$ref: "#/components/responses/Unavailable"}
        "504": {$ref: "#/components/responses/GatewayTimeout"}
        default: {$ref: "#/components/responses/ProviderError"}
  /v1/responses:
    parameters: *wishes
    post:
      operationId: createResponse
      summary: OpenAI Responses
      requestBody: {$ref: "#/components/requestBodies/Input"}
      responses: *generated
  /v1/messages:
    parameters: *wishes
    post:
      operationId: createMessage
      summary: Anthropic Messages
      requestBody: {$ref: "#/components/requestBodies/Conversation"}
      responses: *generated
  /v1/messages/count_tokens:
    parameters: *wishes
    post:
      operationId: countTokens
      summary: Count a Messages request's tokens
      description: The count is an estimate made by sluice if the request is S3 or its provider does not serve Messages.
      requestBody: {$ref: "#/components/requestBodies/Conversation"}
      responses: *generated
  /v1/completions:
    parameters: *wishes
    post:
      operationId: createCompletion
      summary: OpenAI legacy completions
      requestBody: {$ref: "#/components/requestBodies/Input"}
      responses: *generated
  /v1/embeddings:
    parameters: *wishes
    post:
      operationId: createEmbedding
      summary: OpenAI embeddings
      description: Redacted, never moved to another model, and refused when S3 unless the model is local.
      requestBody: {$ref: "#/components/requestBodies/Input"}
      responses: *generated
  /v1/models:
    get:
      operationId: listModels
      summary: The default provider's models, with auto, the aliases and the configured ones
      responses:
        "200":
          description: The list. Without the provider's, it holds the catalogue's models.
          content:
            application/json:
              schema:
                type: object
                required: [data]
                properties:
                  data: {type: array, items: {type: object, required: [id], properties: {id: {type: string}}}}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "429": {$ref: "#/components/responses/TooManyRequests"}
  /v1/sluice/mcp:
    parameters:
      - $ref: "#/components/parameters/Memory"
      - {name: X-Sluice-Memory-User, in: header, description: The end user whose space it is., schema: {type: string}}
    post:
      operationId: callMemoryTool
      summary: The clean track of a space in memory, as MCP tools over streamable HTTP
      requestBody: {content: {application/json: {schema: {type: object}}}}
      responses:
        <<: *generated
        "200": {description: A JSON-RPC response., content: {application/json: {schema: {type: object}}}}
        "202": {description: A notification was accepted.}
    get:
      operationId: openMemoryStream
      summary: Tells an MCP client that the server has no stream of its own
      responses:
        "405": {description: Use POST.}
  /v1/sluice/check:
    parameters: *wishes
    post:
      operationId: check
      summary: Decide on a chat request, and send nothing on
      requestBody: {$ref: "#/components/requestBodies/Conversation"}
      responses:
        <<: *generated
        "200":
          description: The decision.
          headers: &decided
            X-Sluice-Request-Id: {$ref: "#/components/headers/RequestId"}
            X-Sluice-Level: {$ref: "#/components/headers/Level"}
            X-Sluice-Tier: {$ref: "#/components/headers/Tier"}
            X-Sluice-Model: {$ref: "#/components/headers/Model"}
            X-Sluice-Redactions: {$ref: "#/components/headers/Redactions"}
            X-Sluice-Unscanned: {$ref: "#/components/headers/Unscanned"}
            X-Sluice-Unscanned-Reason: {$ref: "#/components/headers/UnscannedReason"}
            X-Sluice-Recalled: {$ref: "#/components/headers/Recalled"}
            X-Sluice-Converted: {$ref: "#/components/headers/Converted"}
            X-Sluice-Reason: {$ref: "#/components/headers/Reason"}
            X-Sluice-Shadow: {$ref: "#/components/headers/Shadow"}
            X-Sluice-Omitted: {$ref: "#/components/headers/Omitted"}
            X-Sluice-Price: {$ref: "#/components/headers/Price"}
            X-Sluice-Withheld: {$ref: "#/components/headers/Withheld"}
            X-Sluice-Withheld-In: {$ref: "#/components/headers/WithheldIn"}
            X-Sluice-Unrestored: {$ref: "#/components/headers/Unrestored"}
            X-Sluice-Mode: {$ref: "#/components/headers/Mode"}
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Decision"}
  /v1/{path}:
    description: >-
      Any other route, with any number of segments, goes to the default provider. Its body is scanned and redacted,
      whether JSON, JSON lines, text or a multipart form, and S3 is refused.
    parameters:
      - {name: path, in: path, required: true, schema: {type: string}}
      - $ref: "#/components/parameters/Level"
    get: {operationId: getOther, responses: &passed {<<: *generated, "200": {description: The provider's answer., headers: *decided}}}
    post: {operationId: postOther, responses: *passed}
    put: {operationId: putOther, responses: *passed}
    patch: {operationId: patchOther, responses: *passed}
    delete: {operationId: deleteOther, responses: *passed}
  /:
    get: {operationId: getRoot, summary: The same as /healthz, security: [], responses: &alive {"200": {$ref: "#/components/responses/Probe"}}}
    head: {operationId: headRoot, security: [], responses: &headed {"200": {description: Running.}}}
  /healthz:
    get: {operationId: getHealth, summary: The process runs, security: [], responses: *alive}
    head: {operationId: headHealth, security: [], responses: *headed}
  /readyz:
    get:
      operationId: getReady
      summary: The process takes requests; depends on no provider
      security: []
      responses:
        "200": {$ref: "#/components/responses/Probe"}
        "503": {$ref: "#/components/responses/Probe"}
    head: {operationId: headReady, security: [], responses: {<<: *headed, "503": {description: Stopping.}}}

  # The admin listener also has / (the dashboard) and /healthz.
  /metrics:
    servers: &admin
      - {url: "http://127.0.0.1:8403", description: The admin listener.}
    get:
      operationId: getMetrics
      summary: Prometheus metrics; needs no token
      security: []
      responses:
        "200": {description: The text exposition format.}
  /static/{file}:
    servers: *admin
    parameters: [{name: file, in: path, required: true, schema: {type: string}}]
    get:
      operationId: getDashboardFile
      summary: The dashboard's script and style
      security: []
      responses:
        "200": {description: The file.}
  /api/state:
    servers: *admin
    get:
      operationId: getState
      summary: Traffic, savings, recent decisions and provider health
      description: Routes under /api serve the dashboard. They take admin.token as a bearer token, where one is set.
      parameters:
        - {name: span, in: query, schema: {enum: [10m, 1h, 24h]}}
        - {name: team, in: query, description: Limits the traffic to one team's., schema: {type: string}}
      responses: &guarded
        "200": {description: The state., content: {application/json: {schema: {type: object, required: [started, providers, sums, bars, recent]}}}}
        "400": {description: invalid_request., content: &adminError {application/json: {schema: {$ref: "#/components/schemas/AdminError"}}}}
        "401": {description: invalid_token., content: *adminError}
        "403": {description: "host_not_allowed, origin_not_allowed or dashboard_off.", content: *adminError}
        "413": {description: too_large., content: *adminError}
  /api/config:
    servers: *admin
    get:
      operationId: getConfig
      summary: The effective configuration, with secrets hidden
      responses:
        <<: *guarded
        "200": {description: The configuration., content: {application/json: {schema: {type: object, required: [yaml], properties: {file: {type: string}, yaml: {type: string}}}}}}
  /api/check:
    servers: *admin
    post:
      operationId: checkText
      summary: The playground's decision on a text
      requestBody: {$ref: "#/components/requestBodies/Text"}
      responses:
        <<: *guarded
        "200": {description: The decision., content: {application/json: {schema: {$ref: "#/components/schemas/Decision"}}}}
        "503": {description: detection_failed., content: *adminError}
  /api/check-file:
    servers: *admin
    post:
      operationId: checkFile
      summary: The playground's decision on a file
      requestBody:
        required: true
        content: {application/json: {schema: {type: object, required: [data], properties: {data: {type: string, description: The file in base64.}, model: {type: string}, team: {type: string}}}}}
      responses:
        <<: *guarded
        "200": {description: The decision., content: {application/json: {schema: {$ref: "#/components/schemas/Decision"}}}}
        "503": {description: detection_failed., content: *adminError}
  /api/models:
    servers: *admin
    get:
      operationId: listPlaygroundModels
      summary: The models' names that the playground suggests
      responses:
        <<: *guarded
        "200": {description: The names., content: {application/json: {schema: {type: object, required: [models], properties: {models: {type: array, items: {type: string}}}}}}}
  /api/memory:
    servers: *admin
    get:
      operationId: listMemorySpaces
      summary: The spaces in memory, or why they cannot be shown. All of memory needs admin.token
      responses:
        <<: *guarded
        "200": {description: The spaces., content: {application/json: {schema: {type: object, properties: {spaces: {type: [array, "null"]}, unavailable: {type: string}}}}}}
  /api/memory/records:
    servers: *admin
    parameters: &space
      - {name: name, in: query, required: true, schema: {type: string}}
      - {name: team, in: query, schema: {type: string}}
      - {name: client, in: query, schema: {type: string}}
      - {name: user, in: query, schema: {type: string}}
    get:
      operationId: listMemoryRecords
      summary: A space's latest records, or those that match q
      parameters: [{name: q, in: query, schema: {type: string}}, {name: before, in: query, description: A record's id., schema: {type: string}}]
      responses:
        <<: *guarded
        "200": {description: The records., content: {application/json: {schema: {type: object, required: [records]}}}}
    delete:
      operationId: forgetMemoryRecord
      summary: Erase a record, and all that was derived from it
      parameters: [{name: id, in: query, required: true, schema: {type: string}}]
      responses:
        <<: *guarded
        "200": {description: How many were erased., content: {application/json: {schema: {type: object, required: [forgotten]}}}}
  /api/memory/recalls:
    servers: *admin
    parameters: *space
    get:
      operationId: listMemoryRecalls
      summary: The latest turns that were given notes, and why
      responses:
        <<: *guarded
        "200": {description: The turns., content: {application/json: {schema: {type: object, required: [recalls]}}}}
  /api/allow:
    servers: *admin
    post:
      operationId: allowValue
      summary: Add the text to privacy.allow, or to a team's, in the config file, and reload
      requestBody: {$ref: "#/components/requestBodies/Text"}
      responses:
        <<: *guarded
        "200": {description: Where the value stands., content: {application/json: {schema: {type: object, required: [key, file], properties: {key: {type: string}, file: {type: string}}}}}}
        "409": {description: read_only., content: *adminError}
        "422": {description: invalid_config., content: *adminError}
        "500": {description: not_saved or not_reloaded., content: *adminError}
  /api/sections:
    servers: *admin
    get:
      operationId: listSections
      summary: The parts of the configuration that can be edited
      responses:
        <<: *guarded
        "200":
          description: The sections.
          content:
            application/json:
              schema: {type: object, required: [sections], properties: {sections: {type: array, items: {$ref: "#/components/schemas/Section"}}}}
  /api/sections/{name}:
    servers: *admin
    parameters: &section
      - {name: name, in: path, required: true, schema: {enum: [privacy, routers, routing, guard, judge, detector]}}
    put:
      operationId: saveSection
      summary: Validate a section, save it to its file and reload
      requestBody: {$ref: "#/components/requestBodies/Text"}
      responses: &edited
        <<: *guarded
        "200": {description: The section as it now stands., content: {application/json: {schema: {$ref: "#/components/schemas/Section"}}}}
        "404": {description: not_editable., content: *adminError}
        "409": {description: read_only or changed., content: *adminError}
        "422": {description: invalid_config., content: *adminError}
        "500": {description: "not_saved, not_reloaded or internal_error.", content: *adminError}
  /api/sections/{name}/validate:
    servers: *admin
    parameters: *section
    post:
      operationId: validateSection
      summary: Validate a section, and save nothing
      requestBody: {$ref: "#/components/requestBodies/Text"}
      responses: *edited

components:
  securitySchemes:
    bearer: {type: http, scheme: bearer, description: "One of auth.keys or a token from auth.oidc or, without those, the default provider's key."}
    apiKey: {type: apiKey, in: header, name: X-Api-Key}
    sluiceKey: {type: apiKey, in: header, name: X-Sluice-Key, description: "One of auth.keys or a token from auth.oidc, for a client whose Authorization is the provider's."}

  parameters:
    Level: {name: X-Sluice-Level, in: header, description: Raises the level. It is not sent on., schema: {$ref: "#/components/schemas/Level"}}
    Memory: {name: X-Sluice-Memory, in: header, description: "The space in long-term memory that remembers this turn and gives it notes, or off. It is not sent on.", schema: {type: string, maxLength: 128}}
    Tier: {name: X-Sluice-Tier, in: header, description: Picks the tier. It is not sent on., schema: {$ref: "#/components/schemas/Tier"}}

  headers:
    RequestId: {description: The request's id in the log and the audit log., required: true, schema: {type: string}}
    Level: {description: "How private the request is. Absent if it was only observed, and could not be read.", schema: {$ref: "#/components/schemas/Level"}}
    Tier: {description: "The tier, where one was chosen.", schema: {$ref: "#/components/schemas/Tier"}}
    Model: {description: The provider/model that answered., schema: {type: string}}
    Redactions: {description: The number of distinct values replaced., required: true, schema: {type: integer, minimum: 0}}
    Unscanned: {description: How many files or images were not read in full. Absent if none., schema: {type: integer, minimum: 1}}
    Recalled: {description: How many notes from memory the current turn was given. Absent if none., schema: {type: integer, minimum: 1}}
    UnscannedReason: {description: Why files could not be read. Never user text., schema: {type: string}}
    Converted: {description: How many files the model got as text or painted over. Absent if none., schema: {type: integer, minimum: 1}}
    Reason: {description: "Which router and rule decided, and on which message. Never user text.", schema: {type: string}}
    Shadow: {description: The model that routing.shadow would have chosen., schema: {type: string}}
    Price: {description: "The model has no known price, so the key's budget was charged a high assumed one.", schema: {type: string, enum: [assumed]}}
    Omitted: {description: "Hints, and optional provider-run tools, that the model of a translated request did not get.", schema: {type: string}}
    Withheld: {description: "How many passages, results, files or inputs became a notice. Absent if none.", schema: {type: integer, minimum: 1}}
    WithheldIn: {description: "The messages or embedding inputs that held them, counted from 0, such as 3,7-9. -1 is the system prompt.", schema: {type: string}}
    Unrestored: {description: "Where the model may use a marker or a stand-in that cannot be restored: image, provider-tools, speech or video.", schema: {type: string}}
    Mode: {description: "Present if nothing was protected. Level and Reason then say what would have happened.", schema: {type: string, enum: [observe]}}
    RetryAfter: {description: Seconds until a retry may succeed., schema: {type: integer}}
    ShouldRetry: {description: Tells SDKs that a retry cannot help., schema: {type: string, enum: ["false"]}}

  requestBodies:
    Conversation:
      required: true
      content:
        application/json:
          schema:
            type: object
            required: [messages]
            properties:
              model: {$ref: "#/components/schemas/Model"}
              messages: {type: array, minItems: 1, items: {type: object}}
              stream: {type: boolean}
    Input:
      required: true
      content:
        application/json:
          schema:
            type: object
            properties:
              model: {$ref: "#/components/schemas/Model"}
    Text:
      required: true
      content:
        application/json:
          schema:
            type: object
            required: [text]
            properties:
              text: {type: string}
              was: {type: string, description: "When saving, the text that the edit started from."}
              model: {type: string, description: "In the playground, the model that the request names. Empty: auto."}
              team: {type: string, description: "In the playground and when allowing, the team whose rules apply."}

  responses:
    Answer:
      description: >-
        The answer in the route's dialect, with real values restored. A stream that the provider cuts short ends in an error
        event with the code upstream_stream_failed, and then the connection is broken. Such an event has the code shutting_down
        when limits.shutdown_grace ends, and command_blocked for a dangerous command in a call that had begun to stream.
      headers: *decided
      content:
        application/json: {schema: {type: object}}
        text/event-stream: {schema: {type: string}}
    Probe:
      description: The process's state.
      content:
        application/json:
          schema: {type: object, required: [status], properties: {status: {enum: [ok, stopping]}, store: {enum: [down]}}}
    BadRequest:
      description: invalid_request, invalid_header, untranslatable, history_unavailable, context_length_exceeded, too_long_for_local_model, local_model_unable, no_model, no_provider or ownership_unknown.
      content: &error
        application/json:
          schema: {$ref: "#/components/schemas/Error"}
    Unauthorized: {description: "invalid_api_key, expired_api_key or invalid_token.", content: *error}
    Forbidden: {description: "blocked, origin_not_allowed, host_not_allowed, model_not_allowed, model_not_priced, unknown_team, ambiguous_team or store_required.", content: *error}
    Timeout: {description: request_timeout., content: *error}
    TooLarge: {description: request_too_large., content: *error}
    UnsupportedEncoding: {description: unsupported_encoding., content: *error}
    UpgradeRequired: {description: websocket_unsupported., content: *error}
    TooManyRequests:
      description: rate_limit_exceeded, budget_exceeded, budget_reserved or local_model_busy.
      headers: &retry
        Retry-After: {$ref: "#/components/headers/RetryAfter"}
        X-Should-Retry: {$ref: "#/components/headers/ShouldRetry"}
      content: *error
    InternalError: {description: internal_error., content: *error}
    BadGateway: {description: "upstream_failed, upstream_redirect, ownership_unknown or list_too_long.", content: *error}
    Unavailable: {description: "local_model_unavailable, detection_failed, overloaded, store_unavailable, issuer_unavailable or shutting_down.", headers: *retry, content: *error}
    GatewayTimeout: {description: upstream_timeout., content: *error}
    ProviderError:
      description: >-
        The provider's own error. From a provider of another dialect, it is put into the route's envelope with the code
        upstream_error. A route that sluice does not have is a 404 with the code not_found. An object at the provider
        that is not the caller's is a 404 with the code object_not_found.

  schemas:
    Level: {type: string, enum: [S1, S2, S3]}
    Tier: {type: string, enum: [SIMPLE, MEDIUM, COMPLEX, RESEARCH, REASONING]}
    Model:
      type: string
      maxLength: 254
      description: A model's name, which is a ceiling on cost; auto; or provider/model, which pins both.
    Error:
      description: OpenAI's envelope or, for Anthropic's routes, Anthropic's, which adds the outer type.
      type: object
      required: [error]
      properties:
        type: {const: error}
        error:
          type: object
          required: [message, type]
          properties:
            message: {type: string}
            type: {type: string}
            code: {type: [string, "null"]}
            param: {type: [string, "null"]}
    AdminError:
      type: object
      required: [error]
      properties:
        error: {type: object, required: [code, message], properties: {code: {type: string}, message: {type: string}}}
    Section:
      type: object
      required: [name, text]
      properties:
        name: {type: string}
        text: {type: string}
        file: {type: string}
        warnings: {description: "After saving, the settings that protect less than they seem to.", type: array, items: {type: string}}
        read_only: {description: "Why it cannot be saved, if it cannot."}
        overrides: {description: "Its keys that a variable or a flag overrides, each as key and by.", type: array}
    Decision:
      type: object
      additionalProperties: false
      required: [level, tier, confidence, score, blocked, reason, local, redactions, findings]
      properties:
        level: {$ref: "#/components/schemas/Level"}
        tier: {type: string}
        confidence: {type: number, minimum: 0, maximum: 1, description: In the tier; 0 if it was chosen outright.}
        score: {type: number, minimum: 0, maximum: 1, description: How much the request gains from a strong model.}
        blocked: {type: boolean}
        reason: {type: string}
        model: {type: string, description: The first model that would be tried.}
        local: {type: boolean}
        refusal: {type: string, description: Why no model would be tried.}
        redactions: {type: integer}
        unscanned: {type: integer, description: How many files or images were not read in full.}
        unread: {type: string, description: Why files could not be read.}
        withheld: {type: integer, description: "How many passages, results and files would become a notice."}
        converted: {type: integer, description: How many files the model would get as text or painted over.}
        text: {type: string, description: "What was read of a file, in the dashboard's playground."}
        request: {type: object, description: "The request with its values hidden, if it may go to the cloud."}
        redacted: {type: string, description: "A checked text with its values hidden, in the dashboard's playground."}
        findings:
          type: array
          items:
            type: object
            additionalProperties: false
            required: [kind, start, end, rule, source, message]
            properties:
              kind: {type: string}
              start: {type: integer, description: In code points of the text that holds it.}
              end: {type: integer}
              rule: {type: string}
              source: {enum: [user_message, system, assistant, tool_call, tool_result, definition, field]}
              message: {type: integer, description: "The message's index, or -1."}
