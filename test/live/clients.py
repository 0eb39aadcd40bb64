"""Runs an agent with one tool and prints what it did, as JSON: python clients.py CLIENT URL MODEL streamed|whole"""

import json
import sys

client_name, url, model, way = sys.argv[1:]
stream = way == "streamed"

QUESTION = "Where is order 4418?"
# Anthropic's SDK takes a temperature only in `extra_body`, and pydantic-ai sends one only to the older API version.
SETTINGS = {"max_tokens": 200, "extra_body": {"temperature": 0}, "extra_headers": {"anthropic-version": "2023-06-01"}}
MAX_STEPS = 4
orders = []


def track_order(order_id: str) -> str:
    """Tells where an order is."""
    orders.append(order_id)
    return "In Lisbon."


TOOL = {"name": track_order.__name__, "description": track_order.__doc__}
SCHEMA = {"type": "object", "properties": {"order_id": {"type": "string"}}, "required": ["order_id"]}


def openai_chat():
    from openai import OpenAI

    api = OpenAI(base_url=f"{url}/v1", api_key="unused").chat.completions
    messages = [{"role": "user", "content": QUESTION}]
    tools = [{"type": "function", "function": {**TOOL, "parameters": SCHEMA}}]
    request = {"model": model, "messages": messages, "tools": tools, **SETTINGS}
    for _ in range(MAX_STEPS):
        if stream:
            with api.stream(**request) as events:
                message = events.get_final_completion().choices[0].message
        else:
            message = api.create(**request).choices[0].message
        if not message.tool_calls:
            return message.content
        messages.append(message.model_dump(exclude_none=True))
        for call in message.tool_calls:
            result = track_order(**json.loads(call.function.arguments))
            messages.append({"role": "tool", "tool_call_id": call.id, "content": result})


def openai_responses():
    from openai import OpenAI

    api = OpenAI(base_url=f"{url}/v1", api_key="unused").responses
    items = [{"role": "user", "content": QUESTION}]
    tools = [{"type": "function", **TOOL, "parameters": SCHEMA}]
    limits = {"temperature": 0, "max_output_tokens": SETTINGS["max_tokens"]}
    request = {"model": model, "input": items, "tools": tools, "store": False, **limits}
    for _ in range(MAX_STEPS):
        if stream:
            response = next(e.response for e in api.create(**request, stream=True) if e.type == "response.completed")
        else:
            response = api.create(**request)
        calls = [item for item in response.output if item.type == "function_call"]
        if not calls:
            return response.output_text
        items += [item.model_dump(exclude_none=True) for item in response.output]
        for call in calls:
            result = track_order(**json.loads(call.arguments))
            items.append({"type": "function_call_output", "call_id": call.call_id, "output": result})


def anthropic_messages():
    from anthropic import Anthropic

    api = Anthropic(base_url=url, api_key="unused").messages
    messages = [{"role": "user", "content": QUESTION}]
    tools = [{**TOOL, "input_schema": SCHEMA}]
    request = {"model": model, "messages": messages, "tools": tools, **SETTINGS}
    for _ in range(MAX_STEPS):
        if stream:
            with api.stream(**request) as events:
                content = events.get_final_message().content
        else:
            content = api.create(**request).content
        calls = [block for block in content if block.type == "tool_use"]
        if not calls:
            return "".join(block.text for block in content if block.type == "text")
        results = [{"type": "tool_result", "tool_use_id": c.id, "content": track_order(**c.input)} for c in calls]
        messages += [{"role": "assistant", "content": content}, {"role": "user", "content": results}]


def pydantic_ai(protocol):
    from pydantic_ai import Agent
    from pydantic_ai.models.anthropic import AnthropicModel
    from pydantic_ai.models.openai import OpenAIChatModel, OpenAIResponsesModel
    from pydantic_ai.providers.anthropic import AnthropicProvider
    from pydantic_ai.providers.openai import OpenAIProvider

    if protocol == "messages":
        served = AnthropicModel(model, provider=AnthropicProvider(base_url=url, api_key="unused"))
    else:
        kind = OpenAIChatModel if protocol == "chat" else OpenAIResponsesModel
        served = kind(model, provider=OpenAIProvider(base_url=f"{url}/v1", api_key="unused"))

    async def drain(_context, events):
        async for _ in events:
            pass

    # With no retries of its own, any recovery is the proxy's.
    agent = Agent(served, tools=[track_order], model_settings=SETTINGS, retries=0)
    return agent.run_sync(QUESTION, event_stream_handler=drain if stream else None).output


SDKS = {"openai/chat": openai_chat, "openai/responses": openai_responses, "anthropic/messages": anthropic_messages}
answer = SDKS[client_name]() if client_name in SDKS else pydantic_ai(client_name.removeprefix("pydantic-ai/"))
print(json.dumps({"orders": orders, "answer": answer}))
