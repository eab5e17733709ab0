//! Processes on Windows.

use std::io;
use std::os::windows::io::{AsRawHandle, OwnedHandle};
use std::os::windows::process::CommandExt;
use std::process::{Child, Command, ExitStatus};
use std::ptr::{null, null_mut};
use std::sync::OnceLock;

use windows_sys::Win32::System::Console::SetConsoleCtrlHandler;
use windows_sys::Win32::System::Diagnostics::ToolHelp::{
    CreateToolhelp32Snapshot, TH32CS_SNAPTHREAD, THREADENTRY32, Thread32First, Thread32Next,
};
use windows_sys::Win32::System::JobObjects::{
    AssignProcessToJobObject, CreateJobObjectW, JOBOBJECT_BASIC_ACCOUNTING_INFORMATION,
    JobObjectBasicAccountingInformation, QueryInformationJobObject, TerminateJobObject,
};
use windows_sys::Win32::System::Threading::{
    CREATE_SUSPENDED, OpenThread, ResumeThread, THREAD_SUSPEND_RESUME,
};
use windows_sys::core::BOOL;

use super::call::{check, own};

/// Calls `handle` on another thread for Ctrl-C, Ctrl-Break and the closing of the console.
pub fn listen_for_signals(handle: fn(i32)) -> io::Result<()> {
    const SIGINT: i32 = 2;
    static HANDLE: OnceLock<fn(i32)> = OnceLock::new();

    extern "system" fn on_event(_: u32) -> BOOL {
        HANDLE.wait()(SIGINT);
        true.into()
    }
    _ = HANDLE.set(handle);
    // SAFETY: the handler runs on a thread of its own, where it may do anything.
    check(unsafe { SetConsoleCtrlHandler(Some(on_event), true.into()) })
}

pub fn shell(command: &str) -> Command {
    let mut shell = Command::new("cmd");
    shell.args(["/S", "/C"]).raw_arg(format!("\"{command}\""));
    shell
}

/// Whether the shell could not find the program. `cmd` then exits with 1, as any program may.
pub fn could_not_start(command: &str, status: ExitStatus) -> bool {
    /// Also that of the `python` which only points to the Microsoft Store.
    const NOT_FOUND: i32 = 9009;
    const BUILTINS: [&str; 9] =
        ["call", "cd", "echo", "exit", "for", "if", "pushd", "set", "start"];

    let command = command.trim_start_matches([' ', '(', '@']);
    let program = match command.strip_prefix('"') {
        Some(quoted) => quoted.split('"').next(),
        None => command.split([' ', '&', '|']).next(),
    };
    let is_found = |program: &str| {
        BUILTINS.contains(&program.to_lowercase().as_str())
            || program.contains('%')
            || which::which(program).is_ok()
            || which::which(format!(r".\{program}")).is_ok()
    };
    status.code() == Some(NOT_FOUND) || (!status.success() && !program.is_some_and(is_found))
}

/// A process and all that it starts.
pub struct ProcessTree {
    pub root: Child,
    job: OwnedHandle,
}

impl ProcessTree {
    /// The process joins a job before it runs, so all that it starts is in the job too.
    pub fn spawn(command: &mut Command) -> io::Result<Self> {
        // SAFETY: both arguments are optional.
        let job = unsafe { own(CreateJobObjectW(null(), null()))? };
        let mut root = command.creation_flags(CREATE_SUSPENDED).spawn()?;
        // SAFETY: both handles are open.
        let joined = unsafe { AssignProcessToJobObject(job.as_raw_handle(), root.as_raw_handle()) };
        check(joined).and_then(|()| resume(&root)).inspect_err(|_| _ = root.kill())?;
        Ok(Self { root, job })
    }

    pub fn has_survivors(&self) -> bool {
        let mut counts = JOBOBJECT_BASIC_ACCOUNTING_INFORMATION::default();
        // SAFETY: the pointer and the size are those of the structure that is asked for.
        unsafe {
            QueryInformationJobObject(
                self.job.as_raw_handle(),
                JobObjectBasicAccountingInformation,
                (&raw mut counts).cast(),
                size_of_val(&counts) as u32,
                null_mut(),
            )
        };
        counts.ActiveProcesses > 0
    }

    /// The console has sent the event to all its processes already.
    pub fn pass_on(&self, _signal: i32) {}

    pub fn kill(&self) {
        // SAFETY: the handle is open.
        unsafe { TerminateJobObject(self.job.as_raw_handle(), 1) };
    }
}

/// `Child` does not give its main thread, so that is looked up among all threads.
fn resume(child: &Child) -> io::Result<()> {
    let mut entry =
        THREADENTRY32 { dwSize: size_of::<THREADENTRY32>() as u32, ..Default::default() };
    // SAFETY: each handle is open while it is used, and `entry` states its own size.
    unsafe {
        let threads = own(CreateToolhelp32Snapshot(TH32CS_SNAPTHREAD, 0))?;
        check(Thread32First(threads.as_raw_handle(), &raw mut entry))?;
        while entry.th32OwnerProcessID != child.id() {
            check(Thread32Next(threads.as_raw_handle(), &raw mut entry))?;
        }
        let thread = own(OpenThread(THREAD_SUSPEND_RESUME, false.into(), entry.th32ThreadID))?;
        let has_resumed = ResumeThread(thread.as_raw_handle()) != u32::MAX;
        check(has_resumed.into())
    }
}

pub fn memory_cap() -> usize {
    usize::MAX
}
