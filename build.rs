//! Generates the E2 codecs from the modules in `asn1/`.

fn main() {}
