"""Demodulate a synthesised NR downlink with py3gpp, and compare its reference signals.

usage: nr_receiver.py SAMPLES PCI SPACING_KHZ PRBS SSB_SUBCARRIER CARRIER_HZ

SAMPLES is 4 ms of a fully loaded cell as cf32 at 20 MS/s, from the start of a frame.
Phases are compared too, so the symbol timing and the phase compensation must be exact.
"""

import sys

import numpy as np
import py3gpp
from scipy.signal import resample


def check(name: str, heard: np.ndarray, expected: np.ndarray) -> None:
    agreement = (
        np.vdot(expected, heard) / np.linalg.norm(expected) / np.linalg.norm(heard)
    )
    print(f"{name}: {agreement:.4f}")
    if abs(agreement - 1) > 0.01:
        sys.exit(f"{name} differs from py3gpp's")


def main() -> None:
    pci, spacing, prbs, ssb, carrier_hz = map(int, sys.argv[2:])
    samples = resample(np.fromfile(sys.argv[1], np.complex64), 4 * 30_720)
    carrier = py3gpp.nrCarrierConfig(
        NCellID=pci, NSizeGrid=prbs, SubcarrierSpacing=spacing
    )
    grid = py3gpp.nrOFDMDemodulate(
        carrier, samples, SampleRate=30_720_000, CarrierFrequency=carrier_hz
    )

    for index, first in enumerate([2, 8]):
        block = grid[ssb : ssb + 240, first : first + 4].ravel(order="F")
        check("PSS", block[py3gpp.nrPSSIndices()], py3gpp.nrPSS(pci))
        check("SSS", block[py3gpp.nrSSSIndices()], py3gpp.nrSSS(pci))
        check(
            "PBCH DMRS",
            block[py3gpp.nrPBCHDMRSIndices(pci)],
            py3gpp.nrPBCHDMRS(pci, index),
        )

    pdsch = py3gpp.nrPDSCHConfig()
    pdsch.NSizeBWP, pdsch.NStartBWP, pdsch.PRBSet = prbs, 0, list(range(prbs))
    pdsch.DMRS.NIDNSCID, pdsch.DMRS.DMRSAdditionalPosition = pci, 2
    carrier.NSlot = 2
    slot = grid[:, 28:42].ravel(order="F")
    places = py3gpp.nrPDSCHDMRSIndices(carrier, pdsch)
    check("PDSCH DMRS", slot[places], py3gpp.nrPDSCHDMRS(pdsch, carrier))


if __name__ == "__main__":
    main()
