//! Submitting to Spark. `spark_driver.py` is the whole Spark application.

use std::io;
use std::process::Command;

use super::environment::ALLOCATORS;
use super::submit::Follower;
use super::{PROGRAM, SPEC, Submission};
use crate::Stage;

/// Where the driver writes the reduce tasks' lines.
const OUTCOMES: &str = "outcomes.txt";

/// The JVMs only pass bytes on. Their optimizing compiler would take more of the cores than it gave back.
const QUICK_START: &str = "-XX:TieredStopAtLevel=1";

pub(super) struct Spark<'a> {
    pub master: Option<&'a str>,
}

impl Follower for Spark<'_> {
    const NAME: &'static str = "Spark (`pip install pyspark` is enough)";
    const HOME: &'static str = "SPARK_HOME";
    const COMMAND: &'static str = "spark-submit";

    fn prepare(&self, submission: &Submission) -> io::Result<Command> {
        let Submission {
            spec,
            runner,
            files,
            ..
        } = submission;
        let driver = files.join("cipin_driver.py");
        std::fs::write(&driver, include_str!("spark_driver.py"))?;
        let mut command = Self::command();
        let users_options = std::env::var("SPARK_SUBMIT_OPTS").unwrap_or_default();
        command.env(
            "SPARK_SUBMIT_OPTS",
            format!("{QUICK_START} {users_options}"),
        );
        command.args(self.master.iter().flat_map(|master| ["--master", master]));
        command.args([
            "--deploy-mode",
            "client",
            "--name",
            &spec.recipe,
            "--files",
            &submission.shipped(),
        ]);
        // A later setting wins, so the user may change ours.
        let allocators = ALLOCATORS.map(|variable| format!("spark.executorEnv.{variable}"));
        command.args(
            allocators
                .iter()
                .chain(&runner.engine_settings)
                .flat_map(|setting| ["--conf", setting]),
        );
        command
            .arg(driver)
            .args([PROGRAM, SPEC])
            .arg(submission.splits());
        command
            .arg(spec.partitions.to_string())
            .arg(files.join(OUTCOMES));
        command.args(spec.s3_environment().into_iter().map(|(name, _)| name));
        Ok(command)
    }

    fn read(&mut self, line: &str) -> Option<(Stage, f64)> {
        let (stage, share) = line.split_once("cipin-progress ")?.1.split_once(' ')?;
        Some((
            if stage == "0" {
                Stage::Map
            } else {
                Stage::Reduce
            },
            share.trim().parse().ok()?,
        ))
    }

    // The driver is in the command's own process, and its application ends with it.
    fn cancel(&mut self) -> bool {
        true
    }

    fn outcomes(&self, submission: &Submission) -> io::Result<Vec<String>> {
        Ok(std::fs::read_to_string(submission.files.join(OUTCOMES))?
            .lines()
            .map(Into::into)
            .collect())
    }
}
