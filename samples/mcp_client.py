"""Starts `apply-edit mcp`, and calls `edit_file` as an agent does, in a dry run."""

import asyncio
from pathlib import Path

from mcp import Client, StdioServerParameters

samples = Path(__file__).resolve().parent


async def main():
    async with Client(StdioServerParameters(command="apply-edit", args=["mcp", "--root", str(samples)])) as client:
        arguments = {
            "target_file": "inventory.py",
            "instructions": "Check the stock first",
            "code_edit": (samples / "inventory.snippet").read_text(),
            "dry_run": True,
        }
        result = await client.call_tool("edit_file", arguments)
        print(result.content[0].text)
        print(result.structured_content["files"][0]["landed"])


asyncio.run(main())
