//! Runs experiments on a real Slurm, and on a mock of one that has faults to order.
//! `scripts/slurm-node cargo test --test cluster -- --ignored` provides the real one.
#![cfg(unix)]

mod common;
#[path = "cluster/mock.rs"]
mod mock;

use std::os::unix::fs::PermissionsExt;
use std::process::{Child, Command};
use std::time::Duration;

use common::Folder;

/// The output folder's name looks like shell text, and must never be run as such.
const OUT: &str = "a;b$(x)%j'";

fn shell(command: &str) -> String {
    String::from_utf8(Command::new("sh").args(["-c", command]).output().unwrap().stdout).unwrap()
}

/// Waits until the jobs that work in `folder` are as wanted, and returns their ids.
fn wait_for_jobs(folder: &Folder, is_enough: impl Fn(&[String]) -> bool) -> Vec<String> {
    for _ in 0..600 {
        let listing = shell("squeue --noheader --array --states=PENDING,RUNNING --format='%i %Z'");
        let ours = listing.lines().filter(|line| line.contains(folder.path("").to_str().unwrap()));
        let ids: Vec<String> = ours.map(|line| line.split(' ').next().unwrap().into()).collect();
        if is_enough(&ids) {
            return ids;
        }
        std::thread::sleep(Duration::from_millis(100));
    }
    panic!("the jobs did not come or go");
}

/// The tiny experiment on a cluster, whose jobs run the shell text `preamble` before they decode.
fn clustered(shards: usize, preamble: &str) -> Folder {
    let folder = Folder::tiny();
    for name in ["dev.de", "dev.en"] {
        folder.write(name, folder.read(name).repeat(2));
    }
    folder.run("run tiny.yaml --out local");
    let home = folder.path("");
    let program = env!("CARGO_BIN_EXE_beamtune");
    let script = folder
        .write("job", format!("#!/bin/sh\nhome='{}'\n{preamble}\nexec '{program}' \"$@\"\n", home.display()));
    std::fs::set_permissions(script, PermissionsExt::from_mode(0o755)).unwrap();
    let section =
        format!("cluster: {{shards: {shards}, partition: local, time: 5, memory: 100M, program: job}}\n");
    folder.write("tiny.yaml", folder.read("tiny.yaml") + &section);
    folder
}

/// A preamble that counts the job's start, and then holds the job until the file `open` exists.
const GATE: &str = r#"echo >>"$home/starts"; until [ -e "$home/open" ]; do sleep 0.1; done"#;

fn start(folder: &Folder) -> Child {
    folder.command(&format!("run tiny.yaml --out {OUT}")).spawn().unwrap()
}

/// Lets the jobs go on, checks that the results equal the local ones, and returns the run's messages.
fn finish(folder: &Folder, child: Child) -> String {
    folder.write("open", "");
    let output = child.wait_with_output().unwrap();
    let messages = String::from_utf8(output.stderr).unwrap();
    assert!(output.status.success(), "{messages}");
    for name in ["weights.yaml", "dev.out", "test.out"] {
        assert_eq!(folder.read(&format!("{OUT}/{name}")), folder.read(&format!("local/{name}")));
    }
    messages
}

#[test]
#[ignore = "needs Slurm"]
fn four_shards_of_which_one_is_cancelled_give_the_local_result() {
    let folder = clustered(4, GATE);
    let child = start(&folder);
    let victim = wait_for_jobs(&folder, |ids| ids.len() == 4).remove(0);
    shell(&format!("scancel {victim}"));
    wait_for_jobs(&folder, |ids| ids.len() == 4 && !ids.contains(&victim));
    assert!(finish(&folder, child).contains("left no result; submitting it again"));
}

#[test]
#[ignore = "needs Slurm"]
fn a_restarted_run_takes_over_the_jobs_of_a_killed_one() {
    let folder = clustered(2, GATE);
    let mut child = start(&folder);
    wait_for_jobs(&folder, |ids| ids.len() == 2);
    child.kill().unwrap();
    child.wait().unwrap();
    finish(&folder, start(&folder));
    let iterations = folder.json("local/summary.json")["iterations"].as_array().unwrap().len();
    assert_eq!(
        folder.read("starts").len(),
        2 * iterations + 2,
        "two shards of dev each time, and one of test under the starting and under the tuned weights"
    );
}

#[test]
#[ignore = "needs Slurm"]
fn the_jobs_of_a_killed_run_are_cancelled_if_the_experiment_has_changed() {
    let folder = clustered(2, GATE);
    let mut child =
        folder.command(&format!("run tiny.yaml --out {OUT} --set weights.LM0=2")).spawn().unwrap();
    let stale = wait_for_jobs(&folder, |ids| ids.len() == 2);
    child.kill().unwrap();
    child.wait().unwrap();
    let child = start(&folder);
    wait_for_jobs(&folder, |ids| ids.len() == 2 && ids.iter().all(|id| !stale.contains(id)));
    finish(&folder, child);
}

#[test]
#[ignore = "needs Slurm"]
fn ctrl_c_cancels_our_jobs_and_no_others() {
    let folder = clustered(2, GATE);
    let other = shell("sbatch --parsable --hold --chdir=/ --output=/dev/null --wrap=true");
    let hiding = [("SQUEUE_PARTITION", "nowhere"), ("SCANCEL_PARTITION", "nowhere"), ("SBATCH_WAIT", "1")];
    let mut child = folder.command(&format!("run tiny.yaml --out {OUT}")).envs(hiding).spawn().unwrap();
    wait_for_jobs(&folder, |ids| ids.len() == 2);
    shell(&format!("kill -INT {}", child.id()));
    assert_eq!(child.wait().unwrap().code(), Some(130));
    wait_for_jobs(&folder, <[_]>::is_empty);
    assert_eq!(
        shell(&format!("squeue --noheader --format=%T --jobs={0}; scancel {0}", other.trim())),
        "PENDING\n"
    );
}

#[test]
#[ignore = "needs Slurm"]
fn failures_are_bounded_and_bad_settings_refused_at_once() {
    let folder = clustered(1, r#"echo >>"$home/starts"; exit 3"#);
    folder.refuses("run tiny.yaml --set cluster.partition=nowhere", &["partition"]);
    folder.refuses("run tiny.yaml --set cluster.retries=1", &["shard 0 ended as FAILED", "0.log"]);
    assert_eq!(folder.read("starts").len(), 2);
}
