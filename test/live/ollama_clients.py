"""Runs an agent on Ollama's own API and prints what it did, as JSON: python ollama_clients.py CLIENT URL MODEL streamed|whole"""

import json
import sys

client_name, url, model, way = sys.argv[1:]
stream = way == "streamed"

QUESTION = "Where is order 4418?"
OPTIONS = {"temperature": 0, "num_predict": 100}
MAX_STEPS = 4
orders = []


def track_order(order_id: str) -> str:
    """Tells where an order is."""
    orders.append(order_id)
    return "The order is in Lisbon."


def with_ollama():
    from ollama import Client

    api = Client(host=url)
    messages = [{"role": "user", "content": QUESTION}]
    for _ in range(MAX_STEPS):
        answer = api.chat(model=model, messages=messages, tools=[track_order], options=OPTIONS, stream=stream)
        parts = [part.message for part in (answer if stream else [answer])]
        text = "".join(part.content for part in parts)
        calls = [call for part in parts for call in part.tool_calls or []]
        if not calls:
            return text
        messages.append({"role": "assistant", "content": text, "tool_calls": calls})
        for call in calls:
            result = track_order(**call.function.arguments)
            messages.append({"role": "tool", "tool_name": call.function.name, "content": result})


def with_langchain():
    from langchain_core.messages import HumanMessage, ToolMessage
    from langchain_ollama import ChatOllama

    api = ChatOllama(base_url=url, model=model, validate_model_on_init=True, **OPTIONS).bind_tools([track_order])
    messages = [HumanMessage(QUESTION)]
    for _ in range(MAX_STEPS):
        if stream:
            first, *rest = api.stream(messages)
            message = sum(rest, first)
        else:
            message = api.invoke(messages, stream=False)
        if not message.tool_calls:
            return message.content
        messages.append(message)
        messages += [ToolMessage(track_order(**call["args"]), tool_call_id=call["id"]) for call in message.tool_calls]


answer = {"ollama": with_ollama, "langchain": with_langchain}[client_name]()
print(json.dumps({"orders": orders, "answer": answer}))
