import os

from pydantic import BaseModel
from pydantic_ai import Agent, FunctionToolset, RunContext, Tool
from pydantic_ai.models.openai import OpenAIChatModel
from pydantic_ai.providers.openai import OpenAIProvider


class Answer(BaseModel):
    text: str


def roll(sides: int = 6) -> int:
    """Rolls a die."""
    return sides


notes = FunctionToolset()


@notes.tool_plain
def save(title: str) -> None:
    """Saves a note."""


model = OpenAIChatModel("m", provider=OpenAIProvider(base_url=os.environ["MODEL_URL"], api_key="none"))
agent = Agent(model, deps_type=str, output_type=Answer, tools=[Tool(roll)], toolsets=[notes.prefixed("notes")])


@agent.system_prompt
def greet(ctx: RunContext[str]) -> str:
    return f"The user is {ctx.deps.title()}."


@agent.tool(name="balance_get")
def balance(ctx: RunContext[str], account: str, pending: bool = False) -> float:
    """Gives a balance.

    Args:
        account: Its number.
    """
    return 0


async def _only_admins(ctx: RunContext[str], definition):
    return definition if ctx.deps == "admin" else None


@agent.tool_plain(prepare=_only_admins)
def wipe() -> None: ...
