"""The other end of `Parser` in index.ts: one JSON call per line in, one JSON answer per line out."""

import json
import sys
import traceback


def serve(*functions):
    by_name = {function.__name__: function for function in functions}
    for line in sys.stdin.buffer:
        name, *args = json.loads(line)
        try:
            answer = json.dumps({"result": by_name[name](*args)})
        except Exception:
            answer = json.dumps({"error": traceback.format_exc(limit=-3)})
        print(answer, flush=True)
