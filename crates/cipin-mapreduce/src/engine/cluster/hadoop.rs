//! Submitting to Hadoop Streaming.

use std::io::{self, Write};
use std::process::{Command, Stdio};

use super::environment::{ALLOCATORS, submitter};
use super::protocol::TASK;
use super::submit::Follower;
use super::{PROGRAM, SPEC, Submission};
use crate::{Location, Stage};

/// A container holds the task's JVM and the program as well as the task's budget.
const OVERHEAD_MB: usize = 640;

/// The JVM only passes frames on. YARN may limit virtual memory too, of which a JVM reserves gigabytes unless told not to.
const JAVA_OPTIONS: &str = "-Xmx400m -Xss512k -XX:+UseSerialGC -XX:CompressedClassSpaceSize=64m -XX:ReservedCodeCacheSize=64m";

/// The job's output folder, which gets the reduce tasks' lines.
const OUTCOMES: &str = "outcomes";

/// The settings that the task protocol depends on.
const PROTOCOL: [&str; 9] = [
    "mapreduce.input.lineinputformat.linespermap=1",
    "stream.map.input.ignoreKey=true",
    "stream.map.output=rawbytes",
    "stream.reduce.input=rawbytes",
    "stream.non.zero.exit.is.failure=true",
    "mapreduce.partition.binarypartitioner.left.offset=0",
    "mapreduce.partition.binarypartitioner.right.offset=1",
    "mapreduce.fileoutputcommitter.algorithm.version=1",
    "mapreduce.output.fileoutputformat.compress=false",
];

pub(super) struct Hadoop<'a> {
    /// The job's id, once the client has printed it.
    job: Option<String>,
    users_settings: &'a [String],
}

impl<'a> Hadoop<'a> {
    pub fn new(users_settings: &'a [String]) -> Self {
        Self {
            job: None,
            users_settings,
        }
    }

    /// A later setting wins, so the user may change our defaults but cannot break the protocol.
    fn settings(&self, Submission { spec, .. }: &Submission) -> Vec<String> {
        let megabytes = (spec.memory >> 20) + OVERHEAD_MB;
        // A site's sort buffer suits the site's heap, and may not fit in ours.
        let mut settings = vec![
            format!("mapreduce.job.name={}", spec.recipe),
            "mapreduce.task.io.sort.mb=100".into(),
        ];
        for kind in ["map", "reduce"] {
            settings.push(format!("mapreduce.{kind}.memory.mb={megabytes}"));
            settings.push(format!("mapreduce.{kind}.java.opts={JAVA_OPTIONS}"));
            settings.extend(ALLOCATORS.map(|variable| format!("mapreduce.{kind}.env.{variable}")));
        }
        // From Java 24 on, a new thread does not inherit its user, so Hadoop's own would act as YARN's user.
        if let Some(user) = submitter() {
            let jvms = ["yarn.app.mapreduce.am", "mapreduce.map", "mapreduce.reduce"];
            settings.extend(jvms.map(|jvm| format!("{jvm}.env.HADOOP_USER_NAME={user}")));
        }
        settings.extend_from_slice(self.users_settings);
        settings.extend(PROTOCOL.map(String::from));
        settings
    }
}

impl Follower for Hadoop<'_> {
    const NAME: &'static str = "Hadoop";
    const HOME: &'static str = "HADOOP_HOME";
    const COMMAND: &'static str = "mapred";

    fn prepare(&self, submission: &Submission) -> io::Result<Command> {
        let spec = submission.spec;
        let splits = spec.desk.join("splits.txt");
        let mut file = splits.create()?;
        file.write_all(&std::fs::read(submission.splits())?)?;
        file.finish()?;
        // Hadoop reads an input's name as a list of globs, and has no sure way to escape their marks. Each becomes `?`,
        // which can match no other file, because the staging folder has a random name.
        let input = url(&splits).replace([',', '{', '}', '[', ']', '*', '\\', '$'], "?");

        let mut command = Self::command();
        command.args(["streaming", "-files", &submission.shipped()]);
        command.args(
            self.settings(submission)
                .iter()
                .flat_map(|setting| ["-D", setting]),
        );
        command.args(["-input", &input, "-output", &url(&spec.desk.join(OUTCOMES))]);
        command.args([
            "-inputformat",
            "org.apache.hadoop.mapred.lib.NLineInputFormat",
        ]);
        command.args([
            "-partitioner",
            "org.apache.hadoop.mapred.lib.BinaryPartitioner",
        ]);
        command.args(["-numReduceTasks", &spec.partitions.to_string()]);
        command.args(["-mapper", &format!("./{PROGRAM} {TASK} map {SPEC}")]);
        command.args(["-reducer", &format!("./{PROGRAM} {TASK} reduce {SPEC}")]);
        Ok(command)
    }

    fn read(&mut self, line: &str) -> Option<(Stage, f64)> {
        if let Some((_, job)) = line.split_once("Running job: ") {
            self.job = Some(job.trim().into());
        }
        // A line of progress ends in ` map 100% reduce 35%`.
        let (_, percentages) = line.split_once(" map ")?;
        let (map, reduce) = percentages
            .trim_end()
            .strip_suffix('%')?
            .split_once("% reduce ")?;
        let (stage, percent) = if map == "100" {
            (Stage::Reduce, reduce)
        } else {
            (Stage::Map, map)
        };
        Some((stage, percent.parse::<f64>().ok()? / 100.0))
    }

    fn cancel(&mut self) -> bool {
        let Some(job) = &self.job else { return false };
        let mut kill = Self::command();
        kill.arg("job")
            .args(
                self.users_settings
                    .iter()
                    .flat_map(|setting| ["-D", setting]),
            )
            .args(["-kill", job]);
        let _ = kill.stdin(Stdio::null()).output();
        true
    }

    fn outcomes(&self, Submission { spec, .. }: &Submission) -> io::Result<Vec<String>> {
        let read = |partition| {
            let part = spec
                .desk
                .join(OUTCOMES)
                .join(format!("part-{partition:05}"));
            Ok(String::from_utf8_lossy(&part.read()?).into_owned())
        };
        (0..spec.partitions).map(read).collect()
    }
}

fn url(location: &Location) -> String {
    format!(
        "{}{location}",
        if location.local().is_some() {
            "file://"
        } else {
            ""
        }
    )
}
