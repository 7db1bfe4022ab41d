"""Puts the questions on standard input to the OpenAI SDK, and prints their outcomes."""

import json
import sys

import openai

client = openai.OpenAI(max_retries=0)


def ask(text, stream, result):
    request = {"messages": [{"role": "user", "content": text}]}
    if result:
        call = {"id": "call_1", "type": "function", "function": {"name": "lookup", "arguments": "{}"}}
        request["tools"] = [{"type": "function", "function": {"name": "lookup"}}]
        request["messages"] += [
            {"role": "assistant", "tool_calls": [call]},
            {"role": "tool", "tool_call_id": "call_1", "content": result},
        ]
    if stream:
        request["stream_options"] = {"include_usage": True}
    outcome = {}
    try:
        raw = client.chat.completions.with_raw_response.create(
            model="gpt-4o", max_completion_tokens=8, temperature=0, stream=stream, **request
        )
        outcome.update(status=raw.status_code, level=raw.headers["x-sluice-level"], model=raw.headers["x-sluice-model"])
        chunks = list(raw.parse()) if stream else [raw.parse()]
        parts = [choice.delta if stream else choice.message for chunk in chunks for choice in chunk.choices]
        outcome.update(text="".join(part.content or "" for part in parts), promptTokens=chunks[-1].usage.prompt_tokens)
    except openai.APIStatusError as error:
        outcome.update(status=error.status_code, error=f"{error.code}: {error.message}")
    except openai.APIError as error:
        outcome.update(error=error.message)
    return outcome


json.dump([ask(**question) for question in json.load(sys.stdin)], sys.stdout)
