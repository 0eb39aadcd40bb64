from agents import Agent, RunContextWrapper, function_tool


def format_city(city: str) -> str:
    return city.title()


@function_tool
def get_weather(context: RunContextWrapper[None], city: str, days: int = 3) -> str:
    """Gives the forecast.

    Args:
        city: Its name in English.
    """
    return format_city(city)


@function_tool(name_override="order_cancel", strict_mode=False)
def cancel(order: int, reason: str | None = None) -> None:
    """Cancels an order."""


@function_tool(is_enabled=False)
def wipe() -> None: ...


billing = Agent(name="Billing", tools=[cancel])
agent = Agent(name="Desk", tools=[get_weather, cancel, wipe], handoffs=[billing])
