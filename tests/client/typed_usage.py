"""A user's code, for type checkers to read. Each ignored line is a mistake that they must find."""
# pyright: reportUnnecessaryTypeIgnoreComment=error

from typing import Any, assert_type

from judge import AsyncClient, Client, Grade, Item, Rubric, local
from judge.core.page import Page


def blocking(rubric: Rubric) -> None:
    with Client() as client:
        assert_type(client.grade("replies", "Hi", input="Hello", model="gpt-4o", tags={"team": "a"}), Grade)
        assert_type(client.grade(rubric, Item(output="Hi")).passed, bool | None)
        assert_type(client.page_of_grades("replies", passed=False), Page[Grade])
        assert_type(client.rows("replies", "reviews"), list[dict[str, Any]])
        client.grade("replies", "Hi", modle="gpt-4o")  # type: ignore
        client.grade("replies", "Hi", source="test")  # type: ignore
        client.grade("replies")  # type: ignore
    with local.Client(home="data") as here:
        assert_type(here.grades("replies"), list[Grade])


async def awaiting() -> None:
    async with AsyncClient() as client:
        assert_type(await client.grade("replies", "Hi"), Grade)
        assert_type(await client.grades("replies", status="error"), list[Grade])
        await client.grades("replies", status="broken")  # type: ignore
    async with local.AsyncClient() as here:
        assert_type(await here.rubric("replies"), Rubric)
    await Client().grade("replies", "Hi")  # type: ignore
