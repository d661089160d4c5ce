//! What the fuzz targets share. An input is a small project, and the analysis is asked all about it.

#[path = "../../support/generate/mod.rs"]
mod generate;
mod input;
#[path = "../../support/memory.rs"]
mod memory;
mod questions;
mod seeds;
#[path = "../../support/strings.rs"]
mod strings;
mod targets;
mod words;

use std::panic::{self, AssertUnwindSafe};
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::{env, fs};

use base::limits::STACK_BYTES;
use fastrand::Rng;
use libfuzzer_sys::Corpus;
use template::tokens::Tokens;

use crate::input::Input;
pub use crate::input::Layout;
pub use crate::targets::*;
use crate::words::Words;

/// Where the last panic was, and what it said.
static LAST_PANIC: Mutex<(String, String)> = Mutex::new((String::new(), String::new()));

/// Makes the binary of the target whose layouts the function of this name gives.
#[macro_export]
macro_rules! target {
    ($name:ident) => {
        static TARGET: std::sync::LazyLock<$crate::Target> =
            std::sync::LazyLock::new(|| $crate::Target::new(stringify!($name), $crate::$name()));
        libfuzzer_sys::fuzz_target!(init: TARGET.start(), |bytes: &[u8]| -> libfuzzer_sys::Corpus {
            TARGET.run(bytes)
        });
        libfuzzer_sys::fuzz_mutator!(|buffer: &mut [u8], size: usize, most: usize, seed: u32| {
            TARGET.mutate(buffer, size, most, seed)
        });
    };
}

pub struct Target {
    name: &'static str,
    layouts: Vec<Layout>,
    words: Words,
    /// One thread, with the stack that the program gives its own.
    pool: rayon::ThreadPool,
}

impl Target {
    pub fn new(name: &'static str, layouts: Vec<Layout>) -> Target {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(1).stack_size(STACK_BYTES);
        Target { name, words: Words::of(&layouts), layouts, pool: pool.build().unwrap() }
    }

    /// Runs before libFuzzer reads the corpus.
    pub fn start(&self) {
        // libFuzzer's hook aborts even where the analysis catches a panic of the `handlebars` crate.
        panic::set_hook(Box::new(|panic| {
            let place = panic.location().map(ToString::to_string).unwrap_or_default();
            let backtrace = std::backtrace::Backtrace::capture();
            *LAST_PANIC.lock().unwrap() = (place, format!("{panic}\n{backtrace}"));
        }));
        // Otherwise loading the tokenizer makes one input look slow.
        Tokens::of("a");
        let corpus = self.folder("corpus");
        for (number, layout) in self.layouts.iter().enumerate() {
            for (seed, texts) in layout.seeds.iter().enumerate() {
                let path = corpus.join(format!("seed-{number}-{seed}"));
                fs::write(path, Input::encode(number, texts)).unwrap();
            }
        }
    }

    pub fn run(&self, bytes: &[u8]) -> Corpus {
        let Some(input) = Input::decode(bytes, &self.layouts) else { return Corpus::Reject };
        let ask = AssertUnwindSafe(|| self.pool.install(|| questions::ask(&input)));
        panic::catch_unwind(ask).unwrap_or_else(|_| {
            let (place, report) = LAST_PANIC.lock().unwrap().clone();
            if env::var_os("KEEP_GOING").is_none() {
                abort(&input, &report);
            }
            // The shortest input for each place.
            let name = place.replace(|it: char| !it.is_alphanumeric(), "_");
            let path = self.folder("artifacts").join(format!("panic-{name}"));
            if !fs::read(&path).is_ok_and(|known| known.len() <= bytes.len()) {
                fs::write(path, bytes).unwrap();
            }
            Corpus::Reject
        })
    }

    /// Changes the first `size` bytes of `buffer`, and returns their new number.
    pub fn mutate(&self, buffer: &mut [u8], size: usize, most: usize, seed: u32) -> usize {
        let mut rng = Rng::with_seed(seed.into());
        if rng.u8(..3) > 0
            && let Some(swapped) = self.words.swap(&buffer[..size], &mut rng)
            && swapped.len() <= most
        {
            buffer[..swapped.len()].copy_from_slice(&swapped);
            return swapped.len();
        }
        libfuzzer_sys::fuzzer_mutate(buffer, size, most)
    }

    fn folder(&self, kind: &str) -> PathBuf {
        let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join(kind).join(self.name);
        fs::create_dir_all(&folder).unwrap();
        folder
    }
}

fn abort(input: &Input<'_>, report: &str) -> ! {
    eprintln!("{input}\n{report}");
    std::process::abort()
}
