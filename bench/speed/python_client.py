"""Times one request through an official Python SDK, against each port in turn.

Reads {protocol, body, ports, seconds} as JSON, and prints the median milliseconds for each port.
"""

import json
import statistics
import sys
import time

import anthropic
import ollama
import openai

# The benchmark's model server chooses its reply by this header.
HEADERS = {"idempotency-key": "0"}


def sender(protocol, port, body):
    url = f"http://127.0.0.1:{port}"
    fields = {key: value for key, value in body.items() if key != "store"}
    if protocol == "ollama":
        client = ollama.Client(host=url, headers=HEADERS, trust_env=False)
        return lambda: client.chat(**fields)
    options = {"api_key": "none", "default_headers": HEADERS, "max_retries": 0}
    if protocol == "messages":
        client = anthropic.Anthropic(base_url=url, **options)
        return lambda: client.messages.create(max_tokens=1000, **fields)
    client = openai.OpenAI(base_url=f"{url}/v1", **options)
    create = client.responses.create if protocol == "responses" else client.chat.completions.create
    return lambda: create(**body)


def milliseconds(send, is_stream):
    start = time.perf_counter()
    reply = send()
    if is_stream:
        list(reply)
    return (time.perf_counter() - start) * 1000


def main():
    job = json.load(sys.stdin)
    senders = [sender(job["protocol"], port, job["body"]) for port in job["ports"]]
    rounds = []
    deadline = time.perf_counter() + job["seconds"]
    while time.perf_counter() < deadline:
        rounds.append([milliseconds(send, job["body"]["stream"]) for send in senders])
    print(json.dumps([statistics.median(times) for times in zip(*rounds)]))


main()
