//! Submitting to Hadoop Streaming.

use std::io::Write;
use std::process::Stdio;

use super::protocol::TASK;
use super::submit::Follower;
use super::{PROGRAM, SPEC, Submission};
use crate::{Error, Location, Result, Stage};

/// A container holds the task's JVM and the program as well as the task's budget.
const OVERHEAD_MB: usize = 640;

struct Hadoop<'a> {
    job: Option<String>,
    settings: &'a [String],
}

impl Follower for Hadoop<'_> {
    const NAME: &'static str = "Hadoop";
    const HOME: &'static str = "HADOOP_HOME";
    const COMMAND: &'static str = "mapred";

    fn read(&mut self, line: &str) -> Option<(Stage, f64)> {
        if let Some((_, job)) = line.split_once("Running job: ") {
            self.job = Some(job.trim().into());
        }
        let (map, reduce) = line.split_once(" map ")?.1.trim_end().strip_suffix('%')?.split_once("% reduce ")?;
        let (stage, percent) = if map == "100" { (Stage::Reduce, reduce) } else { (Stage::Map, map) };
        Some((stage, percent.parse::<f64>().ok()? / 100.0))
    }

    fn cancel(&mut self) -> bool {
        let Some(job) = &self.job else { return false };
        let mut kill = Self::command();
        kill.arg("job").args(self.settings.iter().flat_map(|setting| ["-D", setting])).args(["-kill", job]);
        let _ = kill.stdin(Stdio::null()).output();
        true
    }
}

pub(super) fn run(submission: &Submission) -> Result<Vec<String>, Error> {
    let Submission { spec, runner, .. } = submission;
    let (splits, output) = (spec.folder.join("splits.txt"), spec.folder.join("outcomes"));
    let mut file = splits.create()?;
    file.write_all(&std::fs::read(submission.splits())?)?;
    file.finish()?;

    let megabytes = (spec.memory >> 20) + OVERHEAD_MB;
    let mut settings = vec![format!("mapreduce.job.name={}", spec.recipe)];
    for kind in ["map", "reduce"] {
        settings.extend([
            format!("mapreduce.{kind}.memory.mb={megabytes}"),
            format!("mapreduce.{kind}.java.opts=-Xmx400m"),
        ]);
    }
    settings.extend(runner.engine_settings.iter().cloned());
    // These come last, so that no setting of the user's can break the protocol.
    settings.extend(
        [
            "mapreduce.input.lineinputformat.linespermap=1",
            "stream.map.input.ignoreKey=true",
            "stream.map.output=rawbytes",
            "stream.reduce.input=rawbytes",
            "stream.non.zero.exit.is.failure=true",
            "mapreduce.partition.binarypartitioner.left.offset=0",
            "mapreduce.partition.binarypartitioner.right.offset=1",
            "mapreduce.fileoutputcommitter.algorithm.version=1",
            "mapreduce.output.fileoutputformat.compress=false",
        ]
        .map(String::from),
    );
    let mut command = Hadoop::command();
    command
        .args(["streaming", "-files", &submission.shipped()])
        .args(settings.iter().flat_map(|setting| ["-D", setting]));
    // Hadoop reads an input as a list of globs. The staging folder's random name keeps a wildcard from matching more.
    command.args([
        "-input",
        &url(&splits).replace([',', '{', '}', '[', ']', '*', '\\', '$'], "?"),
        "-output",
        &url(&output),
    ]);
    command.args(["-inputformat", "org.apache.hadoop.mapred.lib.NLineInputFormat"]);
    command.args([
        "-partitioner",
        "org.apache.hadoop.mapred.lib.BinaryPartitioner",
        "-numReduceTasks",
        &spec.partitions.to_string(),
    ]);
    command.args([
        "-mapper",
        &format!("./{PROGRAM} {TASK} map {SPEC}"),
        "-reducer",
        &format!("./{PROGRAM} {TASK} reduce {SPEC}"),
    ]);
    submission.follow(command, &mut Hadoop { job: None, settings: &runner.engine_settings })?;

    let read =
        |partition| Ok(String::from_utf8_lossy(&output.join(format!("part-{partition:05}")).read()?).into_owned());
    (0..spec.partitions).map(read).collect()
}

fn url(location: &Location) -> String {
    format!("{}{location}", if location.local().is_some() { "file://" } else { "" })
}
