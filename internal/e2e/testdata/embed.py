"""Embeds the jobs on standard input with LangChain, and prints their vectors or errors."""

import json
import sys

import openai
from langchain_openai import OpenAIEmbeddings


def embed(job):
    model = OpenAIEmbeddings(model=job["Model"], check_embedding_ctx_length=job["Tokens"], max_retries=0)
    try:
        return {"vector": model.embed_documents([job["Text"]])[0]}
    except openai.APIStatusError as error:
        return {"error": error.message}


json.dump([embed(job) for job in json.load(sys.stdin)], sys.stdout)
