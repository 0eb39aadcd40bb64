# yaml-language-server: $schema=../../schemas/config.schema.json
#
# One proxy for a public chat, a back office and a local model. Each profile is laid over the top level.
# Set OPENAI_API_KEY, WEB_KEY and STAFF_KEY first.
upstream: { url: openai, apiKey: "${OPENAI_API_KEY}" }

policy:
  risk: { "stock_*": read, "note_*": write }

profiles:
  web:
    policy: { maxRisk: read } # `risk` comes from the top level
    retries: 1
    capture: metadata
  local:
    models: ["qwen*"]
    upstream: ollama # gets no apiKey: that belongs to the top level's server
    nudge: true

clientKeys:
  - { key: "${WEB_KEY}", profile: web } # held to web, whatever header or model it sends
  - { key: "${STAFF_KEY}" } # the top level, or the profile that its header or model picks
