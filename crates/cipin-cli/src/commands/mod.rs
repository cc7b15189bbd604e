mod add;
mod cloud;
mod context;
mod count;
mod cut;
mod discover;
mod export;
mod keywords;
mod merge;
mod pairs;
mod read;
mod report;
mod seq;
mod table;
mod term;
mod top;
mod vectors;

use clap::{CommandFactory, Subcommand};

#[derive(Subcommand)]
pub enum Command {
    Count(Box<count::Args>),
    Top(top::Args),
    Term(term::Args),
    Table(Box<table::Args>),
    Cloud(cloud::Args),
    Report(report::Args),
    Discover(Box<discover::Args>),
    Pairs(Box<pairs::Args>),
    Context(Box<context::Args>),
    Read(Box<read::Args>),
    Cut(cut::Args),
    Vectors(Box<vectors::Args>),
    Keywords(Box<keywords::Args>),
    Add(Box<add::Args>),
    Merge(merge::Args),
    Export(export::Args),
    Seq(seq::Args),
    /// Print a script that completes cipin's commands and options in a shell
    #[command(after_help = "Example:\n  cipin completions bash > cipin.bash")]
    Completions {
        shell: clap_complete::Shell,
    },
}

impl Command {
    pub fn run(self) -> cipin::Result {
        match self {
            Self::Count(args) => args.run(),
            Self::Top(args) => args.run(),
            Self::Term(args) => args.run(),
            Self::Table(args) => args.run(),
            Self::Cloud(args) => args.run(),
            Self::Discover(args) => args.run(),
            Self::Pairs(args) => args.run(),
            Self::Context(args) => args.run(),
            Self::Add(args) => args.run(),
            Self::Read(args) => args.run(),
            Self::Cut(args) => args.run(),
            Self::Vectors(args) => args.run(),
            Self::Keywords(args) => args.run(),
            Self::Merge(args) => args.run(),
            Self::Export(args) => args.run(),
            Self::Seq(args) => args.run(),
            Self::Report(args) => args.run(),
            Self::Completions { shell } => {
                let mut script = Vec::new();
                clap_complete::generate(shell, &mut crate::Cli::command(), "cipin", &mut script);
                Ok(std::io::Write::write_all(&mut std::io::stdout(), &script)?)
            }
        }
    }
}
