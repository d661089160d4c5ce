//! The `prompt-lsp` program: a language server, and the same analysis on the command line.

mod cli;
mod disk;
mod git;
mod lsp;
mod threads;

use std::io;
use std::process::ExitCode;

use clap::{ArgGroup, CommandFactory, Parser, Subcommand};

use crate::cli::{Check, Diff, Doctor, Explain, Init, List, Loop, Render};

/// Parsing makes many small allocations, on several threads.
#[cfg(target_os = "linux")]
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// A language server and CI checker for LLM prompt templates.
#[derive(Parser)]
#[command(
    version,
    args_conflicts_with_subcommands = true,
    group = ArgGroup::new("checking").args(["paths", "fix", "format", "fail_on", "since"]).multiple(true).requires("check"),
    override_usage = "prompt-lsp [--stdio] [--clientProcessId <PID>]\n       \
                      prompt-lsp --check [OPTIONS] [PATH]...\n       \
                      prompt-lsp <COMMAND>",
    after_help = "Exit codes:\n  \
                  0  success\n  \
                  1  an error or a warning was found, or the template fails to render\n  \
                  2  wrong usage, a mistake in the config, or nothing to check"
)]
struct Arguments {
    #[command(subcommand)]
    command: Option<Command>,

    /// Serve LSP on standard input and output, as with no arguments
    #[arg(long, conflicts_with_all = ["check", "checking"])]
    stdio: bool,

    /// Stop serving when the process with this id ends
    #[arg(long = "clientProcessId", value_name = "PID", conflicts_with_all = ["check", "checking"])]
    client_process: Option<i32>,

    /// The same as the `check` command
    #[arg(long)]
    check: bool,

    #[command(flatten)]
    check_options: Check,
}

#[derive(Subcommand)]
#[command(defer = true)]
enum Command {
    /// Find the prompt templates, and write a `prompt-lsp.toml` for them
    Init(Init),
    /// Check the templates in files and folders
    Check(Check),
    /// List the templates, each with its syntax and whether its names are checked
    List(List),
    /// Print the prompt that a template gives, and nothing else
    Render(Render),
    /// Show how the rendered prompts differ from those of a Git revision
    Diff(Diff),
    /// Say which calls, host, context and partials apply to a file, and why
    Doctor(Doctor),
    /// Print a rule's documentation, or list the rules
    Explain(Explain),
    /// Work with the templates and records of Loop
    #[command(subcommand)]
    Loop(Loop),
    /// Print the completion script for a shell
    Completions { shell: clap_complete::Shell },
}

fn main() -> ExitCode {
    let arguments = match Arguments::try_parse() {
        Ok(arguments) => arguments,
        Err(error) => match cli::unknown_command(&Arguments::command()) {
            Some(reason) if error.use_stderr() => return cli::refuse(&reason),
            _ => error.exit(),
        },
    };
    // Standard output belongs to the protocol, or to the prompt.
    tracing_subscriber::fmt().with_writer(io::stderr).with_max_level(tracing::Level::WARN).init();
    threads::run(move || run(arguments)).unwrap_or_else(|error| cli::refuse(&error))
}

fn run(arguments: Arguments) -> anyhow::Result<ExitCode> {
    // The others serve an editor, or tell of their work as they go.
    let is_silent = !matches!(arguments.command, None | Some(Command::Loop(_)));
    if is_silent || arguments.check {
        cli::progress::start();
    }
    match arguments.command {
        Some(Command::Init(init)) => init.run(),
        Some(Command::Check(check)) => check.run(),
        Some(Command::List(list)) => list.run(),
        Some(Command::Render(render)) => render.run(),
        Some(Command::Diff(diff)) => diff.run(),
        Some(Command::Doctor(doctor)) => doctor.run(),
        Some(Command::Explain(explain)) => explain.run(),
        Some(Command::Loop(command)) => command.run(),
        Some(Command::Completions { shell }) => cli::completions(shell, Arguments::command()),
        None if arguments.check => arguments.check_options.run(),
        None => Ok(lsp::serve(arguments.client_process)),
    }
}
