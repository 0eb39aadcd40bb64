"""Pydantic AI through callsieve. Needs `pip install 'pydantic-ai-slim[openai]'`.

    python with_pydantic_ai.py MODEL
"""

import os
import sys

from pydantic_ai import Agent
from pydantic_ai.models.openai import OpenAIChatModel
from pydantic_ai.providers.openai import OpenAIProvider

base_url = os.environ.get("OPENAI_BASE_URL", "http://127.0.0.1:8787/v1")
api_key = os.environ.get("OPENAI_API_KEY", "unused")


def multiply(a: int, b: int) -> int:
    """Multiplies two whole numbers."""
    return a * b


model = OpenAIChatModel(sys.argv[1], provider=OpenAIProvider(base_url=base_url, api_key=api_key))
print(Agent(model, tools=[multiply]).run_sync("What is 6 times 7?").output)
