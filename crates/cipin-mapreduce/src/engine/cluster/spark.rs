//! Submitting to Spark. `spark_driver.py` is the whole Spark application.

use super::submit::Follower;
use super::{PROGRAM, SPEC, Submission};
use crate::{Error, Result, Stage};

struct Spark;

impl Follower for Spark {
    const NAME: &str = "Spark (`pip install pyspark` is enough)";
    const HOME: &str = "SPARK_HOME";
    const COMMAND: &str = "spark-submit";

    fn read(&mut self, line: &str) -> Option<(Stage, f64)> {
        let (stage, share) = line.split_once("cipin-progress ")?.1.split_once(' ')?;
        Some((if stage == "0" { Stage::Map } else { Stage::Reduce }, share.trim().parse().ok()?))
    }

    // The driver is in the command's own process, and its application ends with it.
    fn cancel(&mut self) -> bool {
        true
    }
}

pub(super) fn run(submission: &Submission, master: Option<&str>) -> Result<Vec<String>, Error> {
    let (driver, outcomes) = (submission.files.join("cipin_driver.py"), submission.files.join("outcomes.txt"));
    std::fs::write(&driver, include_str!("spark_driver.py"))?;
    let mut command = Spark::command();
    command.args(master.iter().flat_map(|master| ["--master", master]));
    command.args(["--deploy-mode", "client", "--name", &submission.spec.recipe, "--files", &submission.shipped()]);
    command.args(submission.runner.engine_settings.iter().flat_map(|setting| ["--conf", setting]));
    command
        .arg(driver)
        .args([PROGRAM, SPEC])
        .arg(submission.splits())
        .arg(submission.spec.partitions.to_string())
        .arg(&outcomes);
    submission.follow(command, &mut Spark)?;
    Ok(std::fs::read_to_string(outcomes)?.lines().map(Into::into).collect())
}
