//! Writes the tokens of `o200k_base` as a table that needs no loading.
//!
//! tiktoken takes longer to build its maps than a check of a thousand prompts takes in all.

use std::error::Error;
use std::path::PathBuf;
use std::{env, fs};

fn main() -> Result<(), Box<dyn Error>> {
    let encoding = tiktoken_rs::o200k_base()?;
    // The ranks have no gap until the special tokens, which ordinary text never gives.
    let tokens = (0..).map_while(|rank| Some((encoding.decode_bytes(&[rank]).ok()?, rank)));
    let mut tokens = Vec::from_iter(tokens);
    tokens.sort_unstable();

    let (mut texts, mut index) = (Vec::new(), Vec::new());
    for (text, rank) in tokens {
        let place = u32::try_from(texts.len() << 8)? | u32::from(u8::try_from(text.len())?);
        index.extend([place, rank].map(u32::to_le_bytes).as_flattened());
        texts.extend(text);
    }
    let folder = PathBuf::from(env::var_os("OUT_DIR").ok_or("Cargo has not set OUT_DIR")?);
    fs::write(folder.join("token-texts"), texts)?;
    fs::write(folder.join("token-index"), index)?;
    // The one look-ahead is beyond the `regex` crate, so `encoding.rs` does its work.
    let pieces = tiktoken_rs::O200K_BASE_PAT_STR.replace(r"|\s+(?!\S)", "");
    fs::write(folder.join("token-pieces"), pieces)?;
    println!("cargo::rerun-if-changed=build.rs");
    Ok(())
}
