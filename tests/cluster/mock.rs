//! Time-outs, other clusters and the user's variables, with `slurm.sh` in place of Slurm's commands.

use std::collections::HashSet;
use std::process::{Child, Command};
use std::time::Duration;
use std::{env, fs};

use crate::common::{Folder, repository};
use crate::{clustered, shell};

/// The tiny experiment in two shards, with the mock and its state files in `slurm/`.
fn mocked(state: &[(&str, &str)]) -> Folder {
    let folder = clustered(2, "");
    fs::create_dir(folder.path("slurm")).unwrap();
    for name in ["sbatch", "squeue", "scancel"] {
        let link = folder.path(&format!("slurm/{name}"));
        std::os::unix::fs::symlink(repository("tests/cluster/slurm.sh"), link).unwrap();
    }
    folder.write("slurm/calls", "");
    for (name, content) in state {
        folder.write(&format!("slurm/{name}"), content);
    }
    folder
}

fn command(folder: &Folder, more: &str) -> Command {
    let mut command = folder.command(&format!("run tiny.yaml --out out {more}"));
    command.env("PATH", format!("{}:{}", folder.path("slurm").display(), env::var("PATH").unwrap()));
    command.env_remove("SLURM_CLUSTERS").env_remove("SBATCH_CLUSTERS");
    command
}

fn calls(folder: &Folder, name: &str) -> usize {
    folder.read("slurm/calls").lines().filter(|call| *call == name).count()
}

/// The states of all jobs that a cluster was ever given.
fn states(folder: &Folder, cluster: &str) -> Vec<String> {
    let jobs = folder.read(&format!("slurm/jobs.{cluster}"));
    jobs.lines().map(|job| job.split(' ').nth(2).unwrap().into()).collect()
}

/// Presses Ctrl-C once the queue has been asked this often.
fn interrupt_after(queries: usize, folder: &Folder, mut child: Child) {
    while calls(folder, "squeue") < queries {
        assert_eq!(child.try_wait().unwrap(), None, "{:?}", child.wait_with_output());
        std::thread::sleep(Duration::from_millis(50));
    }
    shell(&format!("kill -INT {}", child.id()));
    assert_eq!(child.wait().unwrap().code(), Some(130));
}

#[test]
fn a_run_outlasts_a_time_out_of_each_command() {
    let folder =
        mocked(&[("test-only.1", "lost"), ("squeue.1", "lost"), ("sbatch.1", "lost"), ("sbatch.3", "done")]);
    let output = command(&folder, "--set cluster.retries=0").output().unwrap();
    assert!(output.status.success(), "{output:?}");
    assert_eq!(folder.read("out/weights.yaml"), folder.read("local/weights.yaml"));
    let jobs = folder.read("slurm/jobs.local");
    // Without its array's id, a line names a shard of one pass.
    let shards: HashSet<&str> = jobs.lines().map(|job| job.split_once(' ').unwrap().1).collect();
    assert!(shards.len() > 4 && shards.len() == jobs.lines().count(), "each shard has one job: {jobs}");
    assert!(states(&folder, "local").iter().all(|state| state == "COMPLETED"));
}

#[test]
fn a_job_whose_sbatch_timed_out_is_found_and_cancelled() {
    let folder = mocked(&[("hold", ""), ("sbatch.1", "done"), ("scancel.1", "lost")]);
    // Eight queries outlast the wait for a late job.
    interrupt_after(8, &folder, command(&folder, "").spawn().unwrap());
    assert_eq!(states(&folder, "local"), ["CANCELLED"; 2]);
}

#[test]
fn jobs_are_seen_and_cancelled_wherever_they_went() {
    let hiding = [("SQUEUE_PARTITION", "x"), ("SCANCEL_PARTITION", "x"), ("SBATCH_WAIT", "1")];
    for (option, variables, cluster) in [
        ("--set cluster.options=--clusters=other", &[("SLURM_CLUSTERS", "third")][..], "other"),
        ("", &[("SBATCH_CLUSTERS", "local,other")], "other"),
        ("", &hiding, "local"),
    ] {
        let folder = mocked(&[("hold", "")]);
        let child = command(&folder, option).envs(variables.iter().copied()).spawn().unwrap();
        interrupt_after(4, &folder, child);
        assert_eq!(states(&folder, cluster), ["CANCELLED"; 2], "{option} {variables:?}");
    }
}

#[test]
fn a_refusal_ends_the_run_and_is_not_tried_again() {
    let folder = mocked(&[("sbatch.1", "refused")]);
    for (more, complaint) in [
        ("--set cluster.options=--wait", "leave it out"),
        ("--set cluster.options=--clusters=all", "name the clusters"),
        ("", "permission denied"),
    ] {
        let output = command(&folder, more).output().unwrap();
        assert_eq!(output.status.code(), Some(1));
        assert!(String::from_utf8_lossy(&output.stderr).contains(complaint), "{output:?}");
    }
    assert_eq!(calls(&folder, "sbatch"), 1);
}
