# yaml-language-server: $schema=../schemas/config.schema.json
#
# Every setting, with its default where it has one. Only `upstream` is needed.
#
#   callsieve --config config/callsieve.yaml
#
# A line that begins with `#>` shows a setting that is off; remove the mark to use it.
# ${NAME} and ${NAME:-fallback} take a variable's value. Paths are relative to this file.
# docs/settings.md is the reference, and config/rules/ has a worked example of each rule.

# --- The model server ---

upstream:
  url: ollama # a base URL, or lmstudio, vllm, llamacpp or openai
  timeoutMs: 600000 # of silence, not in all
#>   apiKey: ${OPENAI_API_KEY} # without it, the client's own key is forwarded
#>   caFile: company-ca.pem # private certificate authorities to trust

# --- Listening ---

host: 127.0.0.1
port: 8787
maxInFlightMegabytes: 512 # held by all open requests together
drainMs: 25000 # for open requests to finish after SIGTERM

# --- What counts as invalid ---

unknownArguments: schema # or reject: refuse an argument that the schema does not declare
formats: lenient # or strict, or off
fitSchemas: refused # or always, or never: when the model is shown simpler schemas
nudge: false # ask again when an answer only announces a call
#> ignore: # logged and let through
#>   - { tool: "search_*", code: unexpected_argument }
#>   - { tool: calendar_add, path: "/guests/*/email" }

# --- What happens then ---

mode: enforce # or observe: change nothing, and log what would have been rejected
repair: true # repair a reply that has one possible reading, with no further model call
skipRepairs: [] # repair steps to switch off
retries: 2 # further attempts
recovery: [regenerate, feedback] # their strategies, in order; also resample and fallback
#> fallback: # what the fallback strategy asks
#>   model: qwen3:32b
#>   upstream: { url: vllm } # if it is not the request's server; it never gets the client's key
#> retryBudgetMs: 60000 # no further attempt starts after this
onExhausted: auto # an error, except for a known coding agent; or error, message or pass
usage: last # or sum: the client sees the tokens of all attempts

# --- Rules ---

#> pinnedTools: rules/tools # a call must satisfy these definitions as well
#> policy:
#>   risk: { "stock_*": read, "*_sql": read, "note_*": write } # safe < read < write < destructive
#>   defaultRisk: destructive # of a tool that no pattern names
#>   maxRisk: write
#>   allow: ["*"]
#>   deny: [shell]
#> gates:
#>   - require: [validate_sql] # called this turn, and its last result passes
#>     passes: { type: object, required: [valid], properties: { valid: { const: true } } }
#>     beforeTools: [run_sql]
#>     sameArguments: [query] # what runs is what was checked
#>     beforeAnswer: true
#> maxRepeats: 3 # rounds with the same call and the same result
#> maxSteps: 20 # rounds of calls in one turn
#> skills:
#>   - name: stock
#>     keywords: [stock, 库存]
#>     tools: ["stock_*"]
#>     instructions: Quote the SKU.

# --- Who gets which settings ---

#> profiles: # picked by a client's key, the x-callsieve-profile header, or the request's model
#>   web: { policy: { maxRisk: read }, retries: 1 }
#>   local: { models: ["qwen*"], upstream: llamacpp, nudge: true }
#> clientKeys: # any other key gets 401
#>   - { key: "${WEB_KEY}", profile: web }
#> allowedOrigins: ["https://app.example.com"] # web pages that may call the proxy
#> allowedHosts: [callsieve.internal] # names that reach upstream.apiKey without a client key

# --- What is recorded ---

logLevel: info
capture: calls # or metadata: codes, tool names and paths, and no value
store: true # in the state folder; or a SQLite file, a postgres:// URL, or false
retention: { days: 30, megabytes: 512 }
#> adminToken: ${INSPECTOR_TOKEN} # opens the inspector at /_callsieve/
