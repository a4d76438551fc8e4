"""Reads and invents E2AP PDUs with pycrate.

stdin: {"read": [hex, ...]} gives the value of each PDU, and fails on one that departs
from the specification's tables. {"invent": [procedure code, ...], "each": n, "seed": s}
gives n random PDUs of each message of those procedures, as {"pdu": hex, "value": value}.
"""

import json
import random
import string
import sys

from pycrate_asn1dir import E2AP

PDU = E2AP.E2AP_PDU_Descriptions.E2AP_PDU
CLASSES = {
    "initiatingMessage": "InitiatingMessage",
    "successfulOutcome": "SuccessfulOutcome",
    "unsuccessfulOutcome": "UnsuccessfulOutcome",
}


def rows(open_type):
    """The information objects that say what an open type may hold."""
    table = open_type._const_tab._val
    return table.root + (table.ext or [])


def procedure(code):
    every = rows(PDU._cont["initiatingMessage"]._cont["value"])
    return next(row for row in every if row["procedureCode"] == code)


def slots(message):
    return rows(message._cont["protocolIEs"]._cont._cont["value"])


def name_of(kind):
    return kind._typeref.called[1]


def read(octets):
    PDU.from_aper(octets)
    value = PDU.get_val()
    assert PDU.to_aper() == octets, value

    outcome, envelope = value
    row = procedure(envelope["procedureCode"])
    assert envelope["criticality"] == row["criticality"], value
    ies = envelope["value"][1]["protocolIEs"]
    present = [(ie["id"], ie["criticality"]) for ie in ies]
    due = [
        (slot["id"], slot["criticality"])
        for slot in slots(row[CLASSES[outcome]])
        if slot["presence"] == "mandatory" or slot["id"] in dict(present)
    ]
    assert present == due, (value, due)
    return value


def field(slot):
    kind = slot["Value"]
    value = (name_of(kind), invent(kind))
    return {"id": slot["id"], "criticality": slot["criticality"], "value": value}


def size(kind, most):
    low, high = (kind._const_sz.lb, kind._const_sz.ub) if kind._const_sz else (0, most)
    return random.randint(low, max(low, min(high, most)))


def invent(kind):
    """A random value of any type that E2AP uses."""
    match kind.TYPE:
        case "INTEGER":
            bounds = kind._const_val.root[0]
            return random.choice(
                [bounds.lb, bounds.ub, random.randint(bounds.lb, bounds.ub)]
            )
        case "ENUMERATED":
            return random.choice(list(kind._cont))
        case "BIT STRING":
            length = size(kind, 48)
            return (random.getrandbits(length), length)
        case "OCTET STRING":
            return random.randbytes(size(kind, random.choice([3, 300, 300, 40000])))
        case "PrintableString":
            return "".join(
                random.choices(string.ascii_letters + "1.- ", k=size(kind, 30))
            )
        case "CHOICE":
            name = random.choice(list(kind._cont))
            return (name, invent(kind._cont[name]))
        case "SEQUENCE OF":
            return [invent(kind._cont) for _ in range(size(kind, 4))]
        case "SEQUENCE" if list(kind._cont) == ["id", "criticality", "value"]:
            return field(rows(kind._cont["value"])[0])
        case "SEQUENCE":
            return {
                name: invent(member)
                for name, member in kind._cont.items()
                if name in kind._root_mand or random.random() < 0.5
            }
    raise NotImplementedError(kind.TYPE)


def invent_pdu(row, outcome):
    message = row[CLASSES[outcome]]
    ies = [
        field(slot)
        for slot in slots(message)
        if slot["presence"] == "mandatory" or random.random() < 0.5
    ]
    envelope = {key: row[key] for key in ("procedureCode", "criticality")}
    value = (outcome, envelope | {"value": (name_of(message), {"protocolIEs": ies})})
    PDU.set_val(value)
    return {"pdu": PDU.to_aper(), "value": value}


def main():
    question = json.load(sys.stdin)
    answers = [read(bytes.fromhex(octets)) for octets in question.get("read", [])]
    random.seed(question.get("seed"))
    for row in map(procedure, question.get("invent", [])):
        for outcome, key in CLASSES.items():
            if key in row:
                answers += [invent_pdu(row, outcome) for _ in range(question["each"])]
    json.dump(answers, sys.stdout, default=bytes.hex)


if __name__ == "__main__":
    main()
