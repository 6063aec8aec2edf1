"""Dormouse as LangChain tools. It needs the `langchain` package, and one for your model, such as `langchain-openai`.

python langchain_tools.py openai:gpt-4o "How do we deploy?"
"""

import sys

from langchain.agents import create_agent
from langchain_core.tools import BaseTool, tool

import dormouse


def memory_tools(memory: dormouse.Client) -> list[BaseTool]:
    @tool
    def search_memory(query: str) -> str:
        """Search what was learned in earlier sessions."""
        return "\n".join(hit.text for hit in memory.search(query, limit=5)) or "Nothing is known."

    @tool
    def save_memory(text: str) -> str:
        """Keep one lasting fact for later sessions, in a sentence that stands alone."""
        return f"Saved as {memory.report(text).id}."

    return [search_memory, save_memory]


if __name__ == "__main__":
    model, request = sys.argv[1:]
    with dormouse.open() as memory:
        agent = create_agent(model, memory_tools(memory), system_prompt=memory.brief() or None)
        print(agent.invoke({"messages": [("user", request)]})["messages"][-1].content)
