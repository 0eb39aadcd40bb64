# callsieve before Ollama. Clients use http://127.0.0.1:8787/v1, and Ollama's own leave off /v1; see docs/operating.md.
services:
  callsieve:
    build: .
    ports:
      # Without the address, Docker would open the port to the network, past the host's firewall.
      - 127.0.0.1:${CALLSIEVE_PORT:-8787}:8787
    environment:
      CALLSIEVE_UPSTREAM: http://ollama:11434/v1
      # The inspector is off while this is unset.
      CALLSIEVE_ADMIN_TOKEN: ${CALLSIEVE_ADMIN_TOKEN:-}
    volumes:
      - events:/data
    # Also keeps Ollama up until callsieve has drained.
    depends_on:
      - ollama
    # drainMs (25 s), and then the store's flush.
    stop_grace_period: 35s
    restart: unless-stopped
    read_only: true
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]

  # It publishes no port, so no call can go round the proxy.
  ollama:
    image: ollama/ollama
    environment:
      # Ollama silently drops the oldest messages past this many tokens. Its default of 4,096 on most machines is less
      # than a coding agent's system prompt. A larger context takes more memory.
      OLLAMA_CONTEXT_LENGTH: ${OLLAMA_CONTEXT_LENGTH:-65536}
    volumes:
      - models:/root/.ollama
    restart: unless-stopped

volumes:
  events:
  models:
