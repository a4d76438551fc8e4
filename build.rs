//! Generates the E2 codecs from the modules in `asn1/`.

use std::env;
use std::error::Error;
use std::fs;
use std::path::Path;

use rasn_compiler::prelude::{Compiler, RasnBackend, RasnConfig};

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=asn1");
    let out = env::var("OUT_DIR")?;
    for module in ["e2ap", "e2sm-charm"] {
        let config = RasnConfig {
            type_annotations: vec!["#[derive(Eq, Hash, PartialOrd, Ord)]".into()],
            ..RasnConfig::default()
        };
        let compiled = Compiler::<RasnBackend, _>::new_with_config(config)
            .add_asn_by_path(format!("asn1/{module}.asn"))
            .compile_to_string()
            .map_err(|error| format!("asn1/{module}.asn: {error}"))?;
        // The compiler leaves out what it cannot translate, and only warns.
        if let Some(warning) = compiled.warnings.first() {
            return Err(format!("asn1/{module}.asn: {warning}").into());
        }
        fs::write(
            Path::new(&out).join(format!("{module}.rs")),
            compiled.generated,
        )?;
    }
    Ok(())
}
