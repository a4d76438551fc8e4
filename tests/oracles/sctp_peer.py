"""An SCTP client on the loopback interface that sees payload protocol identifiers.

stdin: a port. Sends one message with each PPID that E2 peers use, and gives the PPID of
each answer.
"""

import json
import socket
import struct
import sys

# From linux/sctp.h.
SCTP_RECVRCVINFO = 32
SCTP_SNDINFO = 2


def main():
    port = json.load(sys.stdin)
    answers = []
    with socket.socket(socket.AF_INET, socket.SOCK_STREAM, socket.IPPROTO_SCTP) as peer:
        peer.setsockopt(socket.IPPROTO_SCTP, SCTP_RECVRCVINFO, 1)
        peer.connect(("127.0.0.1", port))
        for ppid in (0, 70, 71, 72):
            info = struct.pack("!4xI8x", ppid)
            peer.sendmsg([bytes([ppid])], [(socket.IPPROTO_SCTP, SCTP_SNDINFO, info)])
            _, [(_, _, received)], _, _ = peer.recvmsg(16, 64)
            answers += struct.unpack_from("!I", received, 8)
    json.dump(answers, sys.stdout)


if __name__ == "__main__":
    main()
