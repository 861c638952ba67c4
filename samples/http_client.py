"""Starts `apply-edit serve`, and calls it as a client of Morph does. Needs `pip install openai`."""

import subprocess
from pathlib import Path

from openai import OpenAI

code, update = (Path(__file__).with_name(name).read_text() for name in ("inventory.py", "inventory.snippet"))
message = f"<instruction>Check the stock first</instruction>\n<code>{code}</code>\n<update>{update}</update>"

with subprocess.Popen(["apply-edit", "serve", "--port", "0"], stderr=subprocess.PIPE, text=True) as server:
    try:
        url = next(line for line in server.stderr if "serving on" in line).split()[-1]
        client = OpenAI(base_url=url, api_key="unused")
        messages = [{"role": "user", "content": message}]
        for chunk in client.chat.completions.create(model="auto", messages=messages, stream=True):
            print(chunk.choices[0].delta.content or "", end="")
    finally:
        server.terminate()
