//! What only Windows has: drives, wildcards, attributes, files in use, and its kind of Ctrl-C.

use std::fs::File;
use std::os::windows::fs::{MetadataExt, OpenOptionsExt};
use std::os::windows::process::CommandExt;
use std::time::Duration;

use windows_sys::Win32::System::Threading::CREATE_NO_WINDOW;

use crate::observe::{LIBRARY, grades};
use crate::support::{Project, SAFE, SAFE_FIXED, finish, finish_python, python};

fn run_python(project: &Project, code: &str) -> String {
    finish_python(project.program(python(9).unwrap()).args(["-c", code])).exits(0).out
}

#[test]
fn wildcards_are_expanded_in_paths_and_not_in_patterns() {
    let names = ["a.py", "B.PY", "[id]/c.py", "src/a_pb2.py", "b_pb2.py", ".hidden.py"];
    let project = Project::with(&names.map(|name| (name, SAFE)));
    assert_eq!(project.concise("*.py").paths(), ["B.PY", "a.py", "b_pb2.py"]);
    assert_eq!(project.concise(r".\[id]\?.py s*").paths(), ["[id]/c.py", "src/a_pb2.py"]);
    assert_eq!(project.concise("--exclude *_pb2.py src a.py").paths(), ["a.py"]);
    project.run("*.pyi").exits(2).says("*.pyi: no file matches");
}

#[test]
fn a_short_name_is_the_long_one() {
    let project = Project::with(&[("a long folder/a long name.py", SAFE)]);
    let code = "import ctypes; short = ctypes.create_unicode_buffer(99); \
        ctypes.windll.kernel32.GetShortPathNameW('a long folder/a long name.py', short, 99); \
        print(short.value, end='')";
    // A disk that has no short names gives the long one.
    let run =
        finish(project.command("--output-format concise").arg(run_python(&project, code)), b"");
    assert_eq!(run.paths(), ["a long folder/a long name.py"]);
}

#[test]
fn a_path_of_over_260_characters_is_in_its_project() {
    let name = format!("{0}/{0}/{0}/shapes.py", "a".repeat(99));
    let definition = format!("def area(__side):\n    return __side\n{SAFE}");
    let project = Project::with(&[(&name, &definition), ("use.py", "shapes.area(__side=2)\n")]);
    project.run(&format!("--fix {name}")).says("1 fixed");
    assert_eq!(project.read(&name), definition.replace(SAFE, SAFE_FIXED));
}

#[test]
fn a_hidden_file_stays_hidden() {
    const HIDDEN: u32 = 2;
    let project = Project::with(&[("a.py", SAFE)]);
    run_python(&project, "import ctypes; ctypes.windll.kernel32.SetFileAttributesW('a.py', 2)");
    let is_hidden = || project.path("a.py").metadata().unwrap().file_attributes() & HIDDEN != 0;
    assert!(is_hidden());
    project.run("--fix").exits(0).says("1 fixed");
    assert!(is_hidden());
}

#[test]
fn an_access_control_list_is_kept() {
    let project = Project::with(&[("a.py", SAFE)]);
    let icacls =
        |more: &[&str]| finish(project.program("icacls").arg("a.py").args(more), b"").exits(0).out;
    let inherited = icacls(&[]);
    // That is "Guests", in any language.
    icacls(&["/grant", "*S-1-5-32-546:R"]);
    let granted = icacls(&[]);
    assert_ne!(granted, inherited);
    project.run("--fix").exits(0).says("1 fixed");
    assert_eq!(icacls(&[]), granted);
}

#[test]
fn a_file_that_is_in_use_is_waited_for_a_little() {
    const SHARE_READING: u32 = 1;
    let project = Project::with(&[("a.py", SAFE)]);
    let user = File::options().read(true).share_mode(SHARE_READING).open(project.path("a.py"));
    project.run("--fix").exits(2).says("a.py: not written");
    assert_eq!((project.read("a.py").as_str(), project.leftovers()), (SAFE, 0));

    let mut run = project.start("--fix");
    std::thread::sleep(Duration::from_secs(1));
    drop(user);
    assert!(run.wait().unwrap().success());
    assert_eq!(project.read("a.py"), SAFE_FIXED);
}

#[test]
fn a_patch_across_two_drives_is_refused() {
    let project = Project::with(&[("a.py", SAFE)]);
    let elsewhere = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
    let other = dunce::canonicalize(elsewhere.path()).unwrap().join("b.py");
    std::fs::write(&other, SAFE).unwrap();
    let run = finish(project.command("--diff a.py").arg(&other), b"");
    if other.iter().next() == project.root.iter().next() {
        run.exits(1).says("apply the patch in");
    } else {
        assert_eq!(run.exits(2).says("several drives").out, "");
    }
}

#[test]
fn a_process_that_outlives_the_command_keeps_sites_unconfirmed() {
    let late = |seconds: u32| {
        let child = format!("import library, time; time.sleep({seconds}); library.confirmed((1,))");
        let main = format!(
            "import library, subprocess, sys\nlibrary.confirmed(1)\nsubprocess.Popen([sys.executable, '-c', '{child}'])\n"
        );
        let project = Project::with(&[("library.py", LIBRARY), ("main.py", &main)]);
        finish(
            &mut project.observing(python(9).unwrap(), "--output-format json", "PY main.py"),
            b"",
        )
    };
    assert_eq!(grades(&late(1))[0], "refuted");
    assert_eq!(grades(&late(8).says("still running after the command had ended"))[0], "-");
}

#[test]
fn an_interrupt_stops_all_of_the_command_and_leaves_nothing_behind() {
    let script = r#"import library, os, signal, time
signal.signal(signal.SIGINT, signal.SIG_IGN)
signal.signal(signal.SIGBREAK, signal.SIG_IGN)
library.confirmed("x")
try:
    os.kill(0, signal.CTRL_BREAK_EVENT)  # A CI service may have turned Ctrl-C off.
except OSError:
    os.kill(0, signal.CTRL_C_EVENT)  # Wine has no other.
time.sleep(60)
print("went on")
"#;
    let project = Project::with(&[("library.py", LIBRARY), ("main.py", script)]);
    let mut command = project.observing(python(9).unwrap(), "--fix", "PY main.py");
    // That gives it a console of its own. The pipes close only once the command has gone too.
    let run = finish(command.creation_flags(CREATE_NO_WINDOW), b"").exits(130);
    assert!(!run.err.contains("went on"), "{}", run.err);
    project.assert_nothing_left_behind();
    assert_eq!(project.read("library.py"), LIBRARY);
}
