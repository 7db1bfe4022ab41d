"""Holds the conversations on standard input through the API named, and prints their transcripts.

Each API's function streams one answer, adds it and its tools' results to the history, and returns its text.
"""

import json
import sys

SCHEMA = {"type": "object", "properties": {"query": {"type": "string"}}, "required": ["query"]}
TOOL = {"name": "lookup", "description": "Searches the customer list."}
CHAT_TOOLS = [{"type": "function", "function": {**TOOL, "parameters": SCHEMA}}]


def chat(history, lookup):
    from openai import OpenAI

    with OpenAI(max_retries=0).chat.completions.stream(model="gpt-4o", messages=history, tools=CHAT_TOOLS) as stream:
        message = stream.get_final_completion().choices[0].message
    history.append(message)
    for call in message.tool_calls or []:
        result = lookup(**json.loads(call.function.arguments))
        history.append({"role": "tool", "tool_call_id": call.id, "content": result})
    return message.content


def responses(history, lookup):
    from openai import OpenAI

    tools = [{"type": "function", **TOOL, "parameters": SCHEMA}]
    text, output = "", []
    # Unlike the SDK's stream helper, this loop would not notice a missing last event by itself.
    for event in OpenAI(max_retries=0).responses.create(model="gpt-4o", input=history, tools=tools, stream=True):
        if event.type == "response.output_text.delta":
            text += event.delta
        elif event.type == "response.completed":
            assert event.response.output_text == text
            output = event.response.output
    history += output
    for call in (item for item in output if item.type == "function_call"):
        result = lookup(**json.loads(call.arguments))
        history.append({"type": "function_call_output", "call_id": call.call_id, "output": result})
    return text


def messages(history, lookup):
    from anthropic import Anthropic

    request = {"model": "claude-sonnet-5-5", "max_tokens": 100, "tools": [{**TOOL, "input_schema": SCHEMA}]}
    with Anthropic(max_retries=0).messages.stream(messages=history, **request) as stream:
        text = "".join(stream.text_stream)
        content = stream.get_final_message().content
    history.append({"role": "assistant", "content": content})
    for call in (block for block in content if block.type == "tool_use"):
        result = {"type": "tool_result", "tool_use_id": call.id, "content": lookup(**call.input)}
        history.append({"role": "user", "content": [result]})
    return text


def langchain(history, lookup):
    from langchain_openai import ChatOpenAI

    first, *rest = ChatOpenAI(model="gpt-4o", max_retries=0).bind_tools(CHAT_TOOLS).stream(history)
    message = sum(rest, first)
    history.append(message)
    for call in message.tool_calls:
        history.append({"role": "tool", "tool_call_id": call["id"], "content": lookup(**call["args"])})
    return message.content


def converse(step, turns, result):
    history, queries, answers = [], [], []

    def lookup(query):
        queries.append(query)
        return result

    try:
        for turn in turns:
            history.append({"role": "user", "content": turn})
            while True:
                asked = len(queries)
                text = step(history, lookup)
                if len(queries) == asked:
                    break
            answers.append(text)
    except Exception as error:  # noqa: BLE001 - each SDK has its own
        return {"error": repr(error)}
    return {"queries": queries, "answers": answers}


api = {step.__name__: step for step in (chat, responses, messages, langchain)}[sys.argv[1]]
json.dump([converse(api, **conversation) for conversation in json.load(sys.stdin)], sys.stdout)
