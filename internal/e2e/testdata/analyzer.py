"""Serve the real Presidio analyzer. Its package has the engine and the request's parser, but no HTTP server."""

import json
import sys
from http.server import BaseHTTPRequestHandler, HTTPServer

from presidio_analyzer import AnalyzerEngine, AnalyzerRequest
from presidio_analyzer.nlp_engine import SpacyNlpEngine
from tldextract import tldextract

# The email recogniser would otherwise download the list of public suffixes.
tldextract.TLD_EXTRACTOR = tldextract.TLDExtract(suffix_list_urls=(), cache_dir=None)
engine = AnalyzerEngine(nlp_engine=SpacyNlpEngine([{"lang_code": "en", "model_name": sys.argv[1]}]))


class Analyze(BaseHTTPRequestHandler):
    def do_POST(self) -> None:
        asked = AnalyzerRequest(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
        try:
            results = engine.analyze(asked.text, asked.language, asked.entities, score_threshold=asked.score_threshold)
        except (KeyError, ValueError):
            self.send_error(500)
            return
        self.send_response(200)
        self.end_headers()
        self.wfile.write(json.dumps([result.to_dict() for result in results]).encode())


server = HTTPServer(("127.0.0.1", 0), Analyze)
print(f"analyzing on http://127.0.0.1:{server.server_port}", file=sys.stderr, flush=True)
server.serve_forever()
