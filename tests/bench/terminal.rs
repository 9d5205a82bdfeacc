//! `efface forget` on a pseudo-terminal, answered as soon as it asks.

use std::fs::File;
use std::io::{self, Read, Write};
use std::os::fd::{FromRawFd, OwnedFd};
use std::os::unix::process::CommandExt;
use std::process::Child;
use std::ptr::null_mut;
use std::time::Instant;

use crate::machine::Machine;
use crate::measure::{self, Cost};
use crate::{Result, expect};

/// Forgets one source, and checks that its row is gone. Exit 0 says that the bytes are cleared.
pub fn forget(machine: &Machine, source: usize) -> Result<Cost> {
    let cost = confirm(machine, &["forget", &format!("s{source}")])?;
    expect("forgotten rows left", machine.count(&format!("sources WHERE id = {source}"))?, 0)?;
    Ok(cost)
}

/// Until the browser lists the project.
pub fn first_screen(machine: &Machine) -> Result<Cost> {
    let (mut master, child, start) = start(machine, &["ui"])?;
    let (mut screen, mut chunk, mut shown) = (Vec::new(), [0; 4096], None);
    while let Ok(length @ 1..) = master.read(&mut chunk) {
        screen.extend_from_slice(&chunk[..length]);
        if shown.is_none() && String::from_utf8_lossy(&screen).contains("2024-01-01") {
            shown = Some(start.elapsed());
            master.write_all(b"q")?;
        }
    }
    Ok(Cost { time: shown.ok_or("the browser listed nothing")?, ..measure::wait(&child, start)?.1 })
}

fn start(machine: &Machine, args: &[&str]) -> Result<(File, Child, Instant)> {
    let (master, device) = open()?;
    let mut command = machine.efface();
    command.args(args).env("TERM", "xterm");
    command.stdin(device.try_clone()?).stdout(device.try_clone()?).stderr(device);
    #[expect(unsafe_code, reason = "std cannot give a child a controlling terminal")]
    // SAFETY: between fork and exec, the closure makes two system calls and takes no lock.
    unsafe {
        command.pre_exec(|| {
            match libc::setsid() < 0 || libc::ioctl(0, libc::TIOCSCTTY as _, 0) < 0 {
                true => Err(io::Error::last_os_error()),
                false => Ok(()),
            }
        });
    }
    let start = Instant::now();
    // Reading ends only once every copy of the device is closed, as those of the command now are.
    Ok((master, command.spawn()?, start))
}

pub fn confirm(machine: &Machine, args: &[&str]) -> Result<Cost> {
    let (mut master, child, start) = start(machine, args)?;
    let (mut screen, mut chunk, mut asked) = (Vec::new(), [0; 4096], 0);
    while let Ok(length @ 1..) = master.read(&mut chunk) {
        screen.extend_from_slice(&chunk[..length]);
        if let Some(number) = asked_number(&screen) {
            master.write_all(format!("{number}\n").as_bytes())?;
            asked += 1;
        }
    }
    let (status, cost) = measure::wait(&child, start)?;
    if !status.success() {
        return Err(
            format!("forget ended with {status}: {}", String::from_utf8_lossy(&screen)).into()
        );
    }
    expect("dialogs", asked, 1)?;
    Ok(cost)
}

fn asked_number(screen: &[u8]) -> Option<&str> {
    let before = screen.strip_suffix(b" to forget: ")?;
    str::from_utf8(before.rsplit(|byte| *byte == b' ').next()?).ok()
}

#[expect(unsafe_code, reason = "std cannot open a pseudo-terminal")]
fn open() -> io::Result<(File, OwnedFd)> {
    let (mut master, mut device) = (0, 0);
    let mut size = libc::winsize { ws_row: 24, ws_col: 80, ws_xpixel: 0, ws_ypixel: 0 };
    // SAFETY: three pointers are to locals, and the others may be null.
    if unsafe { libc::openpty(&mut master, &mut device, null_mut(), null_mut(), &raw mut size) } < 0
    {
        return Err(io::Error::last_os_error());
    }
    // SAFETY: both descriptors were just opened, and nothing else owns them.
    let (master, device) = unsafe { (File::from_raw_fd(master), OwnedFd::from_raw_fd(device)) };
    // Unlike the originals, the copies are closed on exec.
    Ok((master.try_clone()?, device.try_clone()?))
}
