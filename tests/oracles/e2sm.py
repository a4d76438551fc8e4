"""Reads and writes E2SM-CHARM with asn1tools. Values are in the JSON encoding rules.

stdin: {"read": [[type, hex], ...]}, or {"write": [[type, value], ...]} with optional
"edits", pairs of old and new text that make a later version of the module.
"""

import json
import sys
from pathlib import Path

import asn1tools

MODULE = Path(__file__).parents[2] / "asn1" / "e2sm-charm.asn"


def main():
    question = json.load(sys.stdin)
    text = MODULE.read_text()
    for old, new in question.get("edits", []):
        assert text.count(old) == 1, old
        text = text.replace(old, new)
    per, jer = (asn1tools.compile_string(text, codec) for codec in ("per", "jer"))

    answers = []
    for name, octets in question.get("read", []):
        value = per.decode(name, bytes.fromhex(octets), check_constraints=True)
        answers.append(json.loads(jer.encode(name, value)))
    for name, given in question.get("write", []):
        value = jer.decode(name, json.dumps(given).encode())
        answers.append(per.encode(name, value, check_constraints=True).hex())
    json.dump(answers, sys.stdout)


if __name__ == "__main__":
    main()
