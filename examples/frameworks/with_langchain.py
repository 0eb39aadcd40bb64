"""LangChain through callsieve. Needs `pip install langchain langchain-openai`.

    python with_langchain.py MODEL
"""

import os
import sys

from langchain.agents import create_agent
from langchain_openai import ChatOpenAI

base_url = os.environ.get("OPENAI_BASE_URL", "http://127.0.0.1:8787/v1")
api_key = os.environ.get("OPENAI_API_KEY", "unused")


def multiply(a: int, b: int) -> int:
    """Multiplies two whole numbers."""
    return a * b


model = ChatOpenAI(model=sys.argv[1], base_url=base_url, api_key=api_key)
result = create_agent(model, tools=[multiply]).invoke({"messages": [("user", "What is 6 times 7?")]})
print(result["messages"][-1].content)
