//! Speaks to the Hugging Face Hub. Both models and data sets are downloaded through this module.

pub mod transport;
pub(crate) mod tree;

/// The address of the Hugging Face Hub.
pub const HUB: &str = "https://huggingface.co";

const MAX_PATH_BYTES: usize = 300;

/// Whether `path` can follow a host in a URL, or a folder on a disk, and stay below it.
pub fn is_plain_path(path: &str) -> bool {
    let is_plain = |part: &str| {
        !part.is_empty()
            && !part.starts_with('.')
            && part.chars().all(|c| c.is_ascii_alphanumeric() || "-_.=".contains(c))
    };
    path.len() <= MAX_PATH_BYTES && path.split('/').all(is_plain)
}

/// Whether `text` is an id that git gives to a commit or a file.
pub(crate) fn is_git_id(text: &str) -> bool {
    is_hex(text, 40)
}

fn is_sha256(text: &str) -> bool {
    is_hex(text, 64)
}

fn is_hex(text: &str, digits: usize) -> bool {
    text.len() == digits && text.bytes().all(|byte| byte.is_ascii_hexdigit())
}
