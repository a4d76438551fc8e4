//! The bearer token that guards A1.

use std::path::Path;

use crate::formats::file;

const SHORTEST_TOKEN: usize = 16;

/// The token in the file at `path`.
pub fn read_token(path: &Path) -> Result<String, String> {
    let text = file::read_text(path, file::TYPED_BYTES)
        .map_err(|error| format!("cannot read {}: {error}", path.display()))?;
    let token = text.trim();
    if token.len() < SHORTEST_TOKEN || !token.bytes().all(|byte| byte.is_ascii_graphic()) {
        return Err(format!(
            "a token is one word of at least {SHORTEST_TOKEN} ASCII characters"
        ));
    }
    Ok(token.to_owned())
}
