import os
from typing import Annotated, Literal

from langchain.agents import create_agent
from langchain.tools import ToolRuntime
from langchain_core.tools import BaseTool, InjectedToolArg, StructuredTool, tool
from langchain_openai import ChatOpenAI
from pydantic import BaseModel, Field


def format_city(city: str) -> str:
    return city.title()


@tool(parse_docstring=True)
def get_weather(city: str, runtime: ToolRuntime, unit: Literal["c", "f"] = "c") -> str:
    """Gives the forecast.

    Args:
        city: Its name in English.
        unit: The scale.
    """
    return format_city(city)


@tool("order_cancel")
def cancel(order: int, user: Annotated[str, InjectedToolArg]) -> str:
    """Cancels an order."""
    return user


class Query(BaseModel):
    text: str = Field(description="What to look for.")


class Search(BaseTool):
    name: str = "search"
    description: str = "Searches the notes."
    args_schema: type[BaseModel] = Query

    def _run(self, text: str) -> str:
        return text


def add(a: int, b: int) -> int:
    """Adds two numbers."""
    return a + b


class Report(BaseModel):
    text: str


model = ChatOpenAI(model="m", base_url=os.environ["MODEL_URL"], api_key="none")
agent = create_agent(model, [get_weather, cancel, Search(), StructuredTool.from_function(add, name="sum")])
reporter = create_agent(model, [cancel], response_format=Report)
