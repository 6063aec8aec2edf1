"""Dormouse as Strands tools, in its async form. It needs `strands-agents[openai]`, or another of its providers.

python strands_tools.py gpt-4o "How do we deploy?"
"""

import asyncio
import sys

from strands import Agent, tool
from strands.models.openai import OpenAIModel
from strands.types.tools import AgentTool

import dormouse


def memory_tools(memory: dormouse.AsyncClient) -> list[AgentTool]:
    @tool
    async def search_memory(query: str) -> str:
        """Search what was learned in earlier sessions."""
        return "\n".join(hit.text for hit in await memory.search(query, limit=5)) or "Nothing is known."

    @tool
    async def save_memory(text: str) -> str:
        """Keep one lasting fact for later sessions, in a sentence that stands alone."""
        return f"Saved as {(await memory.report(text)).id}."

    return [search_memory, save_memory]


async def main(model: str, request: str) -> None:
    async with dormouse.open_async() as memory:
        agent = Agent(OpenAIModel(model_id=model), tools=memory_tools(memory), system_prompt=await memory.brief())
        await agent.invoke_async(request)


if __name__ == "__main__":
    asyncio.run(main(*sys.argv[1:]))
