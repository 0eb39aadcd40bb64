import os

from smolagents import OpenAIServerModel, Tool, ToolCallingAgent, tool


@tool
def get_weather(city: str, days: int | None = None) -> str:
    """Gives the forecast.

    Args:
        city: Its name in English.
        days: How far ahead.
    """
    return city


class Search(Tool):
    name = "search"
    description = "Searches the notes."
    inputs = {"text": {"type": "string", "description": "What to look for."}}
    output_type = "string"

    def forward(self, text):
        return text


model = OpenAIServerModel("m", api_base=os.environ["MODEL_URL"], api_key="none")
agent = ToolCallingAgent([get_weather, Search()], model, verbosity_level=-1)
